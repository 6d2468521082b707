import { join } from 'node:path';
import { type Command, run } from './command.ts';
import { onlyFileIn } from './folders.ts';

/** Packs a published package or a project folder into the empty `folder`, and returns the tarball's path. */
export async function npmPack(spec: string, folder: string): Promise<string> {
  await run({ file: 'npm', args: ['pack', spec, '--pack-destination', folder], cwd: folder });
  return onlyFileIn(folder);
}

export async function npmInstall(spec: string, folder: string, env?: Command['env']): Promise<void> {
  const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund'];
  await run({ file: 'npm', args: ['install', spec, ...flags], cwd: folder, env });
}

export function installedAt(folder: string, name: string): string {
  return join(folder, 'node_modules', name);
}
