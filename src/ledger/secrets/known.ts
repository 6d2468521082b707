// Recognises a secret that was found before, wherever it stands, from its keyed fingerprint and its length alone.
//
// The value is never kept, so it cannot be searched for. Instead each stretch of text that could be a known secret is
// hashed: one that starts and ends at the edge of a word, has the length of one, and is distinctive.
import type { Json } from '../../protocol/event.ts';
import { parsePreview, type StoredFinding } from './findings.ts';
import { stringsOf } from './json-strings.ts';
import { readingsOf } from './readings.ts';
import { looksRandom } from './rules/randomness.ts';
import { collect } from './rules/rule.ts';
import type { GivenSecret } from './scan.ts';
import { isDistinctive } from './strength.ts';

const MIN_LENGTH = 8;
/** Longer secrets, such as private keys, have a shape that finds them anywhere. */
const MAX_LENGTH = 256;
const REMEMBERED_WORDS = 50_000;

const SPACE = 0;
const SYMBOL = 1;
const DIGIT = 2;
const SMALL = 4;
const CAPITAL = 8;
/** Of each byte. Quotes and backslashes part words as spaces do. */
const KINDS = Uint8Array.from({ length: 256 }, (_, code) => {
  const character = String.fromCharCode(code);
  if (/\d/.test(character)) return DIGIT;
  if (/[A-Za-z]/.test(character)) return code < 97 ? CAPITAL : SMALL;
  return code <= 32 || /["'`\\]/.test(character) ? SPACE : SYMBOL;
});

/** A value may be glued to a short flag, as in `-pVALUE`, or to a percent escape. */
const GLUE = /(?<![A-Za-z\d])-[A-Za-z]|%[\dA-Fa-f]{2}/g;

/** The escapes and colour codes that can change a value's own characters, or run into them. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code starts with ESC.
const DISGUISED = /\\(?:[u/]|x1[bB]|033|e\[)|\x1b/;

const isAlphanumeric = (text: string, at: number): boolean =>
  at >= 0 && at < text.length && (KINDS[text.charCodeAt(at)] ?? SYMBOL) >= DIGIT;

/**
 * The words that could hold a distinctive value: those with a letter and a digit, twelve letters in a row, or many
 * capitals. All recorded text goes through here, so it reads the low byte of each character, as `keywords.ts` does.
 */
function promisingWords(text: string, minLength: number): string[] {
  const bytes = Buffer.from(text, 'latin1');
  const words: string[] = [];
  for (let start = 0; start + minLength <= bytes.length; ) {
    // Most words are too short, and reading backwards from where one would have to reach skips them.
    let end = start + minLength - 1;
    while (end >= start && KINDS[bytes[end] as number] !== SPACE) end--;
    if (end >= start) {
      start = end + 1;
      continue;
    }
    let kinds = 0;
    let letters = 0;
    let mostLetters = 0;
    let capitals = 0;
    for (end = start; end < bytes.length; end++) {
      const kind = KINDS[bytes[end] as number] as number;
      if (kind === SPACE) break;
      kinds |= kind;
      letters = kind >= SMALL ? letters + 1 : 0;
      if (letters > mostLetters) mostLetters = letters;
      if (kind === CAPITAL) capitals++;
    }
    if (kinds >= SMALL && (kinds & DIGIT || mostLetters >= 12 || (capitals >= 3 && kinds & SMALL))) {
      words.push(text.slice(start, end));
      // The first letter may be that of an escape such as `\n`.
      if (text[start - 1] === '\\') words.push(text.slice(start + 1, end));
    }
    start = end + 1;
  }
  return words;
}

/** The offsets that are not inside a run of letters and digits. */
function edgesOf(word: string): number[] {
  const edges: number[] = [];
  for (let at = 0; at <= word.length; at++)
    if (!isAlphanumeric(word, at - 1) || !isAlphanumeric(word, at)) edges.push(at);
  return edges;
}

export class KnownSecrets {
  private readonly byId = new Map<string, StoredFinding>();
  private readonly weak = new Set<string>();
  private readonly lengths = new Set<number>();
  private minLength = MAX_LENGTH;
  /** Words that hold no known secret. Most words of a transcript come many times. */
  private readonly clean = new Set<string>();

  constructor(private readonly fingerprint: (secret: string) => string) {}

  get size(): number {
    return this.byId.size;
  }

  /** With the value at hand, a weak one is never looked for. */
  add(finding: StoredFinding, value?: string): void {
    if (value !== undefined && !isDistinctive(value)) this.weak.add(finding.id);
    if (this.weak.has(finding.id)) return;
    const { length } = parsePreview(finding.preview);
    if (this.byId.has(finding.id) || length < MIN_LENGTH || length > MAX_LENGTH) return;
    this.byId.set(finding.id, finding);
    this.lengths.add(length);
    this.minLength = Math.min(this.minLength, length);
    this.clean.clear();
  }

  /** The known secrets in any string of a value. */
  foundIn(value: Json): GivenSecret[] {
    if (this.byId.size === 0) return [];
    const found = new Map<string, GivenSecret>();
    for (const text of new Set(stringsOf(value).texts.filter(({ length }) => length >= this.minLength))) {
      const readings = DISGUISED.test(text) ? readingsOf(text) : [{ text }];
      for (const word of readings.flatMap((reading) => promisingWords(reading.text, this.minLength))) {
        if (this.clean.has(word)) continue;
        const secrets = this.inWord(word);
        for (const secret of secrets) found.set(secret.value, secret);
        if (this.clean.size >= REMEMBERED_WORDS) this.clean.clear();
        if (secrets.length === 0 && word.length <= MAX_LENGTH) this.clean.add(word);
      }
    }
    return [...found.values()];
  }

  private inWord(word: string): GivenSecret[] {
    const edges = edgesOf(word);
    const starts = [...edges, ...collect(GLUE, word, ({ index, 0: glue }) => index + glue.length)];
    const secrets: GivenSecret[] = [];
    for (const start of starts) {
      for (const length of this.lengths) {
        const end = start + length;
        if (end > word.length || (isAlphanumeric(word, end - 1) && isAlphanumeric(word, end))) continue;
        const secret = this.recognise(word.slice(start, end));
        if (secret) secrets.push(secret);
      }
    }
    return secrets;
  }

  private recognise(value: string): GivenSecret | undefined {
    // guard: weak-secret-not-followed
    const finding = isDistinctive(value) ? this.byId.get(this.fingerprint(value)) : undefined;
    if (!finding) return undefined;
    const { owner } = parsePreview(finding.preview);
    // Earlier versions took code, a URL after it, and the name after a test's `PASS:` for passwords.
    const mayBeText = owner === 'PASS' || /[()[\]{}]/.test(value);
    if (value.includes('://') || (mayBeText && !looksRandom(value, 12))) return undefined;
    return { rule: finding.rule, value, earlier: { preview: finding.preview, owner } };
  }
}
