// Subtracts a file's facts from its text. Each use, declaration, read of a local and import explains one occurrence of
// its name on its line. Whatever is left over is a construct that the extractor does not know, a string or a comment.
// So in `pay(total=total)`, the local explains one `total` and the keyword is left over.
import { remember, unique } from '../../platform/collections.ts';
import { kindsIn, type TextSyntax } from '../languages/text-syntax.ts';
import { type Facts, nameOf } from './facts.ts';
import { term } from './terms.ts';

export interface Leftovers {
  /** What to file the content under, so that a search for a word finds its leftovers. */
  terms: string[];
  leftoverLines: Facts['leftoverLines'];
}

/** What words are made of, as in `rg -w`. */
export const WORD_CHARACTER = '[\\p{L}\\p{M}\\p{Nd}\\p{Pc}]';

export const IS_WORD_BYTE = Uint8Array.from({ length: 256 }, (_, byte) => Number(/\w/.test(String.fromCharCode(byte))));
export const LAST_DIGIT = 0x39;

const WORD = new RegExp(`${WORD_CHARACTER}+`, 'gu');
const ONE_CHARACTER = new RegExp(WORD_CHARACTER, 'uy');
const ONE_WORD = /^\w+$/;

export const wordsOf = (name: string): string[] => (ONE_WORD.test(name) ? [name] : (name.match(WORD) ?? []));

export const startsWithDigit = (word: string): boolean => word.charCodeAt(0) <= LAST_DIGIT;

const isQuote = (character: string | undefined): boolean => character === '"' || character === "'";

/** How many code units the word character at an offset takes, or 0 if there is none. */
function widthAt(text: string, at: number): number {
  const code = text.charCodeAt(at);
  if (code < 0x80) return IS_WORD_BYTE[code] as number;
  ONE_CHARACTER.lastIndex = at;
  return ONE_CHARACTER.test(text) ? ONE_CHARACTER.lastIndex - at : 0;
}

/** Visits every word but numbers. This runs over all the source, where a pattern would make an object for each match. */
function eachWord(text: string, visit: (start: number, end: number) => void): void {
  for (let at = 0; at < text.length; at++) {
    const start = at;
    for (let width = 1; width > 0 && at < text.length; at += width) width = widthAt(text, at);
    if (at > start && text.charCodeAt(start) > LAST_DIGIT) visit(start, at);
  }
}

/** What is known about one word of a file. A line is in a list once for each time that it applies. */
interface Tally {
  used: number[];
  declared: number[];
  written: number[];
  /** Where the word is a whole string. An extractor may guess that it is a use, but a guess explains nothing. */
  quoted: number[];
}

/** The words that some fact explains. */
function talliesOf({ uses, symbols, imports, boundNames = [] }: Facts): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  const newTally = (): Tally => ({ used: [], declared: [], written: [], quoted: [] });
  const explain = (name: string | undefined, line: number, how: 'used' | 'declared'): void => {
    const known = tallies.get(name ?? '');
    if (known) known[how].push(line);
    else for (const word of wordsOf(name ?? '')) remember(tallies, word, newTally)[how].push(line);
  };
  for (const { expr, line } of uses) if (expr.op !== 'module') explain(nameOf(expr), line, 'used');
  for (const { name, line } of boundNames) explain(name, line, 'used');
  for (const { name, line } of symbols) explain(name, line, 'declared');
  for (const { specifier, line } of imports) explain(specifier, line, 'declared');
  return tallies;
}

/** The lines that are more often in `written`, which is in order, than in `explained`. */
function subtract(written: number[], explained: number[]): number[] {
  // Facts are mostly in the order of the text already.
  if (explained.some((line, at) => line < (explained[at - 1] ?? 0))) explained.sort((a, b) => a - b);
  const left: number[] = [];
  let at = 0;
  for (const line of written) {
    while ((explained[at] ?? line) < line) at++;
    if (explained[at] === line) at++;
    else if (left.at(-1) !== line) left.push(line);
  }
  return left;
}

function linesLeft({ used, declared, written, quoted }: Tally): number[] {
  const left = subtract(written, declared.length > 0 ? declared.concat(used) : used);
  return quoted.length > 0 ? unique(left.concat(subtract(quoted, declared))) : left;
}

export function leftoversOf(facts: Facts, text: string, syntax: TextSyntax): Leftovers {
  const tallies = talliesOf(facts);
  const [inComments, left] = [new Set<string>(), new Set<string>()];
  const kindAt = kindsIn(text, syntax);
  let [line, lineEnd] = [1, text.indexOf('\n')];
  eachWord(text, (start, end) => {
    const word = text.slice(start, end);
    const kind = kindAt(start);
    const tally = kind === 'comment' ? undefined : tallies.get(word);
    if (!tally) {
      (kind === 'comment' ? inComments : left).add(word);
      return;
    }
    for (; lineEnd >= 0 && lineEnd < start; line++) lineEnd = text.indexOf('\n', lineEnd + 1);
    tally.written.push(line);
    if (kind === 'string' && isQuote(text[start - 1]) && text[end] === text[start - 1]) tally.quoted.push(line);
  });
  const remaining = [...tallies].map(([word, tally]): [string, number[]] => [word, linesLeft(tally)]);
  for (const [word, lines] of remaining) if (lines.length > 0) left.add(word);

  // Terms ignore case, so a word with nothing left over needs its empty list if another word shares its term.
  const termOf = (word: string): string => term('leftovers', word).toLowerCase();
  const filed = new Set([...left].map(termOf));
  return {
    terms: [...filed, ...[...inComments].map((word) => term('comments', word))],
    leftoverLines: remaining.filter(([word]) => filed.has(termOf(word))),
  };
}
