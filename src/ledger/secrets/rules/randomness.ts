// Tells generated text from words and identifiers, by which of two models describes it in fewer bits.
//
// Entropy alone cannot: `getPasswordFromKeychain` has as many different characters as a password of its length. But its
// letters follow each other as they do in English, and it changes case only between words.

/**
 * The bits, in hex, that a letter costs after the letter of its row. The columns are a to z, then the end of the word.
 * `scripts/letter-pairs.ts` prints it.
 */
const PAIR_BITS = Uint8Array.from(
  [
    '9444a85b5b7353c5b34266786a5', // a
    '37673a7d46727937d4463d9b6d4', // b
    '39683ab35b458a2894635aab7d4', // c
    '5886278939d69858a65769997d1', // d
    '5743666979a55386733586857c2', // e
    '497733bb2da4a73dd45648b95d3', // f
    '578a38654dc56559b45759dd891', // g
    '2d992dbd3b976839b4746ddd6a3', // h
    '5645555dad9452359543a5d7d66', // i
    '4ddd1ddd6dd88d4ddd2d3d68dd4', // j
    '677627883dd69596ad476d6d8d2', // k
    '3786278a3d93a937da5557ad4d3', // l
    '35b7299d3b965943dc585dd98d3', // m
    '494446384a778657a833669d8a3', // n
    '6655866c69644255d3554558995', // o
    '389738954d849934b35458ca7d4', // p
    'd8dddddd7dddd878d8dd0d8ddd4', // q
    '3866276c3d775647b544678b5d3', // r
    '5a5937b54d777855b84358896d2', // s
    '4b6828942cd67947d4455d8a5c2', // t
    '5456466d5dd44384d333a9d8dd7', // u
    '388d1a5d3dd98b49d8879daddd4', // v
    '38883d843d86d448d45a9d69ad3', // w
    '584837d84ddd6873dd72addd6d2', // x
    '867a568b5dd65453d856997dd91', // y
    '38dd17d83dd6dd47dddddd8d7d4', // z
    '45344565487545548434565899d', // the start of a word
  ].join(''),
  (digit) => Number.parseInt(digit, 16),
);
const EDGE = 26;

/** No value needs more of itself looked at, and the bound keeps every judgement quick. */
export const JUDGED_LENGTH = 256;

const HEX = /^(?:[\da-f-]+|[\dA-F-]+)$/;
/** As licence keys and app passwords are written. */
const EQUAL_GROUPS = /^(?:(?:[A-Za-z\d]{4}-){3,9}[A-Za-z\d]{4}|(?:[A-Za-z\d]{5,6}-){2,9}[A-Za-z\d]{5,6})$/;
const MAX_ABBREVIATION = 4;
/** Abbreviations run together, as in `sockaddr`, are more common than secrets of one case. */
const ONE_CASE_BITS = 5;

/** They give away an identifier that is otherwise all abbreviations, such as `S3SigV4Auth`. */
const COMMON_WORDS = new Set(
  `access aes api args async auth base buffer cache check client code config context create crypto data default error
  field file from func get handler hash header hmac http https info input item json jwt key keys list lookup name new
  next oauth object output param parse password path provider read repo request response result rsa secret server
  service session set sha sig sign size sql ssh ssl store string test tls token type url user utf uuid value with write
  xml`.split(/\s+/),
);
const COMMON_WORD_BITS = 10;

/** The words of an identifier in any case style, in lower case and without digits. */
export function wordsOf(identifier: string): string[] {
  return (identifier.match(/[A-Z]+(?![a-z])|[A-Z]?[a-z]+/g) ?? []).map((word) => word.toLowerCase());
}

const isSmall = (code: number): boolean => code >= 97 && code <= 122;
const isCapital = (code: number): boolean => code >= 65 && code <= 90;
const isDigit = (code: number): boolean => code >= 48 && code <= 57;

function bitsOfWord(text: string, start: number, end: number): number {
  let bits = 0;
  let previous = EDGE;
  for (let at = start; at <= end; at++) {
    const letter = at === end ? EDGE : (text.charCodeAt(at) & 31) - 1;
    bits += PAIR_BITS[previous * (EDGE + 1) + letter] as number;
    previous = letter;
  }
  return end - start <= MAX_ABBREVIATION ? Math.min(bits, 4 + 4.7 * (end - start)) : bits;
}

/** Where the word or the number at `start` ends: `parseHTTPDate2` has four. It is `start` for any other character. */
function endOfPiece(text: string, start: number): number {
  let end = start;
  while (isDigit(text.charCodeAt(end))) end++;
  if (end > start) return end;
  while (isCapital(text.charCodeAt(end))) end++;
  if (end - start > 1) return isSmall(text.charCodeAt(end)) ? end - 1 : end;
  while (isSmall(text.charCodeAt(end))) end++;
  return end;
}

function bitsAsIdentifier(text: string): number {
  let bits = 0;
  let isJoined = false;
  for (let start = 0; start < text.length; ) {
    const end = endOfPiece(text, start);
    if (end === start) bits += '_-./:'.includes(text.charAt(start)) ? 2 : 9;
    else if (isDigit(text.charCodeAt(start))) bits += 3 + 3.3 * (end - start);
    else bits += bitsOfWord(text, start, end);
    if (isJoined && end > start) bits += 2.5;
    isJoined = end > start;
    start = Math.max(end, start + 1);
  }
  return bits;
}

function bitsAsRandom(text: string): number {
  if (HEX.test(text)) return 4 * text.length;
  // An alphabet with symbols has both cases, so `snake_case` earns nothing by having only one.
  if (/[^A-Za-z\d]/.test(text)) return text.length * (/[^\w+/=-]/.test(text) ? 6.3 : 6);
  const sizeIf = (pattern: RegExp, size: number): number => (pattern.test(text) ? size : 0);
  const size = sizeIf(/[a-z]/, 26) + sizeIf(/[A-Z]/, 26) + sizeIf(/\d/, 10);
  return text.length * Math.log2(size) + (size <= 36 ? ONE_CASE_BITS : 0);
}

function oddsOf(text: string): number {
  const odds = bitsAsIdentifier(text) - bitsAsRandom(text);
  if (odds <= 0) return odds;
  return odds - COMMON_WORD_BITS * wordsOf(text).filter((word) => COMMON_WORDS.has(word)).length;
}

/** By how many bits `text` is likelier to be generated than written. It is negative for words and identifiers. */
export function randomness(text: string): number {
  const head = text.slice(0, JUDGED_LENGTH);
  // A number, a date and the words of another script are nothing that the table knows.
  if (!/[A-Za-z]/.test(head) || /[^!-~]/.test(head)) return 0;
  if (/^[A-Za-z\d]+$/.test(head)) return oddsOf(head);
  if (EQUAL_GROUPS.test(head)) return oddsOf(head.replaceAll('-', '')) - ONE_CASE_BITS;
  // A readable prefix does not make the rest readable.
  return Math.max(oddsOf(head), ...(head.match(/(?<![A-Za-z\d])[A-Za-z\d]{14,}/g) ?? []).map(oddsOf));
}

/** Short text is too often an abbreviation, and the more so without a digit. */
export function looksRandom(text: string, marginBits = 2): boolean {
  return (text.length >= 12 || (text.length >= 8 && /\d/.test(text))) && randomness(text) > marginBits;
}
