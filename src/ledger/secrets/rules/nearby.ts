// A random-looking value near a telling word, whatever stands between them: a setter's bracket, an XML tag, a table's
// bar, a default's `:-` or a few words of prose. No syntax is parsed, so the value's shape has to carry the finding.
import { isDistinctive } from '../strength.ts';
import { isGenerated } from './generated.ts';
import { isHashOrUuid, isPlaceholder, isScrambled } from './placeholders.ts';
import { looksRandom } from './randomness.ts';
import { collect, collectAt, type Match, matchAt, type Rule, readAt } from './rule.ts';
import { isSecretValue, NAME_KEYWORDS } from './secret-names.ts';
import { type Name, nameAt } from './telling-names.ts';
import { type Tie, tieOf } from './ties.ts';

/** How far from its name a value may start. */
const REACH = 140;
/** The margin of randomness, in bits, for a value that nothing but nearness ties to the name. */
const LOOSE_MARGIN_BITS = 9;

const KEYWORD = new RegExp(NAME_KEYWORDS, 'iy');
/** A marker has taken the name's value. An escape or a colour code is undone in another reading of the text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: NUL parts the entries of an environment, and ESC starts a colour.
const BARRIER = /\[redacted:|\\(?![\r\n])|[\x00\x1b]/;

/** What generated values are made of. `=` only pads, and `&` may start a query's next parameter. */
const VALUE =
  /(?<![\w+/~!#$%^*?.-])(?=[\w+/~!#$%^*?.&@-]{8})[&@]?[\w+/~!#$%^*?.-]{1,16384}(?:(?:&(?![\w-]{1,24}=)|@(?![\w-]{1,63}[.(:/]))[\w+/~!#$%^*?.-]{0,256}){0,16}(?:={1,2}(?![\w"']\w))?/g;
/** All up to a space or a quote, for a password that holds brackets and separators too. */
const WHOLE_WORD = /[^\s"'`\\<>|]{10,128}(?=$|[\s"'`<|])/y;
const WHOLE_VALUE = new RegExp(VALUE.source, 'y');
const QUOTED = /(?<=(["'`]))([^\s"'`\\]{8,256})\1/y;
const IN_SQL = /^( ')([^\s']{6,64})'/;
const IN_XML = /^(>)([^\s<]{6,64})<\//;
const ANNOUNCED =
  /^((?: is| was|:|["']?,|\()? ?["'`]|(?: is:?| was|:| \|) )(\w[\w!@#$%^&*-]{7,63})(?=["'`]|[.,]?(?:\s|$))/;
const NEXT_IN_LIST = /["'],\s{0,40}["']/y;

/** What makes the value before a name its value: a pipe, a comment, the other attribute of a tag, or a sentence. */
const LEADS_BACK =
  /^(?:(?:\\n)?["']? *(?:\| *[a-z][^|;\n]*|>>? *\S*)|["'`]?[,;]? +(?:#|\/\/|--|<-) [\w ]{0,30}|["'] +(?:name|key|id|type)=["']|["'`*]{0,3} +(?:(?:as|is|for) (?:the|your|my|our|a|its|their) (?:[\w-]+ ){0,3}|as |\((?:[\w-]+ ){0,3}))$/;
const VALUE_BEFORE = /(?<=^|[\s→"'`(])[\w+/~!@#$%^&*?.-]{8,}={0,2}/g;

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
  // These are verbs and topics too.
  if (tie === 'loose' && /^(?:pass|auth|pat)$/i.test(name.text)) return false;
  // The constants of a library share a prefix.
  if (name.text.startsWith(value.slice(0, 3)) && /^[A-Za-z]{3}[A-Z_]/.test(value)) return false;
  // Small letters alone may be the name of a program.
  if (tie === 'loose' && /^[a-z]+$/.test(value) && !looksRandom(value, 2 * LOOSE_MARGIN_BITS)) return false;
  if (tie === 'loose' && (name.claim === 'hint' || /^[a-z]{2,}[_.-]/.test(value))) return false;
  if (isHashOrUuid(value) && !admitsHash(name, tie, value)) return false;
  if (tie === 'direct' && name.claim !== 'hint') return true;
  return value.length >= 12 && looksRandom(value, tie === 'loose' ? LOOSE_MARGIN_BITS : 4);
}

/** All of a quoted value. Any other loses the punctuation of a sentence, of Markdown, or of a default's `:-`. */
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
  if (/[A-Za-z_]{4}[.(:=[]|[()[\]{};,]{2}|^\w{1,2}(?:\.\w|[([]\w*[)\],.])/.test(word) || !isScrambled(word))
    return undefined;
  return looksRandom(word, LOOSE_MARGIN_BITS) && !isPlaceholder(word)
    ? matchFor(text, name, start, word, 'direct')
    : undefined;
}

/** A password that a person chose counts in the place that SQL or XML has for one, and elsewhere if it is mixed. */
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
    // What touches the name is more of the same word.
    if (found.index === 0) continue;
    const at = name.end + found.index;
    const isCut = found.index + found[0].length >= window.length - 2;
    const [start, value] = trimmed(text, at, isCut ? wholeValueAt(text, at) : found[0]);
    // A call or an index makes it code.
    if (isGenerated(value) && !/[([]/.test(text.charAt(start + value.length))) {
      const tie = tieOf(text.slice(name.end, start));
      if (tie && isValueFor(name, tie, value)) return listFrom(text, name, matchFor(text, name, start, value, tie));
    }
    if (isCut) break;
  }
  const chosen = chosenAfter(text, name, window);
  return chosen ? [chosen] : [];
}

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
      KEYWORD.lastIndex = Math.max(KEYWORD.lastIndex, after.at(-1)?.end ?? name.end);
      return after.length > 0 ? after : valueBefore(text, name);
    }).flat(),
};
