// The files that differ from a git revision. Git is asked only for what it has stored: to compare the working
// tree itself, it would run the filters that a repository's config names.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, errorMessage } from '../../../platform/errors.ts';
import { readRegularFile } from '../../../platform/files.ts';
import { git, gitBytes } from '../../../platform/git.ts';
import { breathe, sliceIsUp } from '../../../platform/pace.ts';
import { clip, compareText } from '../../../platform/text.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { Problem } from '../../../protocol/problem.ts';
import { fileNameOf, isUnder } from '../../folders.ts';
import { isConfig } from '../../languages/registry.ts';
import { absenceTest } from '../../tree/absent.ts';
import { isReadable } from '../../tree/content.ts';
import type { OtherFile } from '../other-files.ts';
import type { View } from '../view.ts';

export interface ChangedFile {
  path: string;
  dialect: string;
  /** Undefined if the revision does not have it. */
  old: Buffer | undefined;
}

const CHANGED_CONFIG = 'a changed config file, whose effects are not followed';

async function commitOf(root: string, revision: string): Promise<string> {
  let why = 'git does not know it';
  try {
    const commit = await git(root, process.env, [
      'rev-parse',
      '--verify',
      '--quiet',
      '--end-of-options',
      `${revision}^{commit}`,
    ]);
    if (/^[0-9a-f]+\n$/.test(commit)) return commit.trim();
  } catch (error) {
    why = errorMessage(error);
  }
  throw new Problem('no-such-revision', {
    cause: `"${clip(revision, 100)}" is not a commit in ${root}: ${why}.`,
    remedy: 'Name one commit, branch or tag, or ask about a symbol.',
  });
}

/** Git may have stored the file with other line ends. */
function isBlob(id: string, bytes: Buffer): boolean {
  const idOf = (content: Buffer): string =>
    createHash(id.length > 40 ? 'sha256' : 'sha1')
      .update(`blob ${content.length}\0`)
      .update(content)
      .digest('hex');
  return (
    idOf(bytes) === id ||
    (bytes.includes(0x0d) && idOf(Buffer.from(bytes.toString('latin1').replaceAll('\r\n', '\n'), 'latin1')) === id)
  );
}

/** What Git LFS stores in place of a file. */
function lfsPointer(bytes: Buffer): Buffer {
  const id = createHash('sha256').update(bytes).digest('hex');
  return Buffer.from(`version https://git-lfs.github.com/spec/v1\noid sha256:${id}\nsize ${bytes.length}\n`);
}

/** A file that is too large to read, or cannot be read, may have changed. */
function isStoredAs(id: string | undefined, file: OtherFile): boolean {
  if (!id || file.stamp.size > LIMITS.fileBytes) return false;
  try {
    const bytes = file.blob === id ? undefined : readRegularFile(file.absolute, { maxBytes: LIMITS.fileBytes }).bytes;
    if (bytes && (isBlob(id, bytes) || isBlob(id, lfsPointer(bytes)))) file.blob = id;
  } catch (error) {
    if (errorCode(error) === undefined) throw error;
  }
  return file.blob === id;
}

/** The files that are not source, and have changed, come or gone. */
async function otherChanges(view: View, blobs: Map<string, string>): Promise<string[]> {
  const { root, listing, rules } = view.tree;
  const { files, unreadable } = await view.otherFiles.list(view.tree);
  const paths = unreadable.map(({ path }) => path);
  for (const file of files)
    if ((await view.hasTimeFor(file, 'ask again')) && !isStoredAs(blobs.get(file.path), file)) paths.push(file.path);
  const present = new Set(listing.folders.flat());
  for (const path of blobs.keys())
    if (!present.has(path) && !rules.dialectOf(fileNameOf(path)) && !existsSync(join(root, path))) paths.push(path);
  return paths.sort(compareText);
}

export async function changedSince(
  view: View,
  revision: string,
): Promise<{ sources: ChangedFile[]; uncompared: string[] }> {
  const { root, snapshot, listing, rules } = view.tree;
  const rows = (await git(root, process.env, ['ls-tree', '-r', '-z', await commitOf(root, revision)])).split('\0');
  const isAbsent = absenceTest(listing.absent);
  const entries = rows.flatMap((row) => {
    const [, mode, id = '', path = ''] = /^(\d+) \w+ (\w+)\t(.*)/s.exec(row) ?? [];
    // What git or the user leaves out of the tree has not been deleted.
    return mode && !isAbsent(path) && !rules.excludes(path) ? { mode, id, path } : [];
  });
  const blobs = new Map(entries.filter(({ mode }) => mode.startsWith('100')).map(({ path, id }) => [path, id]));
  const submodules = entries.filter(({ mode }) => mode === '160000').map(({ path }) => path);
  for (const path of submodules) view.account.gaps.set(path, 'a submodule, whose changes are not compared');
  for (const [path, text] of snapshot.configs) {
    const id = blobs.get(path);
    if (!id || !isBlob(id, Buffer.from(text))) view.account.gaps.set(path, CHANGED_CONFIG);
  }

  const changed: { path: string; dialect: string }[] = [];
  for (const file of snapshot.sources.values()) {
    const { path } = file;
    const id = blobs.get(path);
    if (!isReadable(file)) view.unit(path);
    else if (!(id && isBlob(id, view.bytes(file))) && !submodules.some((folder) => isUnder(folder, path)))
      changed.push(file);
    if (sliceIsUp()) await breathe();
  }
  for (const path of blobs.keys()) {
    if (isConfig(fileNameOf(path)) && !snapshot.configs.has(path)) view.account.gaps.set(path, CHANGED_CONFIG);
    const dialect = snapshot.sources.has(path) ? undefined : rules.dialectOf(fileNameOf(path));
    if (dialect) changed.push({ path, dialect });
  }
  if (changed.length > LIMITS.changedFiles) {
    throw new Problem('request-too-large', {
      cause: `${changed.length} source files differ from ${clip(revision, 100)}; the limit is ${LIMITS.changedFiles}.`,
      remedy: 'Compare with a nearer revision, or run all the tests.',
    });
  }
  const files: ChangedFile[] = [];
  for (const { path, dialect } of changed) {
    const id = blobs.get(path);
    files.push({ path, dialect, old: id ? await gitBytes(root, process.env, ['cat-file', 'blob', id]) : undefined });
  }
  return { sources: files, uncompared: await otherChanges(view, blobs) };
}
