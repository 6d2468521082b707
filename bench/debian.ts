import { run } from './command.ts';
import { onlyFileIn, scratchFolder } from './folders.ts';

/** Puts a Debian package's files under `folder`, without installing it, and returns its version. */
export async function unpackDebian(name: string, folder: string): Promise<string> {
  const cwd = scratchFolder('deb');
  await run({ file: 'apt-get', args: ['download', name], cwd }).catch((cause) => {
    throw new Error(`${name} could not be downloaded. That takes Debian 12, after \`apt-get update\`.`, { cause });
  });
  const archive = onlyFileIn(cwd);
  await run({ file: 'dpkg-deb', args: ['-x', archive, folder], cwd });
  return (await run({ file: 'dpkg-deb', args: ['--field', archive, 'Version'], cwd })).trim();
}
