// Values given to secret-sounding names: in code, configuration, environments, flags, queries and objects.
import { isScrambled, isWordy } from './placeholders.ts';
import { JUDGED_LENGTH, looksRandom, randomness } from './randomness.ts';
import { collect, collectAt, type Match, matchAt, type Rule, readAt } from './rule.ts';
import { claimOf, isInsideArn, isSecretValue, MAX_NAME_LENGTH, NAME_KEYWORDS, nameStart } from './secret-names.ts';

/** How much of a long word that is no secret is searched again for a name. All of it would take quadratic time. */
const MAX_REREAD = 256;

/** A default, as in `env.API_KEY || "…"`, and the second half of `{"name": "API_KEY", "value": "…"}`. */
const INDIRECT = String.raw` ?(?:\|\||\?\?)\s{0,40}(?=["'])|,\s{0,40}["']?value["']?: ?(?=["'])`;

/** From the keyword in a name to the start of its value, past a closing quote or a type annotation. */
const ASSIGNMENT = new RegExp(
  String.raw`((?:${NAME_KEYWORDS})[\w-]{0,24})["'\`\]]{0,2}` +
    String.raw`((?:: ?&?[a-z][\w[\]| ]{0,24}| string)? = {1,4}(?=[bru]?["'\`])|[ \t]{0,40}(?::=|=>|[:=])(?![=:])(?:\s{1,80}(?=["'])|[ \t]{0,40})|${INDIRECT})`,
  'iy',
);
const FLAG = /(--(?<![\w-]--)[a-z][a-z-]{2,40}) (["']?)([^\s"'`\\-][^\s"'`\\]{5,1024})\2/g;
const QUOTED = /[bru]?("""|'''|["'`])((?:(?!\1)[^\\\r\n]|\\.){1,65536})\1/y;
/** A string that the end of the output cut short. */
const CUT_OFF = /(["'])([\w+/=!@#%^&*-]{8,4096})(?=$|…|\.{3}\s)/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL parts the entries of an environment, and ESC starts a colour.
const UNQUOTED = /(?:[^\s"'`\\\x00-\x1f\ud800-\udfff]|\\(?![\\nrt"']|u00[01])){1,65536}/y;
const IN_QUERY = /[\w.~%+/=:@!*,$-]+/y;
/** The first value of a form's body, which no `?` announces. */
const FIRST_IN_FORM = /[\w.~%+/-]{1,256}&[a-z_]{4,30}=/y;
const EXPRESSION = /^[([{<*&!$@]|^(?:qr)?\/[\^[(]|^[\w.?!]+[([<]|^[A-Za-z_]\w*(?:[?!]?\.[A-Za-z_]\w*){1,6}$/;
const TYPE =
  /^(?:[A-Za-z]*(?:[Ss][Hh][Aa]|[Aa][Ee][Ss]|[Rr][Ss][Aa]|[HRE]S|[Ee]d|[Ii]nt|[Bb]ase|[Uu][Tt][Ff])\d{1,5}[A-Za-z]*)$/;
/** In YAML and INI files a password needs no quotes, and ends its line. */
const CHOSEN_PASSWORD = /^[A-Za-z]{4,}\d{1,8}[!@#$%*?]{0,2}$/;

/** Whether a word is no identifier: it is random, or has digits where `password2` and `Uint8Array` do not. */
function looksGenerated(word: string): boolean {
  const head = word.slice(0, JUDGED_LENGTH);
  if (EXPRESSION.test(head) || /^[a-z\d]+_[a-z_]+$|:\/\//.test(head)) return false;
  if (looksRandom(head)) return true;
  return /[A-Za-z]\d+[a-z]{2}|[A-Za-z]\d{3}|\d[A-Za-z]+\d/.test(head) && randomness(head) > -8 && !TYPE.test(head);
}

/** Without quotes, most values are code. They count where the syntax is not code's, or they look like no identifier. */
function literalIn(word: string, name: string, operator: string, isQuery: boolean): string | undefined {
  const value = word.split(/&&|;(?=$|[A-Za-z ]+=)/, 1)[0] ?? '';
  const bare = value.replace(/[,)\]}]{1,8}$/, '');
  const isSetting = operator === '=' && (isQuery || name.startsWith('--') || name === name.toUpperCase());
  if (isSetting) {
    const isCode = /^[([{<$]|^[A-Za-z_.]+[([]/.test(bare) || (isWordy(bare) && (bare !== value || bare.includes('.')));
    return isCode && !isScrambled(bare) ? undefined : bare;
  }
  if (bare !== value) return undefined;
  const isChosen = CHOSEN_PASSWORD.test(bare) && !TYPE.test(bare) && !/pass|pwd|secret|key/i.test(bare);
  return looksGenerated(bare) || (isChosen && claimOf(name) === 'password') ? bare : undefined;
}

function assignedAt(text: string, head: RegExpExecArray): Match | undefined {
  const { index, 0: whole, 1: nameEnd = '', 2: operator = '' } = head;
  const start = nameStart(text, index);
  const name = text.slice(start, index + nameEnd.length);
  const claim = claimOf(name);
  if (!claim || isInsideArn(text, start)) return undefined;

  const valueAt = index + whole.length;
  // `grep -n` puts a line's number after a file's name.
  if (operator === ':' && /^\d{1,6}:/.test(text.slice(valueAt, valueAt + 7))) return undefined;
  const quoted = readAt(QUOTED, text, valueAt) ?? readAt(CUT_OFF, text, valueAt);
  const isQuery = /[?&]/.test(text.charAt(start - 1)) || (operator === '=' && !!readAt(FIRST_IN_FORM, text, valueAt));
  const word = quoted ? undefined : readAt(isQuery ? IN_QUERY : UNQUOTED, text, valueAt)?.[0];
  if (word) ASSIGNMENT.lastIndex += Math.max(0, word.length - MAX_REREAD);
  const value = quoted ? quoted[2] : word && literalIn(word, name, operator, isQuery);
  if (!value || !isSecretValue(name, claim, value)) return undefined;
  // `PASS:` is a test's verdict, and the test's name follows it.
  // guard: test-verdict
  if (name === 'PASS' && operator.startsWith(':') && (/^test/i.test(value) || !looksRandom(value, 9))) return undefined;
  // In `flag ? "password" : "username"` the colon assigns nothing.
  if (/\? ["']$/.test(text.slice(Math.max(0, start - 3), start))) return undefined;

  // In `"auth=" + header + "…"` the quote ends a string, and what follows is code.
  if (quoted && /^\s*[+.,%]\s*[A-Za-z_$][\w.$]*\s*(?:[[(+,]|$)/.test(value) && !looksRandom(value, 9)) return undefined;

  const at = quoted ? valueAt + quoted[0].indexOf(`${quoted[1]}${value}`) + (quoted[1] ?? '').length : valueAt;
  ASSIGNMENT.lastIndex = at + value.length;
  return matchAt(at, value, { context: text.slice(start, at + value.length), owner: name });
}

/** Help texts and prose also put a word after a flag, so the value must not read as one. */
function flagValue({
  index,
  0: context,
  1: name = '',
  2: quote = '',
  3: value = '',
}: RegExpExecArray): Match | undefined {
  const claim = claimOf(name);
  if (!claim || !isSecretValue(name, claim, value) || (!quote && !looksGenerated(value))) return undefined;
  return matchAt(index + `${name} ${quote}`.length, value, { context, owner: name });
}

export const ASSIGNMENT_RULE: Rule = {
  name: 'named-secret',
  kind: 'name',
  keywords: NAME_KEYWORDS,
  find: (text, starts) => [
    ...collectAt(ASSIGNMENT, text, starts, (head) => assignedAt(text, head)),
    ...collect(FLAG, text, flagValue),
  ],
  findInProperty(name, whole) {
    const claim = claimOf(name.slice(-MAX_NAME_LENGTH));
    const value = claim && whole.trim();
    if (!claim || !value || !isSecretValue(name, claim, value)) return undefined;
    return matchAt(whole.indexOf(value), value, { context: `${name}=${value}`, owner: name });
  },
};
