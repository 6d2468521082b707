// Part of `npm run lint`: every row of `npm run disarm` still applies, and every marker has its row. It runs no test.
import { GUARDS } from './guards/registry.ts';
import { readMarkers } from './markers.ts';
import { staleRows } from './stale.ts';

const faults = staleRows(process.cwd(), await readMarkers(process.cwd()), GUARDS);
if (faults.length > 0) {
  console.error(faults.join('\n'));
  process.exitCode = 1;
} else {
  console.log(`The rows of all ${GUARDS.length} guards apply.`);
}
