// What the grammar was not shown: includes, macros, conditions, and the branches that could not be parsed.
import { listExpr, lookupExpr, orElse, UNKNOWN } from '../../facts/expressions.ts';
import { Flag, itemsOf, Space } from '../../facts/facts.ts';
import { type LooseCode, walkLooseCode } from '../common/loose-code.ts';
import type { Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { fileOf, inNamespace } from './file.ts';
import type { Aside } from './preprocessor.ts';

const INCLUDE = /^#\s*(?:include(?:_next)?|import)\s*(?:"([^"\n]+)"|(<[^>\n]+>))/;
const DEFINE = /^(#\s*define\s+)([\p{ID_Continue}$]+)(\([^)]*\))?/u;
const WITH_NAMES = /^#\s*(if|ifn?def|elif|elifn?def|undef|include)\b/;
const KEYWORDS = words(`
  __VA_ARGS__ __attribute__ __declspec break case char class const continue default defined do double else enum extern
  float for goto if inline int long new return short signed sizeof static struct switch typedef union unsigned void
  volatile while`);

/** Names from the offset `doubtfulFrom` on are never more than possible. */
function walkLoose({ start, end }: Omit<Aside, 'is'>, walker: Walker, doubtfulFrom: number = end): void {
  const { text } = walker.out.lines;
  // What a name means in a macro or a cut branch may depend on a class around it.
  const levels = fileOf(walker).isCpp ? listExpr([...(itemsOf(walker.levels) ?? []), UNKNOWN]) : walker.levels;
  const head: LooseCode['head'] = (word, usage, next) => {
    const before = text.slice(Math.max(start, word.start - 12), word.start);
    if (
      KEYWORDS.has(word.name) ||
      /##\s*$/.test(before) ||
      (next === '#' && text.startsWith('##', word.start + word.name.length))
    )
      return UNKNOWN;
    const isTag = /\b(struct|union|enum)\s+$/.test(before);
    const meaning = !isTag && walker.localNamed(word.name) ? walker.meaning(word.name) : lookupExpr(levels, word.name);
    const space = isTag ? Space.type : usage.call ? Space.value : Space.both;
    // `->` gives a member of what is pointed to, which a loose chain does not follow.
    const used = walker.use(word.start >= doubtfulFrom ? orElse(meaning, UNKNOWN) : meaning, word, { ...usage, space });
    return next === '->' ? UNKNOWN : used;
  };
  walkLooseCode({ start, end, head }, walker);
}

function defineMacro(
  { start, end }: Aside,
  [written, keyword = '', name = '', parameters = '']: RegExpExecArray,
  walker: Walker,
): void {
  const id = { name, start: start + keyword.length };
  const node = { type: 'macro', field: undefined, start, end, children: [] };
  const body = { start: start + written.length, end };
  const macro = inNamespace(walker, undefined, () =>
    walker.define(id, node, 'macro', Flag.packaged | Flag.included, parameters ? { body } : {}),
  );
  walker.within(macro, {}, () => {
    for (const [parameter] of parameters.matchAll(/\w+/g)) walker.local({ name: parameter, start }, UNKNOWN);
    walkLoose(body, walker);
  });
}

function walkDirective(aside: Aside, walker: Walker): void {
  const text = walker.out.lines.text.slice(aside.start, aside.end);
  const [included, defined, keyword] = [INCLUDE.exec(text), DEFINE.exec(text), WITH_NAMES.exec(text)];
  if (included) walker.out.import(included[1] ?? included[2] ?? '', aside.start);
  else if (defined) defineMacro(aside, defined, walker);
  else if (keyword) walkLoose({ start: aside.start + keyword[0].length, end: aside.end }, walker);
}

/** Walks what stands before an offset, so that it sees the scopes that it is written in. */
export function walkAsides(before: number, walker: Walker): void {
  const { asides } = fileOf(walker);
  for (let aside = asides.at(-1); aside && aside.start < before; aside = asides.at(-1)) {
    asides.pop();
    if (aside.is === 'directive') walkDirective(aside, walker);
    // A macro that declares something may do anything with its arguments.
    else walkLoose(aside, walker, aside.is === 'macro' ? aside.start + 1 : aside.start);
  }
}
