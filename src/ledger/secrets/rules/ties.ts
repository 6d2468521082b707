// Reads what stands between a telling name and a value after it, and says how closely that ties the two.
import { wordsOf } from './randomness.ts';
import { ATTRIBUTE } from './secret-names.ts';

const MAX_LINES_BETWEEN = 4;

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
/** How a value is tied to a name: by punctuation and linking words alone, by a link after other words, or by nothing. */
export type Tie = 'direct' | 'linked' | 'loose';

/** Undefined if the value is about something else. */
export function tieOf(gap: string): Tie | undefined {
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
      /^[^\n]*[:=>][\s>|*`"'+-]*\n|^["']?[,(]\s+["']$/.test(between) || /\n.*(?:value|default)/i.test(between);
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
