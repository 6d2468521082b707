// Finds where each of many keyword patterns stands in a text, in one pass. A regular expression with many alternatives tries
// each of them at every position. This looks up the three characters there, and runs a pattern only where one of its
// alternatives could start.
import { append } from '../../platform/collections.ts';

const OPENING = 3;
const MASK = (1 << (5 * OPENING)) - 1;

/** Five bits of each character, which folds case. Other characters that it confuses only cost a failed match. */
const roll = (window: number, code: number): number => ((window << 5) | (code & 31)) & MASK;

const ALTERNATIVE = /(?:\\.|\[[^\]]*\]|\([^)]*\)|[^|])+/g;
/** A character, a class of plain characters, or a group of plain words, which no quantifier follows. */
const ATOM = /^(?:([^\\[\]().?*+{|^$])|\\([./(])|\[([\w :="'.?&]+-?)\]|\(\?:([\w|]+)\))(?![?*{])/;

/** Every way in which a match of an alternative can start. */
function openingsOf(rest: string, start = ''): string[] {
  if (start.length >= OPENING) return [start.slice(0, OPENING)];
  const [atom, plain, escaped, characters, words] = ATOM.exec(rest) ?? [];
  // A word of two ideographs is whole, and anything may follow it.
  if (rest === '' && /^[^ -~]{2}$/.test(start))
    return Array.from({ length: 32 }, (_, code) => start + String.fromCharCode(code));
  if (!atom) throw new Error(`a keyword must start with ${OPENING} plain characters, and "${start}${rest}" does not`);
  const choices = words?.split('|') ?? [...new Set([plain, plain?.toUpperCase(), escaped, characters].join(''))];
  return choices.flatMap((choice) => openingsOf(rest.slice(atom.length), start + choice));
}

export class Keywords {
  /** For each window of characters, whether any pattern could start with it. */
  private readonly starts = new Uint8Array(MASK + 1);
  private readonly candidates = new Map<number, [source: string, pattern: RegExp][]>();
  /** A piece of the text at hand, as the low byte of each character. Bytes are faster to read than a string. */
  private readonly piece = Buffer.alloc(1 << 14);

  /** The patterns are read without regard to case. */
  constructor(sources: string[]) {
    for (const source of new Set(sources)) {
      const pattern = new RegExp(source, 'iy');
      const windows = (source.match(ALTERNATIVE) ?? [])
        .flatMap((each) => openingsOf(each))
        .map((opening) => [...opening].reduce((rolled, character) => roll(rolled, character.charCodeAt(0)), 0));
      for (const window of new Set(windows)) {
        this.starts[window] = 1;
        append(this.candidates, window, [source, pattern]);
      }
    }
  }

  /** The patterns that the text holds, each with the offsets at which it matches. */
  foundIn(text: string): Map<string, number[]> {
    const { starts, piece } = this;
    const found = new Map<string, number[]>();
    let window = 0;
    for (let from = 0; from < text.length; from += piece.length) {
      const length = piece.write(text.slice(from, from + piece.length), 'latin1');
      for (let at = 0; at < length; at++) {
        window = roll(window, piece[at] as number);
        if (starts[window] !== 0) this.tryAt(text, from + at + 1 - OPENING, window, found);
      }
    }
    this.tryAt(text, text.length + 1 - OPENING, roll(window, 0), found);
    return found;
  }

  private tryAt(text: string, start: number, window: number, found: Map<string, number[]>): void {
    if (start < 0) return;
    for (const [source, pattern] of this.candidates.get(window) ?? []) {
      pattern.lastIndex = start;
      if (pattern.test(text)) append(found, source, start);
    }
  }
}
