// A file's edits under all the names that it has had.
import { type Attribution, attribute } from './attribute.ts';
import type { FormerName, GitNames } from './git-names.ts';
import { isSolid } from './lines.ts';
import { byAge, type RecordedEdit, type RecordedEdits } from './recorded-edits.ts';

/** This many lines, spread over the file, are searched for in the edits of files that have gone. */
const SAMPLE_LINES = 12;
const SAMPLE_CHARACTERS = 200;
const FEWEST_SHARED_LINES = 3;

const timeOf = ({ event }: RecordedEdit): number => Date.parse(event.header.time);

/** The edits under these names, and under those that the edits themselves moved the file from. */
function editsUnder(recorded: RecordedEdits, names: FormerName[], seen: Set<string>): RecordedEdit[] {
  const edits: RecordedEdit[] = [];
  const queue = [...names];
  for (const { name, leftMs } of queue) {
    if (seen.has(name)) continue;
    seen.add(name);
    const all = recorded.of(name);
    const successor = all.findIndex((edit, at) => at > 0 && edit.data.change === 'create' && timeOf(edit) > leftMs);
    for (const edit of successor < 0 ? all : all.slice(0, successor)) {
      edits.push(edit);
      if (edit.movedFrom) queue.push({ name: edit.movedFrom, leftMs: timeOf(edit) });
    }
  }
  return edits.sort(byAge);
}

/**
 * A rename that git never saw, because it came before the first commit or was squashed away. The test is git's own:
 * the old file has gone, and at least half of each is in the other.
 */
function unseenRename(
  recorded: RecordedEdits,
  texts: string[],
  { subject, credits }: Attribution<RecordedEdit>,
  { seen, committedMs }: { seen: Set<string>; committedMs: number | undefined },
): RecordedEdit[] {
  const open = subject.solid.filter((at) => !credits[at]);
  if (open.length < FEWEST_SHARED_LINES) return [];
  const stride = Math.ceil(open.length / SAMPLE_LINES);
  const heaviest = (lines: number[]): number =>
    lines.reduce((a, b) => ((subject.lines[b]?.weight ?? 0) > (subject.lines[a]?.weight ?? 0) ? b : a));
  const sample = Array.from({ length: Math.ceil(open.length / stride) }, (_, part) => {
    const text = texts[heaviest(open.slice(part * stride, (part + 1) * stride))] as string;
    return text.length > SAMPLE_CHARACTERS ? text.slice(0, SAMPLE_CHARACTERS).replace(/\S*$/, '') : text;
  });

  let best = { edits: [] as RecordedEdit[], shared: Math.max(FEWEST_SHARED_LINES, open.length / 2) - 0.5 };
  for (const name of recorded.goneWith(sample).filter((each) => !seen.has(each))) {
    const edits = editsUnder(recorded, [{ name, leftMs: Number.POSITIVE_INFINITY }], new Set(seen));
    // A file that was committed before the other was written is its original, and not its successor.
    if (!edits[0] || timeOf(edits[0]) > (committedMs ?? Number.POSITIVE_INFINITY) + 1000) continue;
    const trial = attribute(texts, edits);
    const written = trial.passages.flatMap(({ lines }) =>
      lines.filter((line) => line.role === 'added' && isSolid(line)),
    );
    const shared = open.filter((at) => trial.credits[at]).length;
    if (shared > best.shared && shared * 2 >= written.length) best = { edits, shared };
  }
  return best.edits;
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
  const more = names ? unseenRename(recorded, texts, found, { seen, committedMs: names.committedMs }) : [];
  return more.length > 0 ? attribute(texts, [...edits, ...more].sort(byAge)) : found;
}
