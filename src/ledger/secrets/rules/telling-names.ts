// Reads the name around a keyword in running text, where most keywords are part of something else.
import { remember } from '../../../platform/collections.ts';
import { looksRandom } from './randomness.ts';
import { readAt } from './rule.ts';
import { type Claim, isInsideArn, looseClaimOf, nameStart } from './secret-names.ts';

const REMEMBERED_NAMES = 5000;
const REST_OF_NAME = /[\w\u00c0-\u04ff-]{0,80}/y;
const WORD_BEFORE = /(?<=([A-Za-z]{2,20}[ .]))/y;

export interface Name {
  start: number;
  end: number;
  text: string;
  claim: Claim;
  /** `key` alone is mostly a map's or a list's. */
  isBareKey: boolean;
}

/** A text has few names, and each many times. */
const claims = new Map<string, Claim | null>();

/** The name that a keyword is part of, if it could have a secret for its value. */
export function nameAt(text: string, keyword: RegExpExecArray): Name | undefined {
  const inside = keyword.index + Math.max(0, keyword[0].search(/[^ .-]/));
  const end = inside + (readAt(REST_OF_NAME, text, inside)?.[0].length ?? 0);
  const start = nameStart(text, inside);
  const before = text.slice(Math.max(0, start - 22), start);
  // A marker, a test's verdict or name, and a part of a path name no value.
  if (/\[redacted:$/.test(before) || /^\.[a-z]|^\/\w/.test(text.slice(end, end + 2))) return undefined;
  if (isInsideArn(text, start)) return undefined;
  const name = text.slice(start, end);
  // Base64 holds every short word somewhere.
  if (name.length >= 16 ? looksRandom(name, 9) : /[A-Za-z\d+/]{12}[+/]$/.test(before) && looksRandom(before))
    return undefined;
  if (/^(?:PASS$|[Tt]est[A-Z_])/.test(name) && text[end] !== '=') return undefined;
  if (/^[^ -~]|^contrase/i.test(keyword[0])) return { start, end, text: name, claim: 'password', isBareKey: false };

  const wordBefore = readAt(WORD_BEFORE, text, start)?.[1] ?? '';
  if (claims.size >= REMEMBERED_NAMES) claims.clear();
  const claim =
    remember(claims, wordBefore + name, () => looseClaimOf(wordBefore + name) ?? null) ??
    (/^-*key$/i.test(name) && !wordBefore ? 'hint' : undefined);
  // The attribute that tells the items of a list apart.
  if (name === 'key' && /<\w+ $/.test(before)) return undefined;
  const isInCode = /^key$/i.test(name) && name !== 'KEY' && (!wordBefore || /^ ?=/.test(text.slice(end, end + 2)));
  return claim && { start, end, text: name, claim, isBareKey: claim === 'hint' && isInCode && !/[?&]$/.test(before) };
}
