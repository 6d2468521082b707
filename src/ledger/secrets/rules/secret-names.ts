// Which names sound secret, and which values such a name makes a secret.
import { isHashOrUuid, isPlaceholder, isScrambled, isWordy, wordsOf } from './placeholders.ts';

/** Every secret-sounding name holds one of these. */
export const NAME_KEYWORDS = 'pass|pwd|secret|token|key|credential|auth';

/**
 * How much a name says. A `password` can be any word, a `token` is generated, and a `hint` such as `key` also names
 * things that are not secret.
 */
export type Claim = 'password' | 'token' | 'hint';

const NAME_KEYWORD = new RegExp(NAME_KEYWORDS, 'i');
/** Words after which a name still means the secret itself, unlike `file`, `hash` or `url`. */
const TRAILING =
  /^(?:value|val|str|string|b|base|hex|raw|plain|prod|production|dev|staging|live|test|old|new|v|confirm|confirmation)$/;
const PASSWORD = /(?:password|passwd|passphrase|secret|(?:api|secret|private|access|signing|encryption|master)key)$/;
const KEY_PURPOSE =
  /^(?:auth|license|client|service|role|account|app|admin|session|subscription|consumer|shared|hmac|jwt)$/;
const PUBLIC_PURPOSE =
  /^(?:public|pub|publishable|page|next|prev|continuation|pagination|cursor|sync|resume|cancel|cancellation|progress|idempotency|cache|primary|foreign|partition|sort|storage|object|s|site|gpg|csrf|xsrf)$/;

const LOCATION = /^(?:[a-z][a-z+]{1,15}:\/\/|arn:|~?\.{0,2}\/[a-z_.-]+(?:\/|$)|\/(?:Users|Volumes)\/|[A-Z]:\\|-{4})/;
/** What lies between two strings, or a pattern. */
const CODE =
  /^[\s,;:)\]}]|^[+.].*[+.(]$|\s$|^\(\?|\\[dsw][+*{]|\[\^?(?:a-z|A-Z|0-9)|^(?:process\.env|os\.environ|env\()/;

export function claimOf(name: string): Claim | undefined {
  if (!NAME_KEYWORD.test(name)) return undefined;
  const words = wordsOf(name);
  while (TRAILING.test(words.at(-1) ?? '')) words.pop();
  const [last = '', before = ''] = words.reverse();
  if (PASSWORD.test(last) || (last === 'key' && PASSWORD.test(before + last))) return 'password';
  if (PUBLIC_PURPOSE.test(before)) return undefined;
  if (last === 'pass' || last === 'pwd')
    return /^(?:db|mysql|smtp|mail|admin|user|root|redis|ftp)$/.test(before) ? 'password' : 'token';
  if (last === 'token') return before ? 'token' : 'hint';
  if (/^(?:(?:access|auth|api|refresh)token|credentials?|auth)$/.test(last)) return 'token';
  if (last !== 'key') return undefined;
  if (KEY_PURPOSE.test(before)) return 'token';
  return before && name === name.toUpperCase() ? 'hint' : undefined;
}

/** A passphrase is a few plain words. Anything else with a space in it is a label or a message. */
function isPassphrase(value: string): boolean {
  return (
    /^\S+(?: \S+){1,7}$/.test(value) &&
    !/^[A-Z][a-z]*\s\D*$|[.:?]$|[^ -~]|pass|secret|token|key|\b(?:the|is|to|of|a|be|for|not|or)\b/.test(value)
  );
}

export function isSecretValue(claim: Claim, value: string): boolean {
  const head = value.slice(0, 256);
  if (value.length < 6 || isPlaceholder(value) || LOCATION.test(head)) return false;
  if (CODE.test(head) && !isScrambled(head)) return false;
  if (/\s/.test(head)) return claim === 'password' && isPassphrase(head);
  if (claim === 'password') return true;
  if (claim === 'token' && /^[a-z]{12,}$/.test(head)) return true;
  if (value.length < 8 || isWordy(value)) return false;
  return claim === 'token' || (!isHashOrUuid(value) && (/\d/.test(head) ? /[A-Za-z]/.test(head) : value.length >= 20));
}
