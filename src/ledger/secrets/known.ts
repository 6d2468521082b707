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

const WORD = /[^\s"'`\\]{8}[^\s"'`\\]*/g;
/** What every distinctive value has. */
const PROMISING = /\d|[A-Za-z]{12}|[A-Z][a-z]?[A-Z][a-z]|[a-z][A-Z]{2}/;
/** A value may be glued to a short flag, as in `-pVALUE`, or to a percent escape. */
const GLUE = /(?<![A-Za-z\d])-[A-Za-z]|%[\dA-Fa-f]{2}/g;

function isAlphanumeric(text: string, at: number): boolean {
  const code = text.charCodeAt(at);
  return (code >= 48 && code <= 57) || ((code | 32) >= 97 && (code | 32) <= 122);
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
  private readonly lengths = new Set<number>();
  /** Words that hold no known secret. Most words of a transcript come many times. */
  private readonly clean = new Set<string>();

  constructor(private readonly fingerprint: (secret: string) => string) {}

  get size(): number {
    return this.byId.size;
  }

  add(finding: StoredFinding): void {
    const { length } = parsePreview(finding.preview);
    if (this.byId.has(finding.id) || length < MIN_LENGTH || length > MAX_LENGTH) return;
    this.byId.set(finding.id, finding);
    this.lengths.add(length);
    this.clean.clear();
  }

  /** The known secrets in any string of a value. */
  foundIn(value: Json): GivenSecret[] {
    if (this.byId.size === 0) return [];
    const found = new Map<string, GivenSecret>();
    for (const text of stringsOf(value).texts) {
      if (text.length < MIN_LENGTH) continue;
      for (const reading of readingsOf(text))
        collect(WORD, reading.text, ({ 0: word }) => {
          if (!PROMISING.test(word) || this.clean.has(word)) return;
          const secrets = this.inWord(word);
          for (const secret of secrets) found.set(secret.value, secret);
          if (this.clean.size >= REMEMBERED_WORDS) this.clean.clear();
          if (secrets.length === 0 && word.length <= MAX_LENGTH) this.clean.add(word);
        });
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
    const finding = PROMISING.test(value) ? this.byId.get(this.fingerprint(value)) : undefined;
    // guard: weak-secret-not-followed
    if (!finding || !isDistinctive(value)) return undefined;
    const { owner } = parsePreview(finding.preview);
    // Earlier versions took the name after a test's `PASS:` for a password.
    if (owner === 'PASS' && !looksRandom(value, 12)) return undefined;
    return { rule: finding.rule, value, earlier: { preview: finding.preview, owner } };
  }
}
