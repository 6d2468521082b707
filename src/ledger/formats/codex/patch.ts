// What a patch does to its files, from the record of its outcome or else from its text.
import type { Json } from '../../../protocol/event.ts';
import type { FileChange } from '../shared/edit.ts';
import { betweenFiles, joined, type Marked, markedOf, ofMarked, ofUnifiedDiff } from '../shared/hunks.ts';
import { objectOf, stringOf } from '../shared/json.ts';

const FILE_HEADER = /^\*\*\* (Add|Update|Delete) File: (.+)$/;

function updateOf(path: string, movedTo: string | undefined): Pick<FileChange, 'path' | 'change' | 'movedFrom'> {
  return movedTo ? { path: movedTo, change: 'update', movedFrom: path } : { path, change: 'update' };
}

/** Nothing if any of the changes is of no known form. */
export function changesInOutcome(changes: Json | undefined): FileChange[] | undefined {
  const files: FileChange[] = [];
  for (const [path, value] of Object.entries(objectOf(changes))) {
    const { type, content, unified_diff: diff, move_path: movedTo } = objectOf(value);
    if (type === 'delete') files.push({ path, change: 'delete', ...betweenFiles(stringOf(content) ?? '', '') });
    else if (type === 'add' && typeof content === 'string')
      files.push({ path, change: 'create', ...betweenFiles('', content) });
    else if (type === 'update' && typeof diff === 'string')
      files.push({ ...updateOf(path, stringOf(movedTo)), ...ofUnifiedDiff(diff) });
    else return undefined;
  }
  return files.length > 0 ? files : undefined;
}

interface Section {
  action: string;
  path: string;
  movedTo?: string;
  chunks: Marked[][];
}

function sectionsOf(patch: string): Section[] {
  const sections: Section[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const section = sections.at(-1);
    // Markers may be indented, but within an update one space makes a line of context.
    const marker = section?.action === 'Update' && /^ \S/.test(line) ? '' : line.trim();
    const [, action, path] = FILE_HEADER.exec(marker) ?? [];
    if (action && path) sections.push({ action, path: path.trim(), chunks: [[]] });
    else if (marker === '*** End Patch') break;
    else if (!section) continue;
    else if (marker.startsWith('*** Move to: ')) section.movedTo = marker.slice('*** Move to: '.length).trim();
    else if (line.startsWith('@@')) section.chunks.push([]);
    else {
      const marked = markedOf(line);
      if (marked && (section.action === 'Update' || marked.mark === '+')) section.chunks.at(-1)?.push(marked);
    }
  }
  return sections;
}

function changeOf({ action, path, movedTo, chunks }: Section): FileChange {
  if (action === 'Delete') return { path, change: 'delete', hunks: [] };
  if (action === 'Add') return { path, change: 'create', ...ofMarked(chunks.flat(), 1) };
  return { ...updateOf(path, movedTo), ...joined(chunks.map((lines) => ofMarked(lines))) };
}

/** One change for each file, as in an outcome record. */
export function changesInPatches(patches: string[]): FileChange[] {
  const files = new Map<string, FileChange>();
  for (const file of patches.flatMap(sectionsOf).map(changeOf)) {
    const earlier = files.get(file.path);
    if (earlier && file.change === 'update') files.set(file.path, { ...earlier, ...joined([earlier, file]) });
    else files.set(file.path, earlier && file.change === 'create' ? { ...file, change: 'write' } : file);
  }
  return [...files.values()];
}

export function pathsInPatches(patches: string[]): string[] {
  return patches.flatMap((patch) => [...patch.matchAll(/^\*\*\* \w+ File: (.+)/gm)].map((found) => found[1] ?? ''));
}
