// Session and source ids stand in headers, which are never redacted and never erased.
import { Problem } from '../protocol/problem.ts';
import { redactMessage } from './secrets/redact-message.ts';

/** The session of the ledger's notes on itself. */
export const OWN_SESSION = 'candor:ledger';

const NAME_CHARACTERS = 256;

/** Why a name may not go into a header, if it may not. */
export function faultOfName(name: string): string | undefined {
  if (name === '') return 'is empty';
  if (name.length > NAME_CHARACTERS) return `is longer than ${NAME_CHARACTERS} characters`;
  if (/[\p{Cc}\p{Cs}]/u.test(name)) return 'holds a control character or half of a surrogate pair';
  if (name === OWN_SESSION) return "is the ledger's own";
  return redactMessage(name) === name ? undefined : 'looks like it holds a secret';
}

export function checkName(what: 'session' | 'source', name: string): void {
  const fault = faultOfName(name);
  if (!fault) return;
  throw new Problem('bad-usage', {
    cause: `The ${what} id ${fault}.`,
    remedy: 'Choose another. Ids are kept for good, even after erasure.',
  });
}
