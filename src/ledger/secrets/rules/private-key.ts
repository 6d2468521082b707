// The body of a PEM or PGP private key. Tools put line numbers, diff signs, paths and quotes around its lines and cut
// off either end, so a body is read as a chain of base64 runs next to a BEGIN or END line, whatever lies between them.
import { isSampleToken } from './placeholders.ts';
import { collect, type Match, type Rule, type Span } from './rule.ts';

const BOUNDARY = /-{4,5} ?(BEGIN|END) ?[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)? ?-{4,5}/g;
/** Escapes are matched so that their letters do not join a run. */
const RUN = /\\(?:[nrt]|u[0-9a-fA-F]{4})|([A-Za-z0-9+/=]+)/g;
const LINE_END = /^["'`,;+ \t]{0,6}(?:$|[\r\n\\…]|\.{3}|\[|-{4})/;

const FULL_LINE_LENGTH = 40;
/** Room for the headers of an encrypted key, or for a path before each line. */
const MAX_GAP = 400;
/** More than the largest key takes. */
const MAX_LOOK_BACK = 32_768;

interface Run extends Span {
  text: string;
}

/** Capitals tell it from a long path, and other letters from a fingerprint. */
const isFullLine = (run: string): boolean =>
  run.length >= FULL_LINE_LENGTH && /^(?:[^A-Z]*[A-Z]){7}/.test(run) && /[^0-9A-F]/.test(run);

/** Where a body that starts at `from` is sure to have ended, so that megabytes after a stray BEGIN line are not read. */
function reachOf(text: string, from: number, limit: number): number {
  let bodyEnd = from;
  RUN.lastIndex = from;
  for (let match = RUN.exec(text); match && match.index < limit; match = RUN.exec(text)) {
    if (match.index > bodyEnd + MAX_GAP) return match.index;
    if (isFullLine(match[0])) bodyEnd = RUN.lastIndex;
  }
  return limit;
}

/** The runs of a stretch of text. In a diff, the sign of an added line is not base64. */
function runsIn(text: string, { start, end }: Span, added: boolean): Run[] {
  return collect(RUN, text.slice(start, end), ({ index, 1: run }) => {
    const own = added && run?.startsWith('+') ? run.slice(1) : run;
    if (!run || !own || /^[\d+]+$/.test(own)) return undefined;
    const stop = start + index + run.length;
    return { start: stop - own.length, end: stop, text: own };
  });
}

/** The runs that lie close together, starting from a boundary line. They are given in order of distance from it. */
function chainFrom(boundary: Span, runs: Run[]): Run[] {
  const chain: Run[] = [];
  for (const run of runs) {
    const previous = chain.at(-1) ?? boundary;
    if (Math.max(run.start - previous.end, previous.start - run.end) > MAX_GAP) break;
    chain.push(run);
  }
  return chain;
}

/** The short lines that end a body. With no END line to vouch for them, only one that cannot be a word counts. */
function lastLines(text: string, runs: Run[], last: Run, closedAt: number | undefined): Run[] {
  const lines = runs.filter(
    ({ start, end }) => start > last.end && end - last.end < MAX_GAP && LINE_END.test(text.slice(end, end + 12)),
  );
  if (closedAt !== undefined && closedAt - last.end <= MAX_GAP) return lines;
  const [next] = lines;
  if (!next || !/.[A-Z]/.test(next.text)) return [];
  return text.slice(last.end, next.start).split('\n').length <= 2 ? [next] : [];
}

interface Boundary extends Span {
  line: string;
  opens: boolean;
}

function bodyAt(text: string, boundary: Boundary, previous?: Boundary, next?: Boundary): Match | undefined {
  const { opens, start, end, line } = boundary;
  const stretch = opens
    ? { start: end, end: reachOf(text, end, next?.start ?? text.length) }
    : { start: Math.max(previous?.end ?? 0, start - MAX_LOOK_BACK), end: start };
  const runs = runsIn(text, stretch, text[start - 1] === '+');
  const full = runs.filter((run) => isFullLine(run.text));
  const chain = opens ? chainFrom(boundary, full) : chainFrom(boundary, full.reverse()).reverse();
  const [first, last] = [chain[0], chain.at(-1)];
  if (!first || !last) return undefined;

  const closing = opens ? next : boundary;
  const closedAt = closing?.opens === false ? closing.start : undefined;
  const lines = [...chain, ...lastLines(text, runs, last, closedAt)];
  const parts = lines.map((run) => run.text);
  const secret = parts.join('');
  if (isSampleToken(secret)) return undefined;
  return { start: first.start, end: (lines.at(-1) ?? last).end, secret, context: `${line}\n${secret}`, parts };
}

export const PRIVATE_KEY_RULE: Rule = {
  name: 'private-key',
  kind: 'key',
  keywords: 'PRIVATE KEY',
  find(text) {
    const boundaries = collect(BOUNDARY, text, ({ index, 0: line, 1: word }): Boundary => {
      return { start: index, end: index + line.length, line, opens: word === 'BEGIN' };
    });
    // A whole key is found from both ends, as the same secret.
    return boundaries.flatMap((each, at) => bodyAt(text, each, boundaries[at - 1], boundaries[at + 1]) ?? []);
  },
};
