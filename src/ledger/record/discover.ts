// Finds the files that there are to record, and which of them have changed. It opens none of them.
import { type Dirent, readdirSync, readlinkSync, type Stats, statSync } from 'node:fs';
import { dirname, join, resolve, sep } from 'node:path';
import { build } from '../../platform/build.ts';
import { errorCode, errorMessage, isMissing, unlessMissing } from '../../platform/errors.ts';
import { canonical, relativeInside } from '../../platform/paths.ts';
import { isUnchanged } from '../../platform/stamp.ts';
import type { Gap } from '../../protocol/receipt.ts';
import type { Ledger } from '../context.ts';
import { excludedFiles } from '../exclusions.ts';
import { isTranscriptPath } from '../formats/folders.ts';
import { allSources, type FollowedFolder, leftCopies, type SourceRow, sourcePaths } from '../store/sources.ts';
import {
  doubtfulLinks,
  gapOfDoubtful,
  gapOfGone,
  hasGone,
  type LocatedFolder,
  locatedFolders,
  locateFolder,
  placeOf,
  placesOf,
  placesToList,
} from './followed-folders.ts';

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
  /** Links in the folders that lead nowhere. */
  dangling: string[];
  folders: LocatedFolder[];
}

const RECORDABLE = /(?<!\.meta)\.(jsonl|ndjson|ipx|json)(\.zst)?$/i;
const PASSED_OVER = new Set(['.git', 'node_modules', 'tool-results']);

function* filesIn(top: string, agent: string | null, own: string, { unlisted, dangling }: Survey): Generator<string> {
  if (relativeInside(own, top) !== undefined) return;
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
        if (isMissing(error)) dangling.push(path);
        else unlisted.push({ path, why: `cannot be followed (${errorCode(error) ?? errorMessage(error)})` });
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
export function survey(ledger: Ledger, named: FollowedFolder[], files: Target[] | undefined): Survey {
  const { db, folder: own, remarks } = ledger;
  const folders = named.map((folder) => locateFolder(db, folder));
  const sources = new Map<string, SourceRow>();
  for (const source of allSources(db)) if (!sources.get(source.path)?.is_followed) sources.set(source.path, source);
  const found: Survey = { due: [], unchanged: [], missing: [], unlisted: [], dangling: [], folders };
  const targets = new Map<string, Target>();
  const bases = folders.flatMap(placesOf).map((place) => join(place, sep));
  for (const { path, is_followed } of sources.values()) {
    const isAsked = !files || bases.some((base) => path.startsWith(base));
    if (is_followed && isAsked) targets.set(path, { path, isNamed: false });
  }
  for (const folder of folders) {
    for (const path of placesToList(folder).flatMap((place) => [...filesIn(place, folder.agent, own, found)])) {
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

/** Whether a link that leads nowhere once led to a folder of followed sources. Any other may always have been so. */
function ledToSources({ db }: Ledger, link: string): boolean {
  const target = unlessMissing(() => readlinkSync(link));
  const base = target && join(placeOf(resolve(dirname(link), target)), sep);
  return (
    Boolean(base) && allSources(db).some(({ path, is_followed }) => is_followed && path.startsWith(base as string))
  );
}

/** The folders in which there may be files that were not found. Ask after recording, which shows what has only moved. */
export function unseenFolders(ledger: Ledger, { folders, unlisted, dangling }: Survey): Gap[] {
  const sources = sourcePaths(ledger.db);
  const isExcluded = excludedFiles(ledger);
  const why = 'the folder that this link led to has gone; put it back, or repoint or remove the link';
  const isInDoubt = folders.some(({ history }) => history.isNameLost);
  return [
    ...unlisted,
    // guard: gone-folder
    ...folders.filter((folder) => hasGone(folder, sources) && !isExcluded(folder.place)).map(gapOfGone),
    ...dangling.filter((link) => ledToSources(ledger, link)).map((path) => ({ path, why })),
    ...(isInDoubt ? doubtfulLinks(locatedFolders(ledger.db)).map(gapOfDoubtful) : []),
  ];
}
