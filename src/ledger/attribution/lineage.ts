// A file's edits under all the names that it has had, and in the files that its lines were moved from.
import { type Attribution, attribute, withMovedLines } from './attribute.ts';
import type { FormerName, GitNames } from './git-names.ts';
import type { CommitTimes } from './line-dates.ts';
import { isSolid } from './lines.ts';
import type { Origin } from './moves.ts';
import type { Written } from './passages.ts';
import { byAge, type RecordedEdit, type RecordedEdits } from './recorded-edits.ts';

/** This many lines, spread over the file, are searched for in the edits of files that have gone. */
const SAMPLE_LINES = 12;
/** Moved lines may be a small part of the file. So many pairs of lines are searched for, which few edits share by chance. */
const SAMPLE_PAIRS = 64;
/** Of the files whose edits hold the most of those lines, so many are compared. */
const MOST_COMPARED = 20;
const SAMPLE_CHARACTERS = 200;
const FEWEST_SHARED_LINES = 3;
const CONTEXT_SHARE = 0.8;
const MAY_BE_COPY =
  'the edit was of a file that has gone, which this one may have been renamed from or may only resemble';

export interface ComparedFile {
  /** From the top of its site. */
  name: string;
  texts: string[];
  /** Left out where no earlier name could add anything, or git could not say. Edits still state their own renames. */
  names?: GitNames;
  committedMs?: CommitTimes;
  /** The lines of another file of the site, if it can be read. */
  read(name: string): string[] | undefined;
}

/** The edits under these names, and under those that the edits themselves moved the file from. */
function editsUnder(recorded: RecordedEdits, names: FormerName[], seen: Set<string>): RecordedEdit[] {
  const edits: RecordedEdit[] = [];
  const queue = [...names];
  for (const { name, leftMs } of queue) {
    if (seen.has(name)) continue;
    seen.add(name);
    const all = recorded.of(name);
    const successor = all.findIndex(
      (edit, at) => edit.data.change !== 'update' && edit.timeMs > leftMs && (at > 0 || recorded.exists(name)),
    );
    for (const edit of successor < 0 ? all : all.slice(0, successor)) {
      edits.push(edit);
      if (edit.movedFrom) queue.push({ name: edit.movedFrom, leftMs: edit.timeMs });
    }
  }
  return edits.sort(byAge);
}

const clipped = (text: string): string =>
  text.length > SAMPLE_CHARACTERS ? text.slice(0, SAMPLE_CHARACTERS).replace(/\S*$/, '') : text;

/** Up to `count` of the items, spread over them: the heaviest of each stretch. */
function sampleOf<Item>(items: Item[], count: number, weigh: (item: Item) => number): Item[] {
  const stride = Math.max(1, Math.ceil(items.length / count));
  return Array.from({ length: Math.ceil(items.length / stride) }, (_, part) =>
    items.slice(part * stride, (part + 1) * stride).reduce((a, b) => (weigh(b) > weigh(a) ? b : a)),
  );
}

/** Renames that git never saw, because they came between two commits or were squashed away. */
function unseenRenames(
  recorded: RecordedEdits,
  texts: string[],
  { subject, credits }: Attribution<RecordedEdit>,
  { seen, committedMs }: { seen: Set<string>; committedMs: number | undefined },
): RecordedEdit[] {
  const open = subject.solid.filter((at) => !credits[at]);
  if (open.length < 2) return [];

  const sample = sampleOf(open, SAMPLE_LINES, (at) => subject.lines[at]?.weight ?? 0);
  const gone = recorded
    .namesWith(sample.map((at) => clipped(texts[at] as string)))
    .filter((name) => !recorded.exists(name));
  return gone.slice(0, MOST_COMPARED).flatMap((name) => {
    const edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }], new Set(seen));
    const trial = attribute(texts, edits);
    const inRole = (role: Written['role']): Written[] =>
      trial.passages.flatMap(({ lines }) => lines.filter((line) => line.role === role && isSolid(line)));
    const shared = open.filter((at) => trial.credits[at]).length;
    if (!edits[0] || shared === 0 || shared * 2 < inRole('added').length) return [];
    // Git's own test: at least half of each is in the other.
    const isMost = shared * 2 >= open.length && shared >= Math.min(FEWEST_SHARED_LINES, open.length);
    if (isMost && edits[0].timeMs <= (committedMs ?? Number.POSITIVE_INFINITY)) return edits;
    const context = inRole('context');
    const kept = context.filter(({ key }) => subject.placesOf(key).length > 0).length;
    const isInPlace = kept >= FEWEST_SHARED_LINES && kept >= context.length * CONTEXT_SHARE;
    return isMost || isInPlace ? edits.map((edit) => ({ ...edit, doubt: edit.doubt ?? MAY_BE_COPY })) : [];
  });
}

/** The other files whose edits hold some of the lines that have no credit yet. */
function originsOf(
  recorded: RecordedEdits,
  file: ComparedFile,
  found: Attribution<RecordedEdit>,
  seen: Set<string>,
): Origin[] {
  const { subject, credits } = found;
  const pairs = subject.solid.flatMap((at, index): [number, number][] => {
    const next = subject.solid[index + 1];
    return next === undefined || credits[at] || credits[next] ? [] : [[at, next]];
  });
  const weigh = (pair: number[]): number => Math.min(...pair.map((at) => subject.lines[at]?.weight ?? 0));
  const sample = sampleOf(pairs, SAMPLE_PAIRS, weigh);
  return recorded
    .namesWith(
      sample.map(([first, second]) =>
        clipped(
          file.texts
            .slice(first, second + 1)
            .map((text) => text.trim())
            .join(' '),
        ),
      ),
    )
    .filter((name) => !seen.has(name))
    .slice(0, MOST_COMPARED)
    .flatMap((name) => {
      const texts = recorded.exists(name) ? file.read(name) : [];
      const edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }], new Set(seen));
      return texts ? { texts, edits: edits.filter(({ doubt }) => !doubt) } : [];
    });
}

export function attributeFile(recorded: RecordedEdits, file: ComparedFile): Attribution<RecordedEdit> {
  const { name, texts, names, committedMs } = file;
  const seen = new Set<string>();
  let edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }, ...(names?.former ?? [])], seen);
  let found = attribute(texts, edits, committedMs);
  const more = names ? unseenRenames(recorded, texts, found, { seen, committedMs: names.committedMs }) : [];
  if (more.length > 0) {
    edits = [...edits, ...more].sort(byAge);
    found = attribute(texts, edits, committedMs);
    for (const edit of more) seen.add(edit.name);
  }
  const origins = originsOf(recorded, file, found, seen);
  return origins.length > 0 ? withMovedLines(found, texts, origins) : found;
}
