// An AWS secret key has no prefix. It is known by its name, or by following a key id as in a CSV file.
import { isHashOrUuid, isSampleToken } from './placeholders.ts';
import { collect, type Match, matchAt, matchEnding, type Rule } from './rule.ts';
import { AWS_ID_PREFIX } from './vendors.ts';

const NAME = 'secret[ _-]?access[ _-]?key|aws[ _.-]?secret(?:[ _-]?key)?';
const KEY = '(?<![A-Za-z0-9+/])([A-Za-z0-9+/]{40})(?![A-Za-z0-9+/=_-])';

const AFTER_NAME = new RegExp(`(?:${NAME})[^A-Za-z0-9]{1,40}?${KEY}`, 'gi');
const AFTER_ID = new RegExp(`(?:${AWS_ID_PREFIX})[A-Z0-9]{16}[^A-Za-z0-9][^]{0,60}?${KEY}`, 'g');
const WHOLE_NAME = new RegExp(`(?:${NAME})$`, 'i');
const WHOLE_KEY = new RegExp(`^${KEY}$`);

const isKey = (key: string): boolean => !isSampleToken(key) && !isHashOrUuid(key);
/** A path can have the same length and alphabet, but has few capitals. */
const isRandom = (key: string): boolean => key.replace(/[^A-Z]/g, '').length >= 6;

function findAfter(pattern: RegExp, text: string, accepts: (key: string) => boolean): Match[] {
  return collect(pattern, text, (match) => {
    const key = match[1] ?? '';
    return accepts(key) ? matchEnding(match, key) : undefined;
  });
}

export const AWS_SECRET_KEY_RULE: Rule = {
  name: 'aws-secret-key',
  kind: 'vendor',
  keywords: `secret|${AWS_ID_PREFIX}`,
  find: (text) => [
    ...findAfter(AFTER_NAME, text, isKey),
    ...findAfter(AFTER_ID, text, (key) => isKey(key) && isRandom(key)),
  ],
  findInProperty: (name, value) =>
    WHOLE_KEY.test(value) && WHOLE_NAME.test(name) && isKey(value)
      ? matchAt(0, value, { context: `${name}=${value}` })
      : undefined,
};
