// A Node of version 22 or later, for the peer that needs one.
import { realpathSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../command.ts';
import { cachedFolder, scratchFolder } from '../folders.ts';

const VARIABLE = 'CANDOR_BENCH_NODE22';
const LEAST_MAJOR = 22;

const isRecent = (version: string): boolean => Number.parseInt(version, 10) >= LEAST_MAJOR;

async function installWithMicromamba(folder: string): Promise<void> {
  const cwd = scratchFolder('mamba');
  const places = ['--root-prefix', cwd, '--prefix', join(folder, 'node')];
  const args = [
    'create',
    '--yes',
    ...places,
    '--override-channels',
    '--channel',
    'conda-forge',
    `nodejs=${LEAST_MAJOR}`,
  ];
  await run({ file: 'micromamba', args, cwd }).catch((cause) => {
    const remedy = `Set ${VARIABLE} to the path of such a \`node\`, or put \`micromamba\` on PATH.`;
    throw new Error(`A peer needs Node ${LEAST_MAJOR} or later. ${remedy}`, { cause });
  });
}

async function locate(): Promise<string> {
  const chosen = process.env[VARIABLE];
  if (chosen) return chosen;
  if (isRecent(process.versions.node)) return process.execPath;
  return join(await cachedFolder(`nodejs-${LEAST_MAJOR}`, installWithMicromamba), 'node', 'bin', 'node');
}

export async function findNode22(): Promise<{ file: string; version: string }> {
  const file = realpathSync(await locate());
  const version = (await run({ file, args: ['-p', 'process.versions.node'], cwd: '.' })).trim();
  if (!isRecent(version)) throw new Error(`${VARIABLE} names Node ${version}. Name ${LEAST_MAJOR} or later.`);
  return { file, version };
}
