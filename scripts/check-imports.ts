// `npm run check:imports`: holds `src` to the rules in imports/rules.ts.
import { resolve } from 'node:path';
import { readGraph } from './imports/graph.ts';
import { violationsOf } from './imports/rules.ts';

const graph = readGraph(resolve('src'));
const violations = violationsOf(graph);
if (violations.length > 0) {
  console.error(violations.join('\n'));
  process.exitCode = 1;
} else {
  console.log(`The imports of ${graph.size} files follow the rules.`);
}
