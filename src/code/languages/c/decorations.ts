// Takes export and attribute macros out of declarations, which the grammars cannot parse with them. A macro is known by
// its capitals, or by standing where a declaration has no room for another word.
import { words } from '../natives.ts';
import { classAfter, type Head, headsOf, type Item, TAG } from './heads.ts';
import { type Aside, blank, blankOut, type Prepared } from './preprocessor.ts';

const PRIMITIVES = words('auto bool char decltype double float int long short signed typeof unsigned void __typeof__');
const KEYWORDS = words(`
  _Atomic _Noreturn _Thread_local alignas const consteval constexpr constinit explicit extern final friend inline
  mutable noexcept override register restrict static template thread_local throw try typedef typename virtual volatile`);
const OTHER_DECLARATIONS = words('concept namespace private protected public requires static_assert using');
/** A statement that a macro makes with no `;`, such as a loop, up to the space before what follows. */
const MACRO_STATEMENT =
  /^([ \t]+(?:[A-Z_]{3}[A-Z\d_]*|\w*(?:foreach|for_each)\w*) ?\((?:[^();{}]|\([^();{}]*\))*\))(?:[ \t](?=\{)|([ \t\r]*\n\s*)[ \t](?=[\w{]))/gm;
/** Valid code that the grammars reject, and text of the same length that they take. */
const REWRITES: [RegExp, (found: string) => string][] = [
  // A default argument cannot be `{}`.
  [/\{(?<== ?\{) *\}(?=\s*[,)])/g, (found) => '0'.padEnd(found.length)],
  // Qt's labels, and its word before the call of a signal.
  [/\b(?:slots|Q_SLOTS)(?<=\b(?:public|protected|private) +\w+)(?= *:)/g, blank],
  [/\b(?:signals|Q_SIGNALS)(?<=^[ \t]*\w+)(?= *:(?!:))/gm, (found) => 'public'.padEnd(found.length)],
  [/\b(?:emit|Q_EMIT)(?= +\w+(?:(?:->|\.)\w+)*\()/g, blank],
  // A type among a macro's arguments, as in `container_of(p, struct cart, link)`.
  [/\bstruct(?<=(?:[=(]|\breturn)\s*\w+\((?:[^();{}]|\([^();{}]*\)){1,120},\s*struct)(?= +\w+,)/g, blank],
  // A range of cases.
  [/\.\.\.(?<=\bcase [\w' ]+\.\.\.)/g, () => ' - '],
];
/** As in `(WINAPI *f)(`, `char *RESTRICT s,` and `char *s UNUSED)`, and the type that `va_arg` takes. */
const INSIDE_PARENTHESES = [
  /(?<=\()[A-Z_]{3,}(?=\s*\*\s*\w*\)\s*\()/g,
  /(?<=\* ?)[A-Z_]{3,}(?= +[a-z]\w*[,)])/g,
  /(?<=\w[ *]+[a-z]\w* )[A-Z_]*UNUSED\w*(?=[,)])/g,
  /(?<=\bva_arg ?\([^,()]{1,40}),[\w\s*]+(?=\))/g,
];

const isWord = ({ word }: Item): boolean => /^(::|[\w~$\u0080-\uffff])/.test(word) && !KEYWORDS.has(word);
const isPrimitive = ({ word }: Item): boolean => PRIMITIVES.has(word) || TAG.test(word);
const isMacro = (item: Item): boolean => /^(_*[A-Z][A-Z\d_]+|__\w+)$/.test(item.word) && !isPrimitive(item);
const aside = (start: number, end: number): Aside => ({ is: 'macro', start, end });
const whole = ({ start, end }: Item): Aside => aside(start, end);

/** Leaves only what a macro's parentheses hold, as of `API(int)`. */
const unwrapped = ({ start, end, parentheses = start }: Item): Aside[] => [
  aside(start, parentheses + 1),
  aside(end - 1, end),
];

function needsNoType({ word, parentheses }: Item, owner: string | undefined): boolean {
  return parentheses !== undefined && (word === owner || /~|\b(\w+)::\1$|\boperator\s+(?!new|delete)\w/.test(word));
}

/** The position of what is being declared. */
function nameIn(items: Item[], { owner, followsType }: Head): number {
  const isPlain = (item: Item, at: number): boolean =>
    isWord(item) && !isMacro(item) && !isPrimitive(item) && !TAG.test(items[at - 1]?.word ?? '');
  const hasType = (at: number): boolean => followsType || items.slice(0, at).some(isWord);
  const called = items.findIndex(
    (item, at) =>
      item.word === '(' || needsNoType(item, owner) || (item.parentheses && isPlain(item, at) && hasType(at)),
  );
  if (called >= 0) return called;
  const [plain, last] = [items.findLastIndex(isPlain), items.findLastIndex(isWord)];
  const isName = plain >= 0 && hasType(plain) && items.slice(plain, last).every(isWord);
  const isTyped = followsType || items.slice(0, plain).some((item) => isWord(item) && !isMacro(item));
  return isName && (isTyped || /^[a-z]/.test(items[plain]?.word ?? '')) ? plain : last;
}

/** Of the words before a name, all but its type. */
function besideType(items: Item[], hasOwnType: boolean, code: string): Aside[] {
  const candidates = items.filter(
    (item, at) => isWord(item) && !isPrimitive(item) && !TAG.test(items[at - 1]?.word ?? ''),
  );
  const holdsType = ({ parentheses, end }: Item): boolean =>
    parentheses !== undefined && /^\(\s*[A-Za-z_][\w\s*&:<>]*\)$/.test(code.slice(parentheses, end));
  const type =
    hasOwnType || items.some(isPrimitive)
      ? undefined
      : (candidates.findLast((item) => !isMacro(item) && !item.parentheses) ??
        candidates.findLast(
          (item) => isMacro(item) && /EXTERN|EXPORT|API|DECLARE|INLINE/.test(item.word) && holdsType(item),
        ) ??
        candidates.findLast(({ word }) => !/(CALL|API|ENTRY|DECL|decl|call)$/.test(word)) ??
        candidates[0]);
  return candidates.flatMap((item) => {
    if (item !== type) return whole(item);
    if (!item.parentheses) return [];
    // The macro may make a type of its argument, as `LIST(int)` does, so only a function's result is taken for that.
    return holdsType(item) && /EXTERN|EXPORT|API|DECLARE|INLINE|PUBLIC/.test(item.word)
      ? unwrapped(item)
      : aside(item.parentheses, item.end);
  });
}

function decorationsIn(head: Head, code: string): Aside[] {
  const { items: all, ending, owner, followsType } = head;
  const other = all.findIndex(({ word }) => OTHER_DECLARATIONS.has(word));
  if (other >= 0)
    return all.filter((item, at) => isMacro(item) && (at < other || (at > other + 1 && ending === '{'))).map(whole);
  const className = ending === '{' ? classAfter(all) : undefined;
  if (className !== undefined) {
    const colon = all.find(({ word }) => word === ':')?.start ?? code.length;
    return all.filter((item) => isMacro(item) && item !== className && item.start < colon).map(whole);
  }
  const isCall = (item: Item): boolean => item.parentheses !== undefined && !needsNoType(item, owner);
  const [last] = all.slice(-1);
  const isMacroOnly = all.every((item) => isMacro(item) || item.word === 'static') && !followsType && last;
  if (
    isMacroOnly &&
    (ending === '}' ||
      (isCall(last) && all.every((item) => isCall(item) || !isMacro(item))) ||
      (all.length === 1 && !last.parentheses))
  )
    return ending === '=' ? [] : all.map(whole);

  const stop = all.findIndex(({ word }) => /^(:|,|\[|->)$/.test(word));
  const items = stop < 0 ? all : all.slice(0, stop);
  const at = nameIn(items, head);
  const name = items[at];
  if (!name) return [];
  // In `int CALLBACK(read)(char *)`, the macro holds the name.
  const before = items[at - 1];
  if (name.word === '(' && before?.parentheses && !code.startsWith('(*', name.start))
    return isMacro(before)
      ? [...besideType(items.slice(0, at - 1), false, code), aside(before.start, before.parentheses)]
      : [];
  const trailing = all.slice(at + 1, all[stop]?.word === '[' ? stop + 2 : items.length);
  // `f OF((int))` is an old way to write `f(int)`.
  const wrapsParameters = (item: Item): boolean =>
    item === items[at + 1] &&
    !name.parentheses &&
    !/attr/i.test(item.word) &&
    code.startsWith('((', item.parentheses ?? item.end);
  return [
    ...besideType(items.slice(0, at), followsType || needsNoType(name, owner), code),
    ...trailing.filter(isMacro).flatMap((item) => (wrapsParameters(item) ? unwrapped(item) : whole(item))),
  ];
}

export function withoutDecorations({ code: written, asides }: Prepared): Prepared {
  const code = REWRITES.reduce((text, [pattern, rewrite]) => text.replace(pattern, rewrite), written);
  const found = [
    ...[...headsOf(code)].flatMap((head) => decorationsIn(head, code)),
    ...INSIDE_PARENTHESES.flatMap((pattern) =>
      [...code.matchAll(pattern)].map(({ 0: text, index }) => aside(index, index + text.length)),
    ),
  ];
  return { code: blankOut(code, found).replace(MACRO_STATEMENT, '$1$2;'), asides: [...asides, ...found] };
}
