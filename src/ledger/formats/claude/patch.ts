// A `structuredPatch` has whole lines and their numbers, but shows each leading tab as two spaces.
// This puts the file's own bytes back, from whatever else the record holds.
import type { Json } from '../../../protocol/event.ts';
import type { FileChange } from '../shared/edit.ts';
import { joined, type Marked, markedOf, ofMarked } from '../shared/hunks.ts';
import { countOf, listOf, objectOf } from '../shared/json.ts';

export interface Chunk {
  oldStart: number;
  newStart: number;
  lines: Marked[];
}

/** What is known of the text on one side of the edit. */
export interface Evidence {
  file?: string;
  fragments: string[];
}

const asShown = (line: string): string => line.replace(/^\t+/, (tabs) => '  '.repeat(tabs.length));
const withTabs = (line: string): string => line.replace(/^(?: {2})+/, (spaces) => '\t'.repeat(spaces.length / 2));
const isShownAs = (line: string | undefined, shown: string): line is string =>
  line !== undefined && (line === shown || asShown(line) === shown);

/** As in a unified diff's header. Counting on from a far larger number would not be exact. */
const LAST_LINE = 999_999_999;

function startOf(value: Json | undefined): number {
  const line = countOf(value) || 1;
  return line <= LAST_LINE ? line : 1;
}

export function readPatch(value: Json | undefined): Chunk[] {
  return listOf(value)
    .map(objectOf)
    .map(({ oldStart, newStart, lines }) => ({
      oldStart: startOf(oldStart),
      newStart: startOf(newStart),
      lines: listOf(lines).flatMap((line) => (typeof line === 'string' && markedOf(line)) || []),
    }));
}

/** Whether the patch leads to this text. A replayed replacement is not always what the client did. */
export function agreesWith(patch: Chunk[], file: string): boolean {
  const real = file.split('\n');
  return patch.every(({ newStart, lines }) =>
    lines.filter(({ mark }) => mark !== '-').every(({ text }, at) => isShownAs(real[newStart - 1 + at], text)),
  );
}

/** Finds the real text of a line of the patch, where the evidence settles it. */
function finder({ file, fragments }: Evidence): (shown: string, line: number) => string | undefined {
  const fileLines = file?.split('\n') ?? [];
  const byShown = new Map<string, string | undefined>();
  const starts: [shown: string, real: string][] = [];
  for (const lines of fragments.map((fragment) => fragment.split('\n'))) {
    for (const line of lines) {
      const shown = asShown(line);
      byShown.set(shown, byShown.has(shown) && byShown.get(shown) !== line ? undefined : line);
    }
    // A fragment may end within a line, and still show how that line is indented.
    const last = lines.at(-1) ?? '';
    if (last.trim() !== '') starts.push([asShown(last), last]);
  }
  return (shown, line) => {
    if (!shown.startsWith('  ')) return shown;
    const inFile = fileLines[line - 1];
    if (isShownAs(inFile, shown)) return inFile;
    if (byShown.has(shown)) return byShown.get(shown);
    const start = starts.find(([prefix]) => shown.startsWith(prefix));
    return start && start[1] + shown.slice(start[0].length);
  };
}

export function restore(patch: Chunk[], before: Evidence, after: Evidence): Omit<FileChange, 'path' | 'change'> {
  const [findOld, findNew] = [finder(before), finder(after)];
  const usesTabs = [before, after].some(({ file, fragments }) =>
    [file ?? '', ...fragments].some((text) => /^\t/m.test(text)),
  );
  let isInferred = false;
  const differences = patch.map(({ oldStart, newStart, lines }) => {
    let [oldLine, newLine] = [oldStart, newStart];
    const restored = lines.map(({ mark, text }) => {
      const old = mark === '+' ? undefined : findOld(text, oldLine++);
      const now = mark === '-' ? undefined : findNew(text, newLine++);
      const real = now ?? old;
      isInferred ||= real === undefined && mark !== ' ';
      return { mark, text: real ?? (usesTabs ? withTabs(text) : text) };
    });
    return ofMarked(restored, newStart);
  });
  const { hunks, isCoarse } = joined(differences);
  return { hunks, isCoarse, extra: isInferred ? { indentInferred: true } : undefined };
}
