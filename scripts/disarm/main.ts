// `npm run disarm [name…]`: disables each guard in turn, and requires its test to notice.
// `npm run disarm -- --share` takes only CI's share of them, and names the rest.
import { printVerdict } from '../support/report.ts';
import { selectByArguments } from '../support/select.ts';
import { disarm } from './disarm.ts';
import { GUARDS } from './guards/registry.ts';
import { readMarkers } from './markers.ts';
import { CI_SHARE, chooseShare } from './share.ts';

const root = process.cwd();
const isShare = process.argv.slice(2).join(' ') === '--share';
const chosen = isShare ? await chooseShare(root, await readMarkers(root), GUARDS, CI_SHARE) : selectByArguments(GUARDS);

const rows = await disarm(root, chosen, ({ name, fault }) => printVerdict(fault ? 'FAILED' : 'held', name, fault));
if (isShare) {
  const left = GUARDS.filter((guard) => !chosen.includes(guard)).map(({ name }) => name);
  console.log(`\nNOT run, ${left.length} guards; \`npm run disarm\` runs all: ${left.join(' ')}\n`);
}
const held = rows.filter(({ fault }) => !fault).length;
console.log(`${held} of ${rows.length} guards are held by their tests.`);
if (held < rows.length) process.exitCode = 1;
