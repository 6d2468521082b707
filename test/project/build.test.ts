import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildIdOf } from '../../scripts/build-id.ts';
import { hashInputs, isBuilt } from '../../scripts/build-inputs.ts';
import { writeFiles } from '../../scripts/support/scratch.ts';
import { CHECKOUT, scratchTree } from './support.ts';

function builtProject() {
  const files = ['src/a.ts', 'scripts/build.ts', 'package.json', 'package-lock.json', 'tsconfig.json', 'dist/cli.cjs'];
  const root = scratchTree(Object.fromEntries(files.map((path) => [path, 'as built'])));
  expect(isBuilt(root)).toBe(false);
  const record = { id: buildIdOf(join(root, 'dist'), '1.0.0'), inputs: hashInputs(root) };
  writeFiles(root, { 'dist/build.json': JSON.stringify(record) });
  return root;
}

test('the build that the tests run is of the present source', () => expect(isBuilt(CHECKOUT)).toBe(true));

test.for(['src/a.ts', 'src/new/b.css', 'scripts/build.ts', 'package-lock.json', 'dist/cli.cjs'])(
  'a change to %s calls for a new build',
  (path) => {
    const root = builtProject();
    writeFiles(root, { 'test/a.test.ts': '', 'scripts/gate/main.ts': '' });
    expect(isBuilt(root)).toBe(true);
    writeFiles(root, { [path]: 'changed' });
    expect(isBuilt(root), 'a stale build would be tested').toBe(false);
  },
);
