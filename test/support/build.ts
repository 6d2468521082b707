import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

export const PROJECT = join(import.meta.dirname, '../..');

export function buildIn(folder) {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', '--no-types'], {
    cwd: folder,
    stdio: 'pipe',
    encoding: 'utf8',
  });
}

/** Tests drive the built product, so it is built first. */
export default function setup() {
  buildIn(PROJECT);
}
