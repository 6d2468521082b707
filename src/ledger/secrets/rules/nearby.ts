// A random-looking value near a telling word, whatever stands between them: a setter's bracket, an XML tag, a table's
// bar, a default's `:-` or a few words of prose. No syntax is parsed, so the value's shape has to carry the finding.
import { remember } from '../../../platform/collections.ts';
import { isDistinctive } from '../strength.ts';
import { isHashOrUuid, isPlaceholder, isScrambled } from './placeholders.ts';
import { looksRandom, wordsOf } from './randomness.ts';
import { collect, collectAt, type Match, matchAt, type Rule, readAt } from './rule.ts';
import {
  ATTRIBUTE,
  type Claim,
  isInsideArn,
  isLocation,
  isSecretValue,
  looseClaimOf,
  NAME_KEYWORDS,
} from './secret-names.ts';

/** How far from its name a value may start. */
const REACH = 140;
const MAX_NAME_LENGTH = 80;
const REMEMBERED_NAMES = 5000;
const MAX_LINES_BETWEEN = 4;
/** The margin of randomness, in bits, for a value that nothing but nearness ties to the name. */
const LOOSE_MARGIN_BITS = 9;

const KEYWORD = new RegExp(NAME_KEYWORDS, 'iy');
const REST_OF_NAME = /[\w\u00c0-\u04ff-]{0,80}/y;
const WORD_BEFORE = /(?<=([A-Za-z]{2,20}[ .]))/y;
/** A marker has taken the name's value. An escape or a colour code is undone in another reading of the text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL parts the entries of an environment, and ESC starts a colour.
const BARRIER = /\[redacted:|\\(?![\r\n])|[\x00\x1b]/;

/** What generated values are made of. `=` only pads, and `&` may start a query's next parameter. */
const VALUE =
  /(?:(?<!\w)[&@])?[\w+/~!#$%^*?.-]{1,16384}(?:(?:&(?![\w-]{1,24}=)|@(?![\w-]{1,63}[.(:/]))[\w+/~!#$%^*?.-]{0,256}){0,16}(?:={1,2}(?![\w"']\w))?/g;
/** All up to a space or a quote, for a password that holds brackets and separators too. */
const WHOLE_WORD = /[^\s"'`\\<>|]{10,128}(?=$|[\s"'`<|])/y;
const QUOTED = /(?<=(["'`]))([^\s"'`\\]{8,256})\1/y;
const IN_SQL = /^( ')([^\s']{6,64})'/;
const IN_XML = /^(>)([^\s<]{6,64})<\//;
const ANNOUNCED =
  /^((?: is| was|:|["']?,|\()? ?["'`]|(?: is:?| was|:| \|) )(\w[\w!@#$%^&*-]{7,63})(?=["'`]|[.,]?(?:\s|$))/;
const NEXT_IN_LIST = /["'],\s{0,40}["']/y;

/** Words that only lead from a name to its value. */
const LINK =
  /^(?:is|was|are|be|to|as|now|still|set|the|a|new|here|it|s|value|val|v|default|defaults|or|else|unwrap|fallback|string|str|text|plain|force|secure|type|const|final|static|byte|bytes|b|u|r|l|from|literal|of|body|data|cdata|td|th|dd|dt|code|span|strong|pre|key|entry|content|by|with|using|use|equals|getenv|env|ist|es|est|sensitive|true|sh|bash|n)$/;
const ENDS_IN_LINK =
  /(?:\b(?:is|was|to|use|try|value|default|body|plaintext)|[:=→>|—–]|\s-)[\s"'`*(]{0,12}$|[\s(]["'`]$/i;
/** A line number, as file viewers and `grep -n` print it, with the file's name if there is one. */
const LINE_NUMBER = /\n(?:[\w./-]{1,100}[:-](?=\d+[:-]))? {0,8}\d{1,7}[→\t:|-]/g;
const OTHER_NAME = /(?<![\w@]|@')(["']?)([A-Za-z_][\w-]{0,40})["']? ?([:=])[\s"'[]{0,12}$/;
/** What stands before a value that names something, and opens nothing. */
const IDENTIFYING = /^(?:request|trace|span|session|job|run|task|pod|container|build|branch|revision|rev|signature|h)$/;
const PUBLIC_VALUE =
  /^(?:(?:toolu|srvtoolu|msg|req|resp|call|fc|rs|run|file|chatcmpl|cus|sub|price|prod|pi|ch|evt|acct|org|usr|user|proj|pk|sha\d+|i|vpc|sg|ami)[_-]|AAAA[BCE]|ssh-|0x[\da-fA-F]{1,40}$|age1|[Uu]\+?[\da-f]{8}$|\$[A-Za-z_]+$)|^[a-z\d-]+-[a-z\d]{8,10}-[a-z\d]{5}$/;
/** Words and then a digest, as caches and builds are named. */
const LABELLED_HASH = /^(?:[A-Za-z]{3,20}\d{0,2}[_.-]){2}[\w.-]*?(?<=[_.-])[\da-f]{7,}$/;
/** A class of characters, an alphabet, or the key that checks a signed note. */
const NOTATION = /a-z.?A-Z|A-Z.?a-z|a-fA-F|[aA]-[zZfF]0-9|abcdefghijklm|ABCDEFGHIJKLM|\+[\da-f]{8}\+A/;
const FILE_OR_CODE =
  /\.[a-z]{1,5}\d?$|^\.{0,2}\/\/?[a-z]{2}[a-z.-]*\/|^~\/|(?:^|\/)[a-z_.-]{3,}\/(?:.*\/)?[a-z_.-]{3,}(?:\/|$)|^\w{0,12}(?:\.\w{1,12}){2}|^[A-Za-z_$]+\.[A-Za-z_$]+$/;
/** What makes the value before a name its value: a pipe, a comment, the other attribute of a tag, or a sentence. */
const LEADS_BACK =
  /^(?:(?:\\n)?["']? *(?:\| *[a-z][^|;\n]*|>>? *\S*)|["'`]?[,;]? +(?:#|\/\/|--|<-) [\w ]{0,30}|["'] +(?:name|key|id|type)=["']|["'`*]{0,3} +(?:(?:as|is|for) (?:the|your|my|our|a|its|their) (?:[\w-]+ ){0,3}|as |\((?:[\w-]+ ){0,3}))$/;
const VALUE_BEFORE = /(?<=^|[\s"'`(])[\w+/~!@#$%^&*?.-]{8,}={0,2}/g;

/** How a value is tied to a name: by punctuation and linking words alone, by a link after other words, or by nothing. */
type Tie = 'direct' | 'linked' | 'loose';

interface Name {
  start: number;
  end: number;
  text: string;
  claim: Claim;
  /** `key` alone is mostly a map's or a list's. */
  isBareKey: boolean;
}

/** A text has few names, and each many times. */
const claims = new Map<string, Claim | null>();

function nameAt(text: string, keyword: RegExpExecArray): Name | undefined {
  const inside = keyword.index + Math.max(0, keyword[0].search(/[^ .-]/));
  const end = inside + (readAt(REST_OF_NAME, text, inside)?.[0].length ?? 0);
  KEYWORD.lastIndex = Math.max(KEYWORD.lastIndex - 1, end, keyword.index + 1);
  let start = inside;
  while (inside - start < MAX_NAME_LENGTH && /[\w-]/.test(text.charAt(start - 1))) start--;
  const before = text.slice(Math.max(0, start - 22), start);
  // A marker, a test's verdict or name, and a part of a path name no value.
  if (/\[redacted:$/.test(before) || /^\.[a-z]|^\/\w/.test(text.slice(end, end + 2))) return undefined;
  if (isInsideArn(text, start)) return undefined;
  const name = text.slice(start, end);
  // Base64 holds every short word somewhere.
  if (
    name.length >= 16
      ? looksRandom(name, LOOSE_MARGIN_BITS)
      : /[A-Za-z\d+/]{12}[+/]$/.test(before) && looksRandom(before)
  )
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

function tieOf(gap: string): Tie | undefined {
  // The parts of an address are the business of the rules for URLs.
  if (/(?::\/\/|\barn:)\S*$|https?:$/.test(gap)) return undefined;
  const between = gap.replace(LINE_NUMBER, '\n').replace(/\\\r?\n/g, ' ');
  const lines = between.split('\n');
  if (lines.length > MAX_LINES_BETWEEN + 1) return undefined;
  const words = wordsOf(between);
  if (words.slice(-2).some((word) => word !== 'type' && (ATTRIBUTE.test(word) || IDENTIFYING.test(word))))
    if (!/\b(?:for|of) (?:the )?(?:\w+ )?user(?: \S+)?(?::| is) *\W{0,3}$/.test(between)) return undefined;
  if (lines.length > 1) {
    const isAnnounced =
      /^[^\n]*[:=(>{][\s>|*`"'+-]*\n|^["'],\s+["']$/.test(between) || /\n.*(?:value|default)/i.test(between);
    const lastWords = wordsOf(lines.at(-1) as string);
    if (/^\W{0,3}\n\W{0,8}$/.test(between) && !isAnnounced) return 'loose';
    if (!isAnnounced || !lastWords.every((word) => LINK.test(word))) return undefined;
    if (lines.length > 2 && lastWords.length === 0 && wordsOf(lines.slice(1).join()).some((word) => !LINK.test(word)))
      return undefined;
  }
  if (words.length <= 6 && words.every((word) => LINK.test(word))) return 'direct';
  const [whole, quote, other = '', sign] = OTHER_NAME.exec(between) ?? [];
  const isAnothers = whole && (quote || sign === '=' || /[:=]/.test(between.slice(0, -whole.length)));
  if (isAnothers && !wordsOf(other).every((word) => LINK.test(word))) return undefined;
  // A sentence or a statement has ended.
  if (/[a-z)][.;!?] +[A-Za-z]/.test(between) && !/\b(?:[Ii]t(?:'s| is)|[Uu]se|[Tt]ry)\W*$/.test(between))
    return undefined;
  return ENDS_IN_LINK.test(between) ? 'linked' : 'loose';
}

/** Commits, digests and ids stand near any word. They count only where the name is sure and the tie is close. */
function admitsHash({ claim, text }: Name, tie: Tie, value: string): boolean {
  const isIdShaped = /^(?:.{40}|.{64})$|-/.test(value);
  if (value.length < 14 || tie === 'loose') return false;
  if (tie === 'linked') return claim === 'password' || (claim !== 'hint' && !isIdShaped);
  return claim !== 'hint' || (!isIdShaped && (text === text.toUpperCase() || /(?:key|token)(?:.?data)?$/i.test(text)));
}

function isValueFor(name: Name, tie: Tie, value: string): boolean {
  if (name.isBareKey && (tie !== 'direct' || isHashOrUuid(value) || (value.length < 24 && /[_-]/.test(value))))
    return false;
  // Small letters alone may be the name of a program.
  if (tie === 'loose' && /^[a-z]+$/.test(value) && !looksRandom(value, 2 * LOOSE_MARGIN_BITS)) return false;
  if (tie === 'loose' && (name.claim === 'hint' || /^[a-z]{2,}[_.-]/.test(value))) return false;
  if (isHashOrUuid(value) && !admitsHash(name, tie, value)) return false;
  if (tie === 'direct' && name.claim !== 'hint') return true;
  return value.length >= 12 && looksRandom(value, tie === 'loose' ? LOOSE_MARGIN_BITS : 4);
}

/** Whether it is shaped like a secret, whatever stands near it. */
export function isGenerated(value: string): boolean {
  if (!looksRandom(value)) return false;
  const head = value.slice(0, 256);
  if ([PUBLIC_VALUE, LABELLED_HASH, NOTATION, FILE_OR_CODE].some((pattern) => pattern.test(head))) return false;
  if (isLocation(head) || isPlaceholder(head)) return false;
  // Constants and options are full of abbreviations.
  return !/^(?:[A-Z\d]{1,12}(?:_[A-Z\d]{1,12})+|[a-z\d]{1,12}(?:_[a-z\d]{1,12})+)$/.test(head);
}

/** All of a quoted value. Any other is without the punctuation of a sentence, of Markdown's emphasis, or of a default's `:-`. */
function trimmed(text: string, start: number, found: string): [start: number, value: string] {
  const quoted = readAt(QUOTED, text, start)?.[2];
  if (quoted && (quoted === found || (quoted.length > found.length && !/[=/]/.test(quoted) && isScrambled(quoted))))
    return [start, quoted];
  const lead = text[start - 1] === ':' && found.startsWith('-') ? 1 : (/^(?:\*\*|\.+)/.exec(found)?.[0].length ?? 0);
  let end = found.length;
  while (end > lead && '.?'.includes(found.charAt(end - 1))) end--;
  return [start + lead, found.slice(lead, found.endsWith('**', end) ? end - 2 : end)];
}

function matchFor(text: string, name: Name, start: number, value: string, tie: Tie): Match {
  const context = text.slice(Math.min(name.start, start), Math.max(name.end, start + value.length));
  return matchAt(start, value, { context, owner: name.text, isDoubtful: tie === 'loose' || name.isBareKey });
}

/** A password with brackets or separators in it, which stands by itself right after its name. */
function scrambledAfter(text: string, name: Name, window: string): Match | undefined {
  const lead = /^(?:[ \t"'`:=,(|>]|\bis\b|\bvalue\b){0,16}[ \t"'`>]/.exec(window)?.[0];
  const start = name.end + (lead?.length ?? 0);
  const word = lead && name.claim !== 'hint' ? readAt(WHOLE_WORD, text, start)?.[0] : undefined;
  if (!word || !/[()[\]{}:;,=@].*[A-Za-z\d]/.test(word) || !/\d/.test(word) || BARRIER.test(word)) return undefined;
  if (/[A-Za-z_]{4}[.(:=[]|[()[\]{};,]{2}|^\w{1,2}[.([]/.test(word) || !isScrambled(word)) return undefined;
  return looksRandom(word, LOOSE_MARGIN_BITS) && !isPlaceholder(word)
    ? matchFor(text, name, start, word, 'direct')
    : undefined;
}

/** A password that a person chose has no shape, so it counts only in SQL's and XML's own place for one, or if it is mixed. */
function chosenAfter(text: string, name: Name, window: string): Match | undefined {
  if (name.claim !== 'password') return undefined;
  const placed =
    (name.text === 'PASSWORD' && IN_SQL.exec(window)) || (text[name.start - 1] === '<' && IN_XML.exec(window));
  const [, lead, value] = placed || ANNOUNCED.exec(window) || [];
  if (!lead || !value || !isSecretValue(name.text, 'password', value)) return undefined;
  if (!placed && (!isDistinctive(value) || (looksRandom(value, 0) && /^[\w-]+$/.test(value)))) return undefined;
  return matchFor(text, name, name.end + lead.length, value, 'direct');
}

function valuesAfter(text: string, name: Name): Match[] {
  const window = text.slice(name.end, name.end + REACH + 8).split(BARRIER, 1)[0] as string;
  const scrambled = scrambledAfter(text, name, window);
  if (scrambled) return [scrambled];
  VALUE.lastIndex = 0;
  for (let found = VALUE.exec(window); found; found = VALUE.exec(window)) {
    if (found[0].length < 8) continue;
    const at = name.end + found.index;
    const isCut = found.index + found[0].length >= window.length - 2;
    const [start, value] = trimmed(text, at, isCut ? wholeValueAt(text, at) : found[0]);
    // A call or an index makes it code.
    if (found.index > 0 && isGenerated(value) && !/[([]/.test(text.charAt(start + value.length))) {
      const tie = tieOf(text.slice(name.end, start));
      if (tie && isValueFor(name, tie, value)) return listFrom(text, name, matchFor(text, name, start, value, tie));
    }
    if (isCut) break;
  }
  const chosen = chosenAfter(text, name, window);
  return chosen ? [chosen] : [];
}

const WHOLE_VALUE = new RegExp(VALUE.source, 'y');
const wholeValueAt = (text: string, start: number): string => readAt(WHOLE_VALUE, text, start)?.[0] ?? '';

/** The first value, and the like ones that follow it in a list of strings. */
function listFrom(text: string, name: Name, first: Match): Match[] {
  const matches = [first];
  for (let last = first; readAt(NEXT_IN_LIST, text, last.end); matches.push(last)) {
    const start = NEXT_IN_LIST.lastIndex;
    const value = wholeValueAt(text, start);
    if (!isGenerated(value) || !isValueFor(name, 'linked', value)) break;
    last = matchAt(start, value, { context: `${name.text}=${value}`, owner: name.text });
  }
  return matches;
}

function valueBefore(text: string, name: Name): Match | undefined {
  const from = Math.max(0, name.start - REACH);
  const window = text.slice(from, name.start);
  const line = window.slice(window.lastIndexOf('\n') + 1);
  if (name.isBareKey || !/[|>#(]|\/\/|-- |<-|=["']$| (?:as|is|for) /.test(line)) return undefined;
  return collect(VALUE_BEFORE, line, ({ index, 0: found }) => {
    const between = line.slice(index + found.length);
    const isCut = index === 0 && line === window && from > 0;
    if (isCut || !LEADS_BACK.test(between) || !isGenerated(found)) return undefined;
    const isPiped = /^\S{0,3} *[|>]/.test(between);
    if (isPiped && !/(?:echo|printf|<<<)[^|;]{0,16}$/.test(line.slice(0, index))) return undefined;
    const tie = isPiped || / as /.test(between) ? 'direct' : 'linked';
    if (!isValueFor(name, tie, found) || (isHashOrUuid(found) && between.includes('('))) return undefined;
    return matchFor(text, name, name.start - line.length + index, found, tie);
  }).at(-1);
}

export const NEARBY_RULE: Rule = {
  name: 'named-secret',
  kind: 'name',
  keywords: NAME_KEYWORDS,
  find: (text, starts) =>
    collectAt(KEYWORD, text, starts, (keyword) => {
      const name = nameAt(text, keyword);
      if (!name) return undefined;
      const after = valuesAfter(text, name);
      // A value that holds a telling word names no other.
      KEYWORD.lastIndex = Math.max(KEYWORD.lastIndex, after.at(-1)?.end ?? 0);
      return after.length > 0 ? after : valueBefore(text, name);
    }).flat(),
};
