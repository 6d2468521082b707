// Which definitions a session's edits are placed in.
import { expect, test } from 'vitest';
import { definitionsTouched } from '../../src/ledger/query/changes.ts';

test("a later function is not touched for ending as the session's did, before the same neighbour", () => {
  const own = ['func own() error {', '\tprepareTheFlags()', '\treturn nil', '}', ''];
  const later = ['func later() error {', '\treadEnvironment()', '\tapplyDefaults()', '\treturn nil', '}', ''];
  const next = ['func next() string {', '\treturn protocolName()', '}'];
  // The session's own last line has changed since, and another function has the common line too.
  const other = ['func other() error {', '\treturn nil', '}'];
  const texts = [...own.with(2, '\treturn finish()'), ...later, ...next, ...other];
  const hunk = { line: 1, before: '', removed: '', added: `${own.join('\n')}\n`, after: `${next.join('\n')}\n` };
  const definitions = Object.entries({ own: [1, 4], later: [6, 10], next: [12, 14], other: [15, 17] }).map(
    ([name, [line, endLine]]) => ({ name, startLine: line, line, endLine }),
  );
  const found = definitionsTouched({ edits: [{ tool: 'Edit', change: 'update', hunks: [hunk] }] }, texts, definitions);
  expect(found.definitions.map(({ name }) => name)).toEqual(['own']);
});
