// A prompt such as "2" or "fix those" means nothing without what the agent had just said. The words are English;
// in any language, a prompt still counts if it is short.
import { clip } from '../../platform/text.ts';

const SHORT_PROMPT = 40;
/** A longer prompt that has "it" or "those" in it usually says what they are. */
const BRIEF_PROMPT = 100;
/** A longer one that starts with "1." is a list of its own. */
const LONGEST_ANSWER = 600;
const PASSAGE_CHARACTERS = 400;

const ASSENT = "y|yes|yeah|yep|yup|ok|okay|sure|go|ahead|on|do|continue|proceed|lgtm|agreed?|sounds|good|let'?s";
const FILLER =
  'please|i|we|you|can|or|no|just|actually|instead|it|that|this|them|both|all|and|with|for|option|the|first|second|third|one|then|now|next|thanks|\\d+|[a-e]';
const ASSENT_WORD = new RegExp(`^(${ASSENT}|${FILLER})$`, 'i');
const OPENS_AS_ANSWER =
  /^\W*((yes|yeah|yep|ok|okay|sure|no|nope|agreed?|sounds good|go ahead|let'?s|option)\b|\d|[a-e][).:])/i;
const POINTS_BACK = /\b(it|that|this|these|those|them|both|all|rest|too|also|again|same|option|\d\d?)\b/i;
const LIST_ITEM = /^(?:#+ |[-*] |\| )?\**(?:option |#)?(\d\d?|[a-e])(?:[.):]|\*\*| [—–|-])/i;
const INLINE_ITEM = /(?:\boption \(?|(?<!\w)\()(\d|[a-e])\b(?:(?!\(\w\)|\. )[^\n]){0,300}/gi;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{N}']+/gu) ?? [];

/** Whether it only agrees or chooses, and so says nothing of the task. */
export const isAssent = (prompt: string): boolean =>
  prompt.length < SHORT_PROMPT && wordsOf(prompt).every((word) => ASSENT_WORD.test(word));

export const refersBack = (prompt: string): boolean =>
  prompt.length < SHORT_PROMPT ||
  (prompt.length < LONGEST_ANSWER && OPENS_AS_ANSWER.test(prompt)) ||
  (prompt.length < BRIEF_PROMPT && POINTS_BACK.test(prompt));

/** The items that the prompt names by number or letter. Of several lists, the last is the one on offer. */
function chosenItems(reply: string, prompt: string): string[] {
  const items = new Map<string, string>();
  for (const line of reply.split('\n')) {
    const label = LIST_ITEM.exec(line.trim())?.[1];
    if (label) items.set(label.toLowerCase(), line.trim());
  }
  // Options may also be named in running text.
  for (const [sentence, label = ''] of reply.matchAll(INLINE_ITEM))
    if (!items.has(label.toLowerCase())) items.set(label.toLowerCase(), sentence);
  // In a sentence, "a" is an article.
  const isLabel = (word: string): boolean => word !== 'a' || isAssent(prompt) || /\boption a\b|^a[).:]/i.test(prompt);
  const words = wordsOf(prompt.slice(0, BRIEF_PROMPT)).filter(isLabel);
  return [...new Set(words.flatMap((word) => items.get(word.toLowerCase()) ?? []))];
}

/** The part of a reply that a prompt answers: the chosen items, a plan's start, or else the end, where it asks. */
export function answeredPassage(reply: string, prompt: string): string {
  const whole = reply.trim();
  if (whole.length <= PASSAGE_CHARACTERS) return whole;
  const chosen = chosenItems(whole, prompt);
  const share = Math.floor(PASSAGE_CHARACTERS / chosen.length) - 1;
  if (chosen.length > 0) return chosen.map((item) => clip(item, share)).join('\n');
  const plan = /<proposed_plan>\s*(.*)/s.exec(whole)?.[1];
  if (plan) return clip(plan, PASSAGE_CHARACTERS);
  const end = whole.slice(1 - PASSAGE_CHARACTERS);
  return `…${end.replace(/^\S{0,40}\s+|^[\udc00-\udfff]/, '')}`;
}
