// Text that stands where a secret would, and is none.
import { JUDGED_LENGTH, looksRandom, wordsOf } from './randomness.ts';

/** Words that describe a credential. A value made of nothing else is an illustration. */
const FILLER = new Set(
  `a access admin an and api app auth bad bar baz bearer change client correct credential credentials db default demo
  dev empty false foo foobar goes here hidden id in include incorrect invalid is it key masked me missing mock my name
  new nil no none not null number of old omit optional origin pass passwd password private pw pwd real removed
  required root same secret set some string test testing text the this todo token true undefined unknown unset user
  username valid value with wrong x`.split(/\s+/),
);

const STAND_IN = /example|placeholder|redacted|change_?-?me|x{6}|\*{3}|•{3}|\.{3}|…/i;
const STAND_IN_WORD = /(?:^|[^a-z0-9])(?:your|dummy|fake|sample|replace|insert|xxx+)(?![a-z0-9])|^your/i;
const TEMPLATE =
  /\$\{|\$\(|\{\{|#\{|\{%|<%|%\(\w+\)|\{[\w.]*\}|^<.*>$|<[a-z][a-z _-]*>|^\[.*\]$|^\{.*\}$|^%\w+%$|^%[sdvq]$/i;
const VARIABLE = /^\$(?:[A-Z_][A-Z\d_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|env:\w+|\d)$|^[A-Z]+(?:_[A-Z]+\d?)+$|^__\w+__$/;
const PASSWORD_HASH =
  /^(?:\$(?:2[abxy]|[156y]|argon2\w*|scrypt|apr1)\$|(?:pbkdf2|argon2|bcrypt|scrypt|md5|sha\d)\w*[$:]|sha\d{3}-)/;
const HASH_OR_UUID = /^(?:[\da-f]{7,128}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/i;
const WORDS = /^[^A-Za-z\d]{0,2}(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})(?:[ _./:-]{1,2}|(?<=[a-z])(?=[A-Z])|\d{0,2}$))+$/;

/** For what follows a vendor's prefix. It is strict, because a random token can hold any short word. */
export function isSampleToken(body: string): boolean {
  const head = body.slice(0, JUDGED_LENGTH);
  if (/EXAMPLE|[eE]xample|PLACEHOLDER|placeholder|REDACTED|redacted|x{8}|X{8}/.test(head)) return true;
  return new Set(head.replace(/[_./-]/g, '')).size <= 2 || (/[_-]/.test(head) && /^(?:[a-z_-]+|[A-Z_-]+)$/.test(head));
}

/** For a value that only its surroundings mark as secret. */
export function isPlaceholder(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  if ([STAND_IN, STAND_IN_WORD, TEMPLATE, VARIABLE, PASSWORD_HASH].some((pattern) => pattern.test(head))) return true;
  return (
    new Set(head).size <= 2 || (/^[A-Za-z _:-]+\d?$/.test(head) && wordsOf(head).every((word) => FILLER.has(word)))
  );
}

export function isHashOrUuid(value: string): boolean {
  return HASH_OR_UUID.test(value);
}

/** Whether it reads as an identifier or a phrase, as opposed to something generated. */
export function isWordy(value: string): boolean {
  // Random letters change case every other character.
  return value.length <= 80 && WORDS.test(value) && wordsOf(value).length * 3 <= value.length && !looksRandom(value);
}

/** Whether it mixes all kinds of characters as a password generator does, so that its brackets say nothing. */
export function isScrambled(value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  if (head.length < 10 || /\s/.test(head) || !/[a-z]/.test(head) || !/[A-Z]/.test(head)) return false;
  return (head.match(/[a-z]+|[A-Z]+|\d+|[^A-Za-z\d]+/g) ?? []).length * 2 > head.length;
}
