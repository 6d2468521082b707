// Finds which of several keyword patterns a text holds, in one pass. A regular expression with many alternatives tries
// each of them at every position. This looks up the three characters there, and runs a pattern only where one of its
// alternatives could start.

const OPENING = 3;
const MASK = (1 << (5 * OPENING)) - 1;

/** Five bits of each character, which folds case. Other characters that it confuses only cost a failed match. */
const roll = (window: number, code: number): number => ((window << 5) | (code & 31)) & MASK;

const ALTERNATIVE = /(?:\\.|\[[^\]]*\]|\([^)]*\)|[^|])+/g;
/** A character, a class of plain characters, or a group of plain words, which no quantifier follows. */
const ATOM = /^(?:([\w :/-])|\\([./])|\[(\w+)\]|\(\?:([\w|]+)\))(?![?*{])/;

/** Every way in which a match of an alternative can start. */
function openingsOf(rest: string, start = ''): string[] {
  if (start.length >= OPENING) return [start.slice(0, OPENING)];
  const [atom, plain, escaped, characters, words] = ATOM.exec(rest) ?? [];
  if (!atom) throw new Error(`a keyword must start with ${OPENING} plain characters, and "${start}${rest}" does not`);
  const choices = words?.split('|') ?? [...(plain ?? escaped ?? characters ?? '')];
  return choices.flatMap((choice) => openingsOf(rest.slice(atom.length), start + choice));
}

export class Keywords {
  /** For each window of characters, a bit for each pattern that could start with it. */
  private readonly starts = new Uint8Array(MASK + 1);
  /** A piece of the text at hand, as the low byte of each character. Bytes are faster to read than a string. */
  private readonly piece = Buffer.alloc(1 << 14);
  private readonly patterns: RegExp[];

  /** At most eight patterns, read without regard to case. */
  constructor(sources: string[]) {
    this.patterns = sources.map((source) => new RegExp(source, 'iy'));
    for (const [at, source] of sources.entries()) {
      for (const opening of (source.match(ALTERNATIVE) ?? []).flatMap((each) => openingsOf(each))) {
        const window = [...opening].reduce((rolled, character) => roll(rolled, character.charCodeAt(0)), 0);
        this.starts[window] = (this.starts[window] as number) | (1 << at);
      }
    }
  }

  /** A bit for each pattern that the text holds. */
  foundIn(text: string): number {
    const { starts, piece } = this;
    let found = 0;
    for (let from = 0, window = 0; from < text.length; from += piece.length) {
      const length = piece.write(text.slice(from, from + piece.length), 'latin1');
      for (let at = 0; at < length; at++) {
        window = roll(window, piece[at] as number);
        if (starts[window] === 0) continue;
        const candidates = (starts[window] as number) & ~found;
        if (candidates !== 0) found |= this.matchingAt(text, Math.max(0, from + at + 1 - OPENING), candidates);
      }
    }
    return found;
  }

  private matchingAt(text: string, start: number, candidates: number): number {
    let found = 0;
    for (let at = 0; candidates >> at !== 0; at++) {
      const pattern = this.patterns[at] as RegExp;
      pattern.lastIndex = start;
      if (candidates & (1 << at) && pattern.test(text)) found |= 1 << at;
    }
    return found;
  }
}
