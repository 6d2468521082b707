// What a rule is. Rules see one text at a time, with escapes and colour codes already undone.

export interface Span {
  start: number;
  end: number;
}

/** The span is what gets replaced. */
export interface Match extends Span {
  secret: string;
  /** All that the rule matched, such as the name with its value, for the `ignore` patterns. */
  context: string;
  /** The vendor's public prefix. */
  prefix?: string;
  /** The variable or host that the secret belongs to. */
  owner?: string;
  /** Other text that would give the secret away, wherever it stands. */
  parts?: string[];
  /** Little but its own shape says that it is a secret. */
  isDoubtful?: boolean;
}

/** From the most specific. Of two rules that claim the same text, the earlier kind names the finding. */
export const RULE_KINDS = ['key', 'vendor', 'user', 'place', 'protocol', 'name', 'known'] as const;

export interface Rule {
  name: string;
  kind: (typeof RULE_KINDS)[number];
  /**
   * A pattern, read without regard to case, that is in all text the rule can match. Each alternative starts with three
   * plain characters. Without it, all text is tried.
   */
  keywords?: string;
  /** `starts` are the offsets of its keywords in the text, in order. */
  find(text: string, starts: number[]): Match[];
  /** Judges a string by the name of the property that holds it. */
  findInProperty?(name: string, value: string): Match | undefined;
}

/** What `read` makes of each match of a global pattern. Unlike `matchAll`, it does not copy the pattern for each text. */
export function collect<T>(pattern: RegExp, text: string, read: (match: RegExpExecArray) => T | undefined): T[] {
  const results: T[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    if (match[0] === '') pattern.lastIndex++;
    const result = read(match);
    if (result !== undefined) results.push(result);
  }
  return results;
}

/**
 * Like `collect`, for a sticky pattern that starts with a keyword, which spares it a pass over the text. `read` may
 * raise the pattern's `lastIndex` to skip what it has read.
 */
export function collectAt<T>(
  pattern: RegExp,
  text: string,
  starts: number[],
  read: (match: RegExpExecArray) => T | undefined,
): T[] {
  const results: T[] = [];
  let done = 0;
  for (const start of starts) {
    const match = start < done ? null : readAt(pattern, text, start);
    if (!match) continue;
    const result = read(match);
    if (result !== undefined) results.push(result);
    done = pattern.lastIndex;
  }
  return results;
}

/** The match of a sticky pattern at `at`. */
export function readAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

export function matchAt(start: number, secret: string, details: Partial<Match> = {}): Match {
  return { start, end: start + secret.length, secret, context: secret, ...details };
}

/** For a pattern that ends in its secret. */
export function matchEnding(match: RegExpExecArray, secret: string, details: Partial<Match> = {}): Match {
  return matchAt(match.index + match[0].length - secret.length, secret, { context: match[0], ...details });
}
