// What a build is made from. Each build notes a hash of it, so that tests can tell when they need no new one.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildIdOf, filesIn, hashFiles } from './build-id.ts';

/** The build's own scripts lie directly in `scripts`. Its folders hold the checks. */
export function buildInputs(root: string): string[] {
  const scripts = filesIn(join(root, 'scripts')).filter((path) => !path.includes('/'));
  return [
    ...filesIn(join(root, 'src')).map((path) => `src/${path}`),
    ...scripts.map((path) => `scripts/${path}`),
    ...['package.json', 'package-lock.json', 'tsconfig.json'],
  ];
}

export const hashInputs = (root: string): string => hashFiles(root, buildInputs(root));

/** Whether `dist` was built from the source as it is now, and has not been changed since. */
export function isBuilt(root: string): boolean {
  const [dist, record] = [join(root, 'dist'), join(root, 'dist/build.json')];
  if (!existsSync(record)) return false;
  const { id, inputs }: { id: string; inputs?: string } = JSON.parse(readFileSync(record, 'utf8'));
  // guard: stale-build
  return inputs === hashInputs(root) && id === buildIdOf(dist, id.slice(0, id.lastIndexOf('+')));
}
