import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildInputs, isBuilt } from '../../scripts/build-inputs.ts';

export const PROJECT = join(import.meta.dirname, '../..');

/** Builds of changed source. They are dropped whenever the product itself is built again. */
const VARIANTS = join(PROJECT, 'node_modules/.cache/candor-builds');
const inputsOfProduct = () => JSON.parse(readFileSync(join(PROJECT, 'dist/build.json'), 'utf8')).inputs;

function buildIn(folder) {
  execFileSync(process.execPath, ['--import', 'tsx', 'scripts/build.ts', '--no-types'], {
    cwd: folder,
    stdio: 'pipe',
    encoding: 'utf8',
  });
}

/** The `dist` of the project with these files' texts replaced. It is shared: copy it before use. */
export function buildWith(files) {
  const ofProduct = join(VARIANTS, inputsOfProduct());
  const dist = join(ofProduct, createHash('sha256').update(JSON.stringify(files)).digest('hex'));
  if (existsSync(dist)) return dist;
  mkdirSync(ofProduct, { recursive: true });
  const copy = mkdtempSync(join(tmpdir(), 'candor-build-'));
  const staged = mkdtempSync(`${dist}-`);
  try {
    for (const path of buildInputs(PROJECT)) cpSync(join(PROJECT, path), join(copy, path));
    for (const [path, text] of Object.entries(files)) writeFileSync(join(copy, path), text);
    symlinkSync(realpathSync(join(PROJECT, 'node_modules')), join(copy, 'node_modules'));
    buildIn(copy);
    cpSync(join(copy, 'dist'), staged, { recursive: true });
    renameSync(staged, dist);
  } catch (error) {
    // Another worker has made the same build meanwhile.
    if (error.code !== 'ENOTEMPTY') throw error;
  } finally {
    for (const folder of [copy, staged]) rmSync(folder, { recursive: true, force: true });
  }
  return dist;
}

/** Tests drive the built product, so it is built first, unless it is up to date. */
export default function setup() {
  if (!isBuilt(PROJECT)) buildIn(PROJECT);
  for (const name of existsSync(VARIANTS) ? readdirSync(VARIANTS) : [])
    if (name !== inputsOfProduct()) rmSync(join(VARIANTS, name), { recursive: true });
}
