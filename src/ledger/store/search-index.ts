// The full-text index. It holds words and no text.
import type { Database } from '../../platform/sqlite.ts';
import type { Json, JsonObject, LedgerEvent } from '../../protocol/event.ts';
import { unescaped } from '../secrets/readings.ts';

/** As in the definition of the index. */
export const SEARCH_TOKENIZER = "tokenize = 'unicode61 remove_diacritics 2'";

// These scripts put no spaces between words. Each character becomes a word, and a query for several a phrase.
const UNSPACED =
  /[\u0e00-\u0eff\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f]|[\ud840-\ud8bf][\udc00-\udfff]/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: a colour code would otherwise join the word after it.
const COLOUR_OR_NUL = /\x1b\[[0-9;]*[A-Za-z]|\0/g;

/** Identifiers, hashes and unchanged lines, which would only bloat the index or match what an edit did not do. */
const UNSEARCHED = new Set([
  'callId',
  'sha256',
  'repository',
  'absolutePath',
  'type',
  'author',
  'change',
  'before',
  'added',
  'after',
]);

export function toWords(text: string): string {
  const plain = text.includes('\x1b') || text.includes('\0') ? text.replace(COLOUR_OR_NUL, ' ') : text;
  return plain.replace(UNSPACED, ' $& ');
}

export type Searched = Pick<LedgerEvent, 'kind' | 'origin'> & { text?: string | null; data?: Json };

/** The text of an event, and the strings in its data. */
export function searchedText({ kind, origin, text, data }: Searched): string {
  // A record of no known kind is kept as JSON, where the letter of an escape would join the word after it.
  const parts = [kind === 'other' && origin === 'source' ? unescaped(text ?? '') : (text ?? '')];
  const isEdit = data !== null && typeof data === 'object' && 'hunks' in data;
  const add = (value: Json | undefined, isOurs: boolean): void => {
    if (typeof value === 'string') parts.push(value);
    else if (value && typeof value === 'object')
      for (const key in value) if (!(isOurs && UNSEARCHED.has(key))) add((value as JsonObject)[key], isEdit);
  };
  add(data, true);
  return parts.join('\n');
}

/** `verify` holds stored indexes to this, so what it gives for an event can change only with a migration. */
export const indexedText = (event: Searched): string => toWords(searchedText(event));

export function indexWords(db: Database, position: number, event: Searched): void {
  db.run('INSERT INTO search (rowid, words) VALUES (?, ?)', position, indexedText(event));
}

export function unindexWords(db: Database, position: number): void {
  db.run('DELETE FROM search WHERE rowid = ?', position);
}

/** Queries are split into words as the stored definition says, so another one would find other events. */
export function hasOwnTokenizer(db: Database): boolean {
  const definition = db.value<string>("SELECT sql FROM sqlite_schema WHERE name = 'search'") ?? '';
  return definition.match(/tokenize[^,)\n]*/gi)?.join() === SEARCH_TOKENIZER;
}

/** A deletion only marks words as gone. This rewrites the index without them. */
export function purgeWords(db: Database): void {
  db.exec("INSERT INTO search (search) VALUES ('optimize')");
}

/** The words and quoted phrases of a query. Each is only ever text. */
export function termsOf(query: string): string[] {
  const terms = [...query.matchAll(/"([^"]*)"|[^\s"]+/g)].map(([whole, phrase]) => phrase ?? whole);
  return terms.filter((term) => /[\p{L}\p{N}]/u.test(term));
}

export function matchExpression(terms: string[]): string {
  // guard: search-operators
  return terms.map((term) => `"${toWords(term)}"`).join(' AND ');
}
