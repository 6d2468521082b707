import { cpSync, lstatSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { commitAll, gitPaths } from './git.ts';

/** Makes `copy` a repository that holds the working tree as it is now, and borrows the checkout's packages. */
export async function copyWorkingTree(checkout: string, copy: string): Promise<void> {
  for (const path of await gitPaths(checkout, 'ls-files', '--cached', '--others', '--exclude-standard')) {
    const isDeleted = !lstatSync(join(checkout, path), { throwIfNoEntry: false });
    if (!isDeleted) cpSync(join(checkout, path), join(copy, path), { recursive: true, verbatimSymlinks: true });
  }
  await commitAll(copy);

  // Linked one by one: tools keep caches in `node_modules`, and a single link would put those in the checkout.
  const packages = resolve(checkout, 'node_modules');
  mkdirSync(join(copy, 'node_modules'));
  for (const name of readdirSync(packages)) {
    if (name === '.bin' || !name.startsWith('.')) symlinkSync(join(packages, name), join(copy, 'node_modules', name));
  }
}
