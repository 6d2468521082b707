// An agent's file of settings on disk. It is replaced whole, through any link, and only if it is still as it was read.
import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  lstatSync,
  mkdirSync,
  readdirSync,
  readlinkSync,
  rmdirSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { dirname, resolve } from 'node:path';
import { unlessMissing } from '../../platform/errors.ts';
import { flush, readRegularFile, replaceFile } from '../../platform/files.ts';
import { canonical, relativeInside, upwards } from '../../platform/paths.ts';
import { mebibytes } from '../../protocol/limits.ts';

const BOM = '\ufeff';
const MAX_BYTES = 256 * 1024 * 1024;

export interface SettingsFile {
  /** Where the content is, past any links. */
  real: string;
  /** Without the BOM. Empty if there is no file. */
  text: string;
  bom: string;
  /** Undefined if there is no file. */
  stats: Stats | undefined;
}

export class ChangedMeanwhile extends Error {
  constructor() {
    super('another program keeps changing it');
  }
}

/** Also follows a link to a file that does not exist yet. */
function destinationOf(path: string): string {
  const real = canonical(path);
  const isLink = unlessMissing(() => lstatSync(real))?.isSymbolicLink();
  // guard: setup-links
  return isLink ? destinationOf(resolve(dirname(real), readlinkSync(real))) : real;
}

export function readSettingsFile(path: string): SettingsFile {
  const real = destinationOf(path);
  const { bytes = Buffer.alloc(0), stats } = unlessMissing(() => readRegularFile(real, { maxBytes: MAX_BYTES })) ?? {};
  if (stats && stats.size > MAX_BYTES) throw new Error(`it is larger than ${mebibytes(MAX_BYTES)}`);
  if (!isUtf8(bytes) || bytes.includes(0)) throw new Error('it is not UTF-8 text');
  const whole = bytes.toString();
  const bom = whole.startsWith(BOM) ? BOM : '';
  return { real, text: whole.slice(bom.length), bom, stats };
}

/** The outermost of the folders that would have to be made for the file. */
export function missingFolderOf({ real }: SettingsFile): string | undefined {
  return [...upwards(dirname(real))].findLast((folder) => !unlessMissing(() => statSync(folder)));
}

/** A rename would replace even a read-only file, which its owner meant to stay as it is. */
export function checkWritable(file: SettingsFile): void {
  // guard: setup-read-only
  if (file.stats) accessSync(file.real, constants.W_OK);
  accessSync(dirname(missingFolderOf(file) ?? file.real), constants.W_OK);
}

function checkUnchanged({ real, text, stats }: SettingsFile): void {
  const now = readSettingsFile(real);
  // guard: setup-concurrent-write
  if (now.text !== text || now.stats?.ino !== stats?.ino) throw new ChangedMeanwhile();
}

export function writeSettingsFile(file: SettingsFile, text: string): void {
  const { real, bom, stats } = file;
  mkdirSync(dirname(real), { recursive: true, mode: 0o700 });
  replaceFile(real, (staged) => {
    writeFileSync(staged, bom + text, { mode: 0o600, flag: 'wx' });
    flush(staged);
    const made = statSync(staged);
    if (stats && (made.uid !== stats.uid || made.gid !== stats.gid)) chownSync(staged, stats.uid, stats.gid);
    if (stats) chmodSync(staged, stats.mode);
    // Last, so that as little time as possible lies between this and the rename.
    checkUnchanged(file);
  });
}

/** Also removes the folders above it, up to and including `madeFolder`, while they are empty. */
export function deleteSettingsFile(file: SettingsFile, madeFolder: string | undefined): void {
  checkUnchanged(file);
  rmSync(file.real);
  for (const folder of upwards(dirname(file.real))) {
    if (!madeFolder || relativeInside(madeFolder, folder) === undefined || readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}
