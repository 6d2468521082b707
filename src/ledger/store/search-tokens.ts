// Splits text into the words that SQLite's full-text index holds for it, without building an index.
import { Database } from '../../platform/sqlite.ts';
import { SEARCH_TOKENIZER } from './search-index.ts';

/** SQLite cuts a word at 32,768 bytes, perhaps within a character. This many characters are always whole. */
const HASHED_CHARACTERS = 8000;
const CODE_POINTS = 0x110000;
const FIRST_SURROGATE = 0xd800;

// A character's role is one of these, or else the code point that it is folded to.
const UNKNOWN = 0;
const SEPARATOR = -1;
/** A combining accent: it neither starts a word nor ends one, and is left out. */
const DROPPED = -2;

function mix(hash: number, code: number): number {
  const product = Math.imul(hash ^ code, 0x9e3779b1);
  return product ^ (product >>> 15);
}

/** SQLite's Unicode tables are not Node's, so it is asked about each character when that is first met. */
export class WordHasher {
  private readonly roles = new Int32Array(CODE_POINTS);
  private readonly scratch = new Database(':memory:', { busyMs: 0 });

  constructor(private readonly seed: number) {
    this.scratch.exec(`CREATE VIRTUAL TABLE probe USING fts5 (words, content = '', ${SEARCH_TOKENIZER});
      CREATE VIRTUAL TABLE found USING fts5vocab (probe, instance)`);
  }

  /** Gives the hash of each word, in order. */
  eachWord(text: string, take: (hash: number) => void): void {
    const { roles, seed } = this;
    let hash = seed;
    let length = 0;
    for (let at = 0; at < text.length; at++) {
      let code = text.charCodeAt(at);
      if (code >= FIRST_SURROGATE) {
        code = text.codePointAt(at) as number;
        if (code > 0xffff) at++;
      }
      let role = roles[code] as number;
      if (role === UNKNOWN) role = roles[code] = this.roleOf(code);
      if (role > 0) {
        if (length++ < HASHED_CHARACTERS) hash = mix(hash, role);
      } else if (role === SEPARATOR && length > 0) {
        take(hash);
        hash = seed;
        length = 0;
      }
    }
    if (length > 0) take(hash);
  }

  /** For a word as the index holds it, which is folded already. */
  hashOf(word: string): number {
    let hash = this.seed;
    let length = 0;
    for (const character of word)
      if (length++ < HASHED_CHARACTERS) hash = mix(hash, character.codePointAt(0) as number);
    return hash;
  }

  close(): void {
    this.scratch.close();
  }

  private roleOf(code: number): number {
    const { scratch } = this;
    // The snapshot is rolled back, so the table holds one text at a time.
    const word = scratch.snapshot(() => {
      scratch.run('INSERT INTO probe (words) VALUES (?)', `a${String.fromCodePoint(code)}a`);
      return scratch.value<string>('SELECT term FROM found') as string;
    });
    if (word === 'a') return SEPARATOR;
    return word === 'aa' ? DROPPED : (word.codePointAt(1) as number);
  }
}
