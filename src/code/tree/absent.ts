// What git tracks and has not put on the disk, and the gaps that say so in a few lines.
import { append, remember, unique } from '../../platform/collections.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { fileNameOf, folderOf, foldersAbove, joinPath } from '../folders.ts';

/** A file or a whole folder. The root itself is `.`. */
export interface Absent extends Gap {
  /** If not, it matters only to a search of all text. */
  mayHoldCode: boolean;
}

export const SPARSE = 'outside the sparse checkout';
export const UNINITIALISED = 'a submodule that is not initialised';
export const NO_CHECKOUT: Absent = {
  path: '.',
  why: 'a repository that is bare or has nothing checked out; ask in a checkout of it',
  mayHoldCode: true,
};

/** Past this many in one folder, the folder is named instead. */
const NAMED_IN_A_FOLDER = 3;

const PROSE_OR_MEDIA =
  /\.(md|markdown|rst|adoc|txt|csv|tsv|pdf|png|jpe?g|gif|webp|avif|svg|ico|mp[34]|mov|webm|wav|ogg|woff2?|[ot]tf|zip|gz)$|^(readme|licen[cs]e|notice|authors|\.git\w+)$/i;

/** Templates and config files count as code here, because they can use a name. */
export function mayHoldCode(path: string): boolean {
  return !PROSE_OR_MEDIA.test(fileNameOf(path));
}

type Reason = Omit<Absent, 'path'>;

/** The tracked paths that git may leave off the disk, so that their absence is no deletion. All are from its top. */
export class OptionalPaths {
  /** By folder and name. The folders above a path are here too, since git makes none that would be empty. */
  private readonly reasons = new Map<string, Map<string, Reason>>();
  private readonly checkedOutFolders = new Set<string>();

  add(path: string, reason: Reason): void {
    for (let each = path; each !== ''; each = folderOf(each)) {
      const siblings = remember(this.reasons, folderOf(each), () => new Map<string, Reason>());
      const known = siblings.get(fileNameOf(each));
      if (known && (known.mayHoldCode || !reason.mayHoldCode)) return;
      siblings.set(fileNameOf(each), reason);
    }
  }

  noteCheckedOut(file: string): void {
    const folders = this.checkedOutFolders;
    for (let each = folderOf(file); each !== '' && !folders.has(each); each = folderOf(each)) folders.add(each);
  }

  /** What a folder with these entries lacks. The paths are from that folder. */
  absentFrom(folder: string, entries: readonly { name: string }[]): Absent[] {
    const reasons = this.reasons.get(folder);
    if (!reasons) return [];
    const present = new Set(entries.map(({ name }) => name));
    return [...reasons].flatMap(([name, reason]) => {
      if (present.has(name)) return [];
      const path = joinPath(folder, name);
      if (!this.checkedOutFolders.has(path)) return { path: name, ...reason };
      // The user deleted this folder, and git accounts for only a part of it.
      return this.absentFrom(path, []).map((inner) => ({ ...inner, path: `${name}/${inner.path}` }));
    });
  }
}

export function gapsOf(absent: readonly Absent[]): Gap[] {
  const siblings = new Map<string, Gap[]>();
  for (const { path, why } of absent) append(siblings, folderOf(path), { path, why });
  return [...siblings].flatMap(([folder, gaps]) => {
    // guard: absent-grouped
    if (gaps.length <= NAMED_IN_A_FOLDER) return gaps;
    const names = gaps.slice(0, NAMED_IN_A_FOLDER).map(({ path }) => fileNameOf(path));
    const reasons = unique(gaps.map(({ why }) => why)).join(', or ');
    const why = `lacks ${names.join(', ')} and ${gaps.length - names.length} more, each ${reasons}`;
    return { path: folder || '.', why };
  });
}

/** Tells whether a path is one of these, or is inside one. */
export function absenceTest(absent: readonly Absent[]): (path: string) => boolean {
  const paths = new Set(absent.map(({ path }) => path));
  return (path) => paths.size > 0 && [path, ...foldersAbove(path)].some((each) => paths.has(each || '.'));
}
