// Which names sound secret, and which values such a name makes a secret.
import { isHashOrUuid, isPlaceholder, isScrambled, isWordy } from './placeholders.ts';
import { JUDGED_LENGTH, looksRandom, wordsOf } from './randomness.ts';

/** Every secret-sounding name holds one of these. */
export const NAME_KEYWORDS = String.raw`pass|pwd|pswd|psk|secret|token|key|cred(?:ential|s)|auth|[_ .-]pw|[dtnb]pw|pw[ :="']|[_ .-]pat\b|pat[:=]|kennwort|contrase|senha|wachtwoord|securestring|pepper|_salt|bearer|парол|密码|密钥|パスワード|비밀번호`;

/**
 * How much a name says. A `password` can be any word. A `secret` can too, but may also be the name of one that is kept
 * elsewhere. A `token` is generated, and a `hint` such as `STRIPE_KEY` also names things that are not secret.
 */
export type Claim = 'password' | 'secret' | 'token' | 'hint';

export const MAX_NAME_LENGTH = 80;

const anyOf = (words: string): RegExp => new RegExp(`^(?:${words.trim().split(/\s+/).join('|')})$`);

const NAME_KEYWORD = new RegExp(`${NAME_KEYWORDS}|pw`, 'i');
/** Words after which a name still means the secret itself. */
const TRAILING = anyOf(`value val str string b base hex raw plain plaintext prod production dev staging live test old
  new v confirm confirmation`);
const PASSWORD = /(?:password|passwd|passphrase|passcode|passwort|kennwort|wachtwoord)$|^(?:pswd|senha|contrasena)$/;
const SECRET = /(?:secret|(?:api|secret|private|priv|access|signing|encryption|master|preshared)key)$|^psk$/;
const SHORT_PASSWORD = /^(?:pass|passe|pwd|pw)$/;
const PASSWORD_OWNER =
  /^(?:db|pg|mysql|postgres|smtp|mail|admin|user|root|redis|ftp|ssh|bind|store|key|require|sudo|become)$/;
const TOKEN = /^(?:[a-z]+token|(?:app|auth|license|account)key|credentials?|creds|(?:master)?auth|pepper|bearer)$/;
/** One salt for a whole application, as a setting has it. That of a single hash is no secret. */
const SALT_SETTING = /[A-Z]_SALT$/;
const KEY_PURPOSE = anyOf(`auth license licence client service role account app admin session subscription consumer
  shared hmac jwt aes crypto cipher deploy`);
/** Words before `token` or `key` that make it no secret. */
const PUBLIC_PURPOSE = anyOf(`public pub publishable page next prev continuation pagination cursor sync resume cancel
  cancellation progress idempotency cache foreign partition sort object s site gpg pgp csrf xsrf host row range map
  lookup routing dedup dedupe group unique index hash socket websocket issue project translation message lock change
  request update action starting
  next(?:page)?token pagetoken (?:continuation|cancellation|csrf|xsrf|sync)token`);
/** Words after `token` or `password` that name something about it, and not the thing itself. */
export const ATTRIBUTE =
  anyOf(`ids? identifier serial uuid guid hash hashed digest checksum sha md fingerprint thumbprint names? url uri
  endpoint path file filename dir type kind ref arn version length len size count limit prefix suffix hint label field
  format algorithm alg method mode policy expiry expires ttl user username host address nonce etag salt cursor commit`);
/** `showPassword` and `forgotPassword` name a button or its label. */
const ACTION = anyOf(`show hide forgot reset change enter invalid wrong incorrect missing is has use need needs require
  requires toggle update remember retype repeat`);

const VERSION = /^[\^~v]?\d{1,4}\.\d{1,4}\.\d{1,4}(?:[-+][\w.]+)?$/;
const LOCATION = /^(?:[a-z][a-z+]{1,15}:\/\/|arn:|~?\.{0,2}\/[a-z_.-]+(?:\/|$)|\/(?:Users|Volumes)\/|[A-Z]:\\|-{4})/;
/** What lies between two strings, or a pattern. */
const CODE =
  /^[\s,;:)\]}]|^[+.].*[+.(]$|\s$|^\(\?|^\/\^|^\\?["']?\$[a-z_]+\\?["']$|^[\w.]+\[-?\d*\]\.|\\[dsw][+*{]|\[\^?(?:a-z|A-Z|0-9)|^(?:process\.env|os\.environ|env\()/;
/** Words and numbers with something between them, as in `color.brand.500` and `oauth2-pkce`. */
const SLUG = /^(?:[A-Za-z]{1,24}\d{0,3}|\d{1,4})(?:[_.:/|-]{1,2}(?:[A-Za-z]{1,24}\d{0,3}|\d{1,8}[a-z]{0,2})){1,12}$/;
/** The key of a translation or a setting, the name of a field, or the word for one. */
const LABEL =
  /^[a-z]\w*(?:\.[a-z]\w*){2,}$|^[A-Za-z_.#-]*(?:[Pp]assword[_.-]?(?:[Ff]ield|[Ii]nput|[Ll]abel|[Hh]ash|[Ee]rror)|\.password)$|^(?:current-password|Passwort|Kennwort|Contraseña|Mot de passe|Wachtwoord|Пароль)$/;
/** What a route of Rails leads to. */
const CONTROLLER_ACTION = /^[a-z_/]{3,}#(?:[a-z]+_[a-z_]+|new|create|edit|update|show|index|destroy)$/;
const NAME_OF_SECRET = /[_./-](?:credentials?|creds|secrets|tls|certs?|config|auth|name|ref)$|\/.*\//;

export function nameStart(text: string, keywordAt: number): number {
  let start = keywordAt;
  while (keywordAt - start < MAX_NAME_LENGTH && /[\w-]/.test(text.charAt(start - 1))) start--;
  return start;
}

function claimOfWords([last = '', before = '']: string[], isUpperCase: boolean): Claim | undefined {
  if (PASSWORD.test(last)) return ACTION.test(before) ? 'token' : 'password';
  if (SECRET.test(last) || (last === 'key' && SECRET.test(before + last))) return 'secret';
  if (PUBLIC_PURPOSE.test(before) || PUBLIC_PURPOSE.test(last)) return undefined;
  if (SHORT_PASSWORD.test(last)) return PASSWORD_OWNER.test(before) ? 'password' : 'token';
  const [, owner] = /^([a-z]+)(?:pass|pwd|pw)$/.exec(last) ?? [];
  if (owner) return PASSWORD_OWNER.test(owner) ? 'token' : undefined;
  if (last === 'token') return before ? 'token' : 'hint';
  if (TOKEN.test(last)) return 'token';
  if (last !== 'key') return undefined;
  if (KEY_PURPOSE.test(before)) return 'token';
  return before && isUpperCase ? 'hint' : undefined;
}

/** What a name says of the value that is assigned to it. */
export function claimOf(name: string): Claim | undefined {
  if (!NAME_KEYWORD.test(name)) return undefined;
  if (SALT_SETTING.test(name)) return 'token';
  const words = wordsOf(name);
  if (words.at(-3) === 'public' && words.at(-2) === 'key') return undefined;
  while (TRAILING.test(words.at(-1) ?? '')) words.pop();
  return claimOfWords(words.reverse(), name === name.toUpperCase());
}

/**
 * What a name says of a random value near it. The telling word may stand anywhere, as in `client-key-data` and
 * `API_KEY_FOR_MAIL`, and may be a plural.
 */
export function looseClaimOf(name: string): Claim | undefined {
  if (SALT_SETTING.test(name)) return 'token';
  const words = wordsOf(name.replace(/securestring/i, 'Password')).map((word) =>
    word.replace(/(?<=password|secret|key)s$/, ''),
  );
  if (words.includes('public')) return undefined;
  const passed: string[] = [];
  for (words.reverse(); words.length > 0 && passed.length <= 3; passed.push(words.shift() as string)) {
    if (ATTRIBUTE.test(words[0] as string)) return undefined;
    // A personal access token, or else a pattern, which does not look random.
    const claim = words[0] === 'pat' ? 'token' : claimOfWords(words, true);
    if (!claim) continue;
    if (passed.every((word) => TRAILING.test(word))) return claim;
    return /^(?:auth|pass|pat|pw)$/.test(words[0] as string) ? undefined : claim === 'password' ? 'token' : 'hint';
  }
  return undefined;
}

/** A passphrase is a few plain words. Anything else with a space in it is a label or a message. */
function isPassphrase(value: string): boolean {
  return (
    /^\S+(?: \S+){1,7}$/.test(value) &&
    !/^[A-Z][a-z]*\s\D*$|[.:?]$|[^ -~]|%[sdvqr]|pass|secret|token|key|\b(?:the|is|to|of|a|be|for|not|or)\b/.test(value)
  );
}

/** An ARN holds words such as `secret` and `key`, and names what they stand for. */
export function isInsideArn(text: string, at: number): boolean {
  return /[:/]/.test(text.charAt(at - 1)) && /\barn:\S*$/.test(text.slice(Math.max(0, at - 120), at));
}

export function isLocation(value: string): boolean {
  return LOCATION.test(value);
}

/** `SECRET_KEY = 'aws_secret_key'` gives the name of a setting. */
function repeatsName(name: string, value: string): boolean {
  const [own, words] = [wordsOf(name).slice(-2), wordsOf(value)];
  return own.length === 2 && /^[A-Za-z_]\w*[A-Za-z]$/.test(value) && own.every((word) => words.includes(word));
}

export function isSecretValue(name: string, claim: Claim, value: string): boolean {
  const head = value.slice(0, JUDGED_LENGTH);
  if (value.length < 6 || isPlaceholder(value) || isLocation(head) || VERSION.test(head)) return false;
  if (CONTROLLER_ACTION.test(head)) return false;
  if (CODE.test(head) && !(isScrambled(head) && looksRandom(head))) return false;
  const isChosen = claim === 'password' || claim === 'secret';
  if (/\s/.test(head)) return isChosen && isPassphrase(head) && !LABEL.test(head);
  if (claim === 'hint') return !isHashOrUuid(value) && looksRandom(head) && !SLUG.test(head);
  if (looksRandom(head)) return true;
  if (repeatsName(name, head)) return false;
  if (isChosen) return !LABEL.test(head) && !(claim === 'secret' && NAME_OF_SECRET.test(head));
  return value.length >= 8 && !/[^ -~]/.test(head) && !isWordy(value) && !SLUG.test(head);
}
