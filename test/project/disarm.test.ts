import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { disarm } from '../../scripts/disarm/disarm.ts';
import { commitAll } from '../../scripts/support/git.ts';
import { writeFiles } from '../../scripts/support/scratch.ts';
import { CHECKOUT, scratchTree } from './support.ts';

const CODE = `export function withdraw(amount) {
  if (amount < 0) return 'negative';
  if (amount > 100) return 'too much';
  return 'paid';
}`;

const TESTS = `import { expect, test } from 'vitest';
import { withdraw } from './bank.js';
test('refuses (a) negative amount', () => expect(withdraw(-1)).toBe('negative'));
test('is broken', () => expect(withdraw(1)).toBe('free'));
test.skip('is skipped', () => expect(withdraw(1)).toBe('paid'));`;

/** Its code is an uncommitted edit, its tests are untracked, and a committed file is deleted. */
async function project() {
  const root = scratchTree({ '.gitignore': 'node_modules/', 'bank.js': '', 'old.js': '' });
  await commitAll(root);
  writeFiles(root, { 'bank.js': CODE, 'bank.test.js': TESTS });
  rmSync(join(root, 'old.js'));
  mkdirSync(join(root, 'node_modules'));
  symlinkSync(join(CHECKOUT, 'node_modules/vitest'), join(root, 'node_modules/vitest'));
  return root;
}

const edit = (find: string, replace = 'false') => ({ file: 'bank.js', find, replace });
const titled = (title: string) => ({ test: { file: 'bank.test.js', title } });
const HELD = {
  edits: [edit('amount < 0')],
  ...titled('refuses (a) negative amount'),
  message: "expected 'paid' to be 'negative'",
};

const CASES = [
  ['text gone', { edits: [edit('amount <= 0')] }, /^The edit no longer applies: bank.js has 0 occurrences/],
  ['text twice', { edits: [edit('if (amount')] }, /^The edit no longer applies: bank.js has 2 occurrences/],
  ['file gone', { edits: [{ ...edit('a'), file: 'old.js' }] }, /^The edit no longer applies: old.js does not exist/],
  ['a package', { edits: [{ ...edit('a'), file: 'node_modules/a.js' }] }, /is outside the working tree/],
  ['no such title', titled('negative amount'), /^The title does not match one test: bank.test.js has 0 tests/],
  ['red first', titled('is broken'), /^The test is not green before the edit: .*'free'/],
  ['skipped', titled('is skipped'), /^The test did not run before the edit/],
  ['other reason', { message: 'bank.test.js' }, /^The test is red for another reason.*Received: .*'paid'/s],
  ['syntax error', { edits: [edit('amount < 0', '(')] }, /^The test did not run after the edit/],
  // It also shows that the edits of earlier rows were undone.
  ['stays green', { edits: [edit('amount > 100')] }, /^The test stays green/],
  ['held', {}, undefined],
  ['two edits', { edits: [edit('amount < 0'), edit("'paid'", "'$&'")], message: /expected '\$&'/ }, undefined],
] as const;

test('settles each row with its own explanation, and leaves the checkout alone', { timeout: 120_000 }, async () => {
  const root = await project();
  const rows = await disarm(
    root,
    CASES.map(([name, change]) => ({ name, ...HELD, ...change })),
  );

  expect(rows).toEqual(CASES.map(([name, , fault]) => ({ name, fault: fault && expect.stringMatching(fault) })));
  expect(readFileSync(join(root, 'bank.js'), 'utf8')).toBe(CODE);
  expect(readdirSync(join(root, 'node_modules'))).toEqual(['vitest']);
});
