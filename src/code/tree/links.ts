// Which symbolic links hide source from the index. No event tells of a change to a link's target, so they are
// judged at every question. Of a target, only names and the `#!` line of an executable are read.
import { opendirSync, realpathSync, type Stats, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { remember } from '../../platform/collections.ts';
import { errorCode, faultOfPath, isMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { relativeInside } from '../../platform/paths.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { fileNameOf, foldersAbove } from '../folders.ts';
import { dialectOfScript } from '../languages/registry.ts';
import { whyUnreadable } from './listing.ts';
import type { Snapshot } from './snapshot.ts';
import type { TreeRules } from './tree-rules.ts';

const LINKED_SOURCE = 'a link to source that is not in the tree; links are not followed';
/** A linked folder with more entries than this is taken to hold source. */
const ENTRIES_SEARCHED = 2000;
const EXECUTABLE = 0o111;

const sourceFolders = new WeakMap<Snapshot, Set<string>>();

function isIndexed(snapshot: Snapshot, path: string): boolean {
  const folders = (): Set<string> => new Set([...snapshot.sources.keys()].flatMap(foldersAbove));
  return snapshot.sources.has(path) || remember(sourceFolders, snapshot, folders).has(path);
}

function isSource(path: string, stats: Stats, rules: TreeRules): boolean {
  if (rules.dialectOf(basename(path))) return true;
  if (basename(path).includes('.') || !(stats.mode & EXECUTABLE)) return false;
  const [firstLine = ''] = readRegularFile(path, { maxBytes: 200 }).bytes.toString('latin1').split('\n', 1);
  return dialectOfScript(firstLine) !== undefined;
}

function holdsSource(top: string, rules: TreeRules): boolean {
  const folders = [top];
  let count = 0;
  for (const folder of folders) {
    const entries = opendirSync(folder);
    try {
      for (let entry = entries.readSync(); entry; entry = entries.readSync()) {
        if (++count > ENTRIES_SEARCHED) return true;
        if (!entry.isDirectory() && rules.dialectOf(entry.name)) return true;
        if (entry.isDirectory() && !/^(\.git|node_modules)$/.test(entry.name)) folders.push(join(folder, entry.name));
      }
    } finally {
      entries.closeSync();
    }
  }
  return false;
}

function hidesSource(root: string, link: string, snapshot: Snapshot, rules: TreeRules): boolean {
  const target = realpathSync.native(join(root, link));
  const inner = relativeInside(root, target);
  // guard: link-to-indexed
  if (inner !== undefined && (isIndexed(snapshot, inner) || rules.excludes(inner))) return false;
  if (inner?.split('/').includes('node_modules')) return false;
  const stats = statSync(target);
  if (stats.isDirectory()) return holdsSource(target, rules);
  return stats.isFile() && (rules.dialectOf(fileNameOf(link)) !== undefined || isSource(target, stats, rules));
}

export function linkGaps(root: string, links: readonly string[], snapshot: Snapshot, rules: TreeRules): Gap[] {
  return links.flatMap((path) => {
    try {
      return hidesSource(root, path, snapshot, rules) ? { path, why: LINKED_SOURCE } : [];
    } catch (error) {
      if (errorCode(error) === undefined) throw error;
      // A link that leads nowhere hides nothing.
      if (isMissing(error) || faultOfPath(error) || !rules.couldBeSource(fileNameOf(path))) return [];
      return { path, why: `a link whose target ${whyUnreadable(error)}` };
    }
  });
}
