import { LIMITS } from './limits.ts';

/** What is wrong with an id that a caller or a source chose. One rule, so that a chat's session is fit for the ledger. */
export function faultOfId(id: string): string | undefined {
  if (id === '') return 'is empty';
  if (id.length > LIMITS.idCharacters) return `is longer than ${LIMITS.idCharacters} characters`;
  // Stored as UTF-8, different halves of surrogate pairs would become one id.
  return /[\p{Cc}\p{Cs}]/u.test(id) ? 'holds a control character or half of a surrogate pair' : undefined;
}
