// `macro_rules!`, and the calls of macros, whose arguments the grammar leaves as tokens.
import {
  BUILTIN,
  listExpr,
  lookupExpr,
  NOTHING,
  orElse,
  packageExpr,
  symbolExpr,
  UNKNOWN,
} from '../../facts/expressions.ts';
import { type Expr, Flag, has } from '../../facts/facts.ts';
import { type Word, walkLooseCode } from '../common/loose-code.ts';
import type { Name, Usage, Visitors, Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { methodOf } from './calls.ts';
import { AS_TYPE, notedItem, path, pathHead, pathStep } from './paths.ts';

const KEYWORDS = words(`
  _ as async await break const continue dyn else enum false fn for if impl in let loop match mod move mut pub ref return
  static struct trait true type unsafe use where while`);
const DIVERGING = words('panic todo unimplemented unreachable');
/** Where tokens may declare variables: in closures, after `let` and `for`, and before an arm's arrow. */
const BINDING = /\|[^|\n]*\||\b(?:let|for)\b[^=;{]*|^.*=>/gm;
const DECLARING = /\b(?:fn|struct|enum|trait|mod|let|mut)\s+$/;
const CALLED: Usage = { call: true };
const ALL_MACROS = listExpr([packageExpr('')]);

/** Macros have names of their own, and are in scope from their definition on. */
export const macroKey = (name: string): string => `${name}!`;

/** By custom `cfg_name! { … }` holds plain items under a condition. An `extern` block parses as the same. */
export function openConditionalBlocks(text: string): string {
  return text.replace(
    /^([ \t]*)(cfg_(?!if!)\w+!)(?=\s*\{(?:\s|\/\/.*\n|#!?\[.*\]\r?\n)*(?:pub|use|mod|impl|fn|async|unsafe|const|static|struct|enum|trait|type|macro_rules|cfg_\w+)\b)/gm,
    (_, indent: string, name: string) => indent + 'extern'.padEnd(name.length),
  );
}

export function macroName(id: Name, walker: Walker): Expr {
  const name = walker.text(id);
  const [above, item] = [walker.localNamed(macroKey(name)), notedItem(name, walker)];
  const anywhere = lookupExpr(ALL_MACROS, name);
  // An import of that name may as well be a function's or a module's.
  const meaning = item && has(item, Flag.alias) ? orElse(symbolExpr(item), anywhere) : anywhere;
  return walker.use(above ? symbolExpr(above) : meaning, id, CALLED);
}

function walkTokens({ start, end }: SyntaxNode, walker: Walker): void {
  const { text } = walker.out.lines;
  const isMacro = ({ name, start }: Word): boolean =>
    /^!\s*[([{]/.test(text.slice(start + name.length, start + name.length + 4));
  const head = (word: Word, { call }: Usage, next: string): Expr => {
    if (KEYWORDS.has(word.name) || DECLARING.test(text.slice(Math.max(0, word.start - 10), word.start))) return UNKNOWN;
    if (isMacro(word)) return macroName(word, walker);
    if (next === '::') return pathHead(word, walker, call && /^[a-z]/.test(word.name) ? CALLED : AS_TYPE);
    if (next === ':') return walker.member(UNKNOWN, word);
    if (word.name === 'self') return walker.frame.self;
    return pathHead(word, walker, { call: call || (next === '{' && /^[A-Z][a-z]/.test(word.name)) });
  };
  const member = (chain: Expr, separator: string, word: Word, usage: Usage, next: string): Expr => {
    if (separator === '->') return head(word, usage, next);
    if (separator === '.') return usage.call ? methodOf(chain, word, walker) : walker.member(chain, word);
    if (isMacro(word)) return qualifiedMacro(chain, word, walker);
    const isQualifier = next === '::' && !(usage.call && /^[a-z]/.test(word.name));
    return pathStep(chain, word, walker, isQualifier ? AS_TYPE : { call: usage.call });
  };
  walker.block(() => {
    const tokens = text.slice(start, end);
    for (const name of tokens
      .match(BINDING)
      ?.join(' ')
      .match(/\b[a-z_]\w*/g) ?? [])
      if (walker.localNamed(name)) walker.local({ name, start }, UNKNOWN);
    walkLooseCode({ start, end, head, member }, walker);
    for (const { 1: name = '', index } of tokens.matchAll(/(?<!\{)\{([A-Z][A-Z\d_]+)[:}]/g))
      walker.name({ name, start: start + index });
  });
}

/** `#[macro_export]` puts a macro in the root of its crate, wherever it is written. */
function qualifiedMacro(qualifier: Expr, id: Name, walker: Walker): Expr {
  if (qualifier.op !== 'module' || qualifier.name !== 'crate') return pathStep(qualifier, id, walker, CALLED);
  return walker.use(lookupExpr(ALL_MACROS, walker.text(id)), id, CALLED);
}

export const macroVisitors: Visitors = {
  macro_definition(node, walker) {
    const id = child(node, 'name');
    if (!id) return undefined;
    const macro = walker.define(id, node, 'macro', Flag.packaged, { body: { start: id.end } });
    // `#[macro_use]` lets a macro out of its module.
    if (macro.parent?.kind === 'namespace' && macro.parent.name) macro.parent = undefined;
    walker.bind(macro, macroKey(macro.name));
    // The names in its body are looked up wherever it is called.
    walker.within(macro, { self: UNKNOWN }, () => {
      walker.frame.owner = undefined;
      walker.levels = NOTHING;
      for (const rule of node.children) if (rule !== id) walkTokens(child(rule, 'right') ?? rule, walker);
    });
    return undefined;
  },
  macro_invocation(node, walker) {
    const [macro, tokens] = [child(node, 'macro'), childOfType(node, 'token_tree')];
    const id = child(macro, 'name');
    if (id) qualifiedMacro(path(child(macro, 'path'), walker, AS_TYPE), id, walker);
    else if (macro) macroName(macro, walker);
    if (tokens) walkTokens(tokens, walker);
    const name = walker.text(macro);
    return DIVERGING.has(name) ? NOTHING : name === 'format' ? BUILTIN : UNKNOWN;
  },
  token_tree: (node, walker) => void walkTokens(node, walker),
};
