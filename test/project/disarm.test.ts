import { readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disarm } from '../../scripts/disarm/disarm.ts';
import { readMarkers } from '../../scripts/disarm/markers.ts';
import { chooseShare } from '../../scripts/disarm/share.ts';
import { staleRows } from '../../scripts/disarm/stale.ts';
import { commitAll } from '../../scripts/support/git.ts';
import { writeFiles } from '../../scripts/support/scratch.ts';
import { CHECKOUT, scratchTree } from './support.ts';

const CODE = `const LIMIT = 100;
// guard: bank
export function withdraw(amount) {
  if (amount < 0) return 'negative';
  if (amount > LIMIT) return 'too much';
  return 'paid';
}`;

const TESTS = `import { expect, test } from 'vitest';
import { withdraw } from './bank.js';
test('refuses (a) negative amount', () => expect(withdraw(-1)).toBe('negative'));
test('is broken', () => expect(withdraw(1)).toBe('free'));
test.skip('is skipped', () => expect(withdraw(1)).toBe('paid'));`;

/** Its code is an uncommitted edit, its tests are untracked, and a committed file is deleted. */
async function project() {
  const root = scratchTree({ '.gitignore': 'node_modules/', 'bank.js': '', 'old.js': CODE.replace('bank', 'old') });
  await commitAll(root);
  writeFiles(root, { 'bank.js': CODE, 'bank.test.js': TESTS });
  rmSync(join(root, 'old.js'));
  writeFiles(root, { 'node_modules/a.js': CODE.replace('bank', 'package') });
  symlinkSync(join(CHECKOUT, 'node_modules/vitest'), join(root, 'node_modules/vitest'));
  return root;
}

const edit = (find: string, replace = 'false') => ({ find, replace });
const titled = (title: string) => ({ test: { file: 'bank.test.js', title } });
const HELD = {
  name: 'bank',
  edits: [edit('amount < 0')],
  ...titled('refuses (a) negative amount'),
  message: "expected 'paid' to be 'negative'",
};

const CASES = [
  ['text gone', { edits: [edit('amount <= 0')] }, /^The edit no longer applies: the marked code has 0 occurrences/],
  ['text twice', { edits: [edit('if (amount')] }, /^The edit no longer applies: the marked code has 2 occurrences/],
  ['text not marked', { edits: [edit('LIMIT = 100')] }, /^The edit no longer applies: the marked code has 0/],
  ['file gone', { name: 'old' }, /^The edit no longer applies: no code is marked/],
  ['a package', { name: 'package' }, /^The edit no longer applies: no code is marked/],
  ['no such title', titled('negative amount'), /^The title does not match one test: bank.test.js has 0 tests/],
  ['red first', titled('is broken'), /^The test is not green before the edit: .*'free'/],
  ['skipped', titled('is skipped'), /^The test did not run before the edit/],
  ['other reason', { message: 'bank.test.js' }, /^The test is red for another reason.*Received: .*'paid'/s],
  ['syntax error', { edits: [edit('amount < 0', '(')] }, /^The test did not run after the edit/],
  // It also shows that the edits of earlier rows were undone.
  ['stays green', { edits: [edit('amount > LIMIT')] }, /^The test stays green/],
  ['held', {}, undefined],
  ['two edits', { edits: [edit('amount < 0'), edit("'paid'", "'$&'")], message: /expected '\$&'/ }, undefined],
] as const;

test('settles each row with its own explanation, and leaves the checkout alone', { timeout: 120_000 }, async () => {
  const root = await project();
  const rows = await disarm(
    root,
    CASES.map(([, change]) => ({ ...HELD, ...change })),
  );

  expect(rows.map(({ fault }, at) => [CASES[at][0], fault])).toEqual(
    CASES.map(([what, , fault]) => [what, fault && expect.stringMatching(fault)]),
  );
  expect(readFileSync(join(root, 'bank.js'), 'utf8')).toBe(CODE);
  expect(readdirSync(join(root, 'node_modules'))).toEqual(['a.js', 'vitest']);
});

test('a row still applies after its code is moved and indented anew', async () => {
  const root = await project();
  const moved = `export const bank = {\n  // guard: bank\n  refuses: (amount) =>\n    amount <\n      0,\n  other: (amount) => amount < 0,\n};`;
  writeFiles(root, { 'bank.js': '', 'deep/teller.js': moved });
  expect(staleRows(root, await readMarkers(root), [HELD])).toEqual([]);
});

test('the lint names each row that cannot run, and each marker without a row', async () => {
  const root = await project();
  writeFiles(root, { 'other.js': '// guard: orphan, untested, changed\nif (amount < 0) refuse();' });
  const rows = [
    HELD,
    HELD,
    { ...HELD, name: 'unmarked' },
    { ...HELD, name: 'untested', test: { file: 'gone.test.js', title: 'a' } },
    { ...HELD, name: 'changed', edits: [edit('amount <= 0')] },
  ];
  expect(staleRows(root, await readMarkers(root), rows)).toEqual([
    'bank: two rows have this name',
    'unmarked: no code is marked with `// guard: unmarked`',
    'untested: gone.test.js does not exist',
    'changed: the marked code has 0 occurrences of "amount <= 0"',
    'orphan: marked in other.js, but it has no row',
  ]);
});

test("CI's share has the guards that changed last, and every other one in its turn", async () => {
  const names = ['a', 'b', 'c', 'd', 'e', 'f'];
  const codeOf = (name: string) => ({ [`${name}.js`]: `// guard: ${name}\nrefuse();` });
  const root = scratchTree(Object.assign({}, ...names.map(codeOf)));
  await commitAll(root);
  const guards = names.map((name) => ({ ...HELD, name, test: { file: `${name}.test.js`, title: name } }));
  const markers = await readMarkers(root);
  const shares = [];
  for (const edition of [1, 2]) {
    writeFiles(root, { 'e.test.js': `${edition}`, 'c.js': codeOf('c')['c.js'] });
    await commitAll(root);
    writeFiles(root, { 'c.js': 'uncommitted' });
    shares.push((await chooseShare(root, markers, guards, { recent: 2, rotating: 2 })).map(({ name }) => name));
  }
  expect(shares).toEqual([
    ['c', 'e', 'a', 'b'],
    ['c', 'e', 'd', 'f'],
  ]);
});
