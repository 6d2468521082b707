// `npm run disarm [name…]`: disables each guard in turn, and requires its test to notice.
import { printVerdict } from '../support/report.ts';
import { selectByArguments } from '../support/select.ts';
import { disarm } from './disarm.ts';
import { GUARDS } from './guards/registry.ts';

const rows = await disarm(process.cwd(), selectByArguments(GUARDS), ({ name, fault }) =>
  printVerdict(fault ? 'FAILED' : 'held', name, fault),
);
const held = rows.filter(({ fault }) => !fault).length;
console.log(`${held} of ${rows.length} guards are held by their tests.`);
if (held < rows.length) process.exitCode = 1;
