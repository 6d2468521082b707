// A file's edits under all the names that it has had.
import { type Attribution, attribute } from './attribute.ts';
import type { FormerName, GitNames } from './git-names.ts';
import { isSolid } from './lines.ts';
import type { Written } from './passages.ts';
import { byAge, type RecordedEdit, type RecordedEdits } from './recorded-edits.ts';

/** This many lines, spread over the file, are searched for in the edits of files that have gone. */
const SAMPLE_LINES = 12;
const SAMPLE_CHARACTERS = 200;
const FEWEST_SHARED_LINES = 3;
const CONTEXT_SHARE = 0.8;
const MAY_BE_COPY =
  'the edit was of a file that has gone, which this one may have been renamed from or may only resemble';

const timeOf = ({ event }: RecordedEdit): number => Date.parse(event.header.time);

/** The edits under these names, and under those that the edits themselves moved the file from. */
function editsUnder(recorded: RecordedEdits, names: FormerName[], seen: Set<string>): RecordedEdit[] {
  const edits: RecordedEdit[] = [];
  const queue = [...names];
  for (const { name, leftMs } of queue) {
    if (seen.has(name)) continue;
    seen.add(name);
    const all = recorded.of(name);
    const successor = all.findIndex(
      (edit, at) => edit.data.change !== 'update' && timeOf(edit) > leftMs && (at > 0 || recorded.exists(name)),
    );
    for (const edit of successor < 0 ? all : all.slice(0, successor)) {
      edits.push(edit);
      if (edit.movedFrom) queue.push({ name: edit.movedFrom, leftMs: timeOf(edit) });
    }
  }
  return edits.sort(byAge);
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
  const stride = Math.ceil(open.length / SAMPLE_LINES);
  const heaviest = (lines: number[]): number =>
    lines.reduce((a, b) => ((subject.lines[b]?.weight ?? 0) > (subject.lines[a]?.weight ?? 0) ? b : a));
  const sample = Array.from({ length: Math.ceil(open.length / stride) }, (_, part) => {
    const text = texts[heaviest(open.slice(part * stride, (part + 1) * stride))] as string;
    return text.length > SAMPLE_CHARACTERS ? text.slice(0, SAMPLE_CHARACTERS).replace(/\S*$/, '') : text;
  });

  return recorded.goneWith(sample).flatMap((name) => {
    const edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }], new Set(seen));
    const trial = attribute(texts, edits);
    const inRole = (role: Written['role']): Written[] =>
      trial.passages.flatMap(({ lines }) => lines.filter((line) => line.role === role && isSolid(line)));
    const shared = open.filter((at) => trial.credits[at]).length;
    if (!edits[0] || shared === 0 || shared * 2 < inRole('added').length) return [];
    // Git's own test: at least half of each is in the other.
    const isMost = shared * 2 >= open.length && shared >= Math.min(FEWEST_SHARED_LINES, open.length);
    if (isMost && timeOf(edits[0]) <= (committedMs ?? Number.POSITIVE_INFINITY)) return edits;
    const context = inRole('context');
    const found = context.filter(({ key }) => subject.placesOf(key).length > 0).length;
    const isInPlace = found >= FEWEST_SHARED_LINES && found >= context.length * CONTEXT_SHARE;
    return isMost || isInPlace ? edits.map((edit) => ({ ...edit, doubt: edit.doubt ?? MAY_BE_COPY })) : [];
  });
}

/** Without `names`, only the renames that edits themselves state are followed. */
export function attributeFile(
  recorded: RecordedEdits,
  name: string,
  texts: string[],
  names?: GitNames,
): Attribution<RecordedEdit> {
  const seen = new Set<string>();
  const edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }, ...(names?.former ?? [])], seen);
  const found = attribute(texts, edits);
  const more = names ? unseenRenames(recorded, texts, found, { seen, committedMs: names.committedMs }) : [];
  return more.length > 0 ? attribute(texts, [...edits, ...more].sort(byAge)) : found;
}
