// The truth against which `why` is scored: files whose lines remember which call wrote them, kept by a plain diff.
import { diffArrays } from 'diff';

const squeezed = (text) => text.replace(/\s+/g, '');
const wordsIn = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
const isTrivial = (text) => wordsIn(text).join('').length < 4;

export class TrackedFile {
  /** `by` is the call that wrote the line, or null. */
  lines = [];

  get text() {
    return this.lines.map(({ text }) => text).join('\n');
  }

  /** Lines that are new, whitespace aside, are `by`'s. Those that the texts start and end with are never new. */
  become(text, by) {
    const [old, now] = [this.lines, text.split('\n')];
    const [left, right] = [old.map((line) => squeezed(line.text)), now.map(squeezed)];
    const most = Math.min(left.length, right.length);
    let [head, tail, from, to] = [0, 0, 0, 0];
    while (head < most && left[head] === right[head]) head++;
    while (head + tail < most && left.at(-1 - tail) === right.at(-1 - tail)) tail++;
    const middle = diffArrays(left.slice(head, left.length - tail), right.slice(head, right.length - tail));
    this.lines = [{ count: head }, ...middle, { count: tail }].flatMap(({ added, removed, count }) => {
      const lines = removed
        ? []
        : now.slice(to, to + count).map((each, n) => ({ text: each, by: added ? by : old[from + n].by }));
      if (!added) from += count;
      if (!removed) to += count;
      return lines;
    });
    return this;
  }

  /** After a formatter: each line goes to whoever wrote most of its words. */
  reformatted(text) {
    const old = this.lines.flatMap(({ text: each, by }) => wordsIn(each).map((word) => ({ word, by })));
    const now = text.split('\n');
    const words = now.flatMap((each, line) => wordsIn(each).map((word) => ({ word, line })));
    const votes = now.map(() => new Map());
    let [from, to] = [0, 0];
    for (const { added, removed, count } of diffArrays(old, words, { comparator: (a, b) => a.word === b.word })) {
      for (let n = 0; n < count && !added && !removed; n++) {
        const [{ by }, { line, word }] = [old[from + n], words[to + n]];
        votes[line].set(by, (votes[line].get(by) ?? 0) + word.length);
      }
      if (!added) from += count;
      if (!removed) to += count;
    }
    const file = new TrackedFile();
    file.lines = now.map((each, line) => ({
      text: each,
      by: [...votes[line]].sort((a, b) => b[1] - a[1])[0]?.[0] ?? null,
    }));
    return file;
  }
}

/** Asks `why` about each file, and counts its non-trivial lines. `files` maps paths to tracked files. */
export async function score(ledger, files) {
  const counts = { written: 0, right: 0, other: 0, credited: 0 };
  const mistakes = [];
  const calls = new Map();
  for (const [path, { lines }] of files) {
    for (const { from, to, event } of (await ledger.why(path, { all: true })).result.items) {
      if (event && !calls.has(event)) calls.set(event, (await ledger.session(event)).result.items[0].data.callId);
      const said = calls.get(event) ?? null;
      for (const [at, { text, by }] of lines.slice(from - 1, to).entries()) {
        if (isTrivial(text)) continue;
        counts[by ? 'written' : 'other']++;
        if (by && said === by) counts.right++;
        if (!by && said) counts.credited++;
        if (said !== by) mistakes.push(`${path}:${from + at} is ${by}'s, not ${said}'s: ${text.trim()}`);
      }
    }
  }
  return { ...counts, mistakes };
}
