// Finds the files that there are to record, and which of them have changed. It opens none of them.
import { type Dirent, readdirSync, type Stats, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import { build } from '../../platform/build.ts';
import { errorCode, errorMessage, isMissing } from '../../platform/errors.ts';
import { canonical } from '../../platform/paths.ts';
import { isUnchanged } from '../../platform/stamp.ts';
import type { Gap } from '../../protocol/receipt.ts';
import type { Ledger } from '../context.ts';
import { excludedFiles } from '../exclusions.ts';
import { isTranscriptPath } from '../formats/folders.ts';
import { allSources, type FollowedFolder, leftCopies, type SourceRow } from '../store/sources.ts';

export interface Target {
  /** Canonical. */
  path: string;
  /** Whether the user named this very file, and then the format and the source id that were asked for. */
  isNamed: boolean;
  format?: string;
  sourceId?: string;
  /** Folders are full of JSON files that were never transcripts, so this one is no loss if it is not understood. */
  mayBeStray?: boolean;
}

export interface Due extends Target {
  /** Undefined if the file cannot even be looked at. */
  stats: Stats | undefined;
  known: SourceRow | undefined;
}

export interface Survey {
  /** Oldest first, so that a session is recorded before the forks that repeat it. */
  due: Due[];
  unchanged: SourceRow[];
  missing: SourceRow[];
  /** Folders that could not be listed. */
  unlisted: Gap[];
}

const RECORDABLE = /(?<!\.meta)\.(jsonl|ndjson|ipx|json)(\.zst)?$/i;
const PASSED_OVER = new Set(['.git', 'node_modules', 'tool-results']);

function* filesIn({ path: top, agent }: FollowedFolder, own: string, unlisted: Gap[]): Generator<string> {
  const seen = new Set([top, own]);
  const pending = [{ folder: top, prefix: '' }];
  const isWanted = (name: string): boolean => (agent ? isTranscriptPath(agent as never, name) : RECORDABLE.test(name));
  for (const { folder, prefix } of pending) {
    let entries: Dirent[] = [];
    try {
      entries = readdirSync(folder, { withFileTypes: true });
    } catch (error) {
      if (!isMissing(error))
        unlisted.push({ path: folder, why: `cannot be listed (${errorCode(error) ?? errorMessage(error)})` });
    }
    // Joined once: this loop is most of a catch-up with nothing new.
    const base = join(folder, sep);
    const names = new Set(entries.map(({ name }) => name));
    for (const entry of entries) {
      const { name } = entry;
      let path = base + name;
      let kind: Dirent | Stats = entry;
      try {
        if (entry.isSymbolicLink()) [path, kind] = [canonical(path), statSync(path)];
      } catch (error) {
        if (!isMissing(error))
          unlisted.push({ path, why: `cannot be followed (${errorCode(error) ?? errorMessage(error)})` });
        continue;
      }
      if (kind.isDirectory() && !PASSED_OVER.has(name) && !seen.has(path)) {
        seen.add(path);
        pending.push({ folder: path, prefix: `${prefix}${name}/` });
      }
      // While a file is being compressed or expanded both forms exist, and the plain one is the truth.
      if (kind.isFile() && isWanted(prefix + name) && !(name.endsWith('.zst') && names.has(name.slice(0, -4))))
        yield path;
    }
  }
}

function isDone(known: SourceRow | undefined, { isNamed, format, sourceId }: Target, stats: Stats): known is SourceRow {
  const stamp = known?.stamp && JSON.parse(known.stamp);
  if (!known || !stamp || !isUnchanged(stamp, stats)) return false;
  const isSameFormat = (format ?? known.format) === known.format;
  // Another format, or another build, may understand it.
  if (known.state === 'unrecognised') return !isNamed && isSameFormat && stamp.build === build.id;
  // What is named is looked at again if anything about it could now turn out differently.
  return !isNamed || (isSameFormat && (sourceId ?? known.id) === known.id && known.is_followed === 1);
}

/** With no `files`, every followed source is looked at, and not only those in `folders`. */
export function survey(ledger: Ledger, folders: FollowedFolder[], files: Target[] | undefined): Survey {
  const { db, folder: own, remarks } = ledger;
  const sources = new Map<string, SourceRow>();
  for (const source of allSources(db)) if (!sources.get(source.path)?.is_followed) sources.set(source.path, source);
  const found: Survey = { due: [], unchanged: [], missing: [], unlisted: [] };
  const targets = new Map<string, Target>();
  const bases = folders.map(({ path }) => join(path, sep));
  for (const { path, is_followed } of sources.values()) {
    const isAsked = !files || bases.some((base) => path.startsWith(base));
    if (is_followed && isAsked) targets.set(path, { path, isNamed: false });
  }
  for (const folder of folders) {
    for (const path of filesIn(folder, own, found.unlisted)) {
      if (sources.get(path)?.is_followed === 0) continue;
      const mayBeStray = !folder.agent && /\.json$/i.test(path);
      targets.set(path, { path, isNamed: false, format: folder.format ?? undefined, mayBeStray });
    }
  }
  for (const file of files ?? []) targets.set(file.path, file);

  const copies = leftCopies(db);
  const isExcluded = excludedFiles(ledger);
  for (const target of targets.values()) {
    if (isExcluded(target.path)) {
      if (target.isNamed) remarks.notes.push(`${target.path} is in an excluded folder`);
      continue;
    }
    const known = sources.get(target.path);
    let stats: Stats | undefined;
    try {
      stats = statSync(target.path);
    } catch (error) {
      // Any other trouble is met again, and reported, when the file is opened.
      if (isMissing(error)) {
        if (known) found.missing.push(known);
        continue;
      }
    }
    const copy = !known && target.sourceId === undefined && copies.get(target.path);
    if (stats && isDone(known, target, stats)) found.unchanged.push(known);
    else if (!(stats && copy && isUnchanged(copy, stats))) found.due.push({ ...target, stats, known });
    else if (target.isNamed) remarks.notes.push(`${target.path} is an earlier copy of a source, with nothing new`);
  }
  const age = ({ stats }: Due): number => (stats ? Math.min(stats.birthtimeMs || stats.mtimeMs, stats.mtimeMs) : 0);
  found.due.sort((a, b) => age(a) - age(b));
  return found;
}
