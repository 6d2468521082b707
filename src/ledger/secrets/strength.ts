// Whether a secret's value could also be ordinary text. That decides how far it is followed, and how it is listed.
import { looksRandom, wordsOf } from './rules/randomness.ts';

const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/, /[^\w./:-]/];

/** Whether it stands nowhere by chance: it is random, or mixed as `Summer2024!` is. `postgres` and `admin123` do. */
export function isDistinctive(value: string): boolean {
  if (value.length < 8) return false;
  if (looksRandom(value, 0)) return true;
  if (!/\d/.test(value) || !/[A-Za-z]/.test(value)) return false;
  if (/^[A-Za-z\d]{16,}$/.test(value) && wordsOf(value).length <= 2) return true;
  const classes = CHARACTER_CLASSES.filter((pattern) => pattern.test(value)).length;
  // Without a symbol it may be an identifier, which has its digits after whole words.
  if (/^[\w./:-]+$/.test(value)) return classes === 3 && /\d[a-z]|^[A-Z][a-z]+\d{4,}$/.test(value);
  return classes >= 3;
}
