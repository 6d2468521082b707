// Functions, and the commands that call or name them.
import { lookupExpr, moduleExpr, orElse, UNKNOWN } from '../../facts/expressions.ts';
import { Flag, Space } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';
import { useVariable } from './variables.ts';

/** Commands whose arguments are code, those whose arguments are variables, and others that run none of theirs. */
const RUNS_TEXT = words('alias bash bind eval sh trap');
const SETS_VARIABLES = words('getopts mapfile read readarray');
const RUNS_NOTHING = words('builtin cd command echo printf');

const NAME = /(?<![\w$/{:.-])[A-Za-z_][\w:.-]*(?![\w/=:.-])/g;
const ONE_NAME = /^["']?[A-Za-z_][\w:.-]*["']?$/;

const unquoted = (node: SyntaxNode | undefined, walker: Walker): string => walker.text(node).replace(/["']|^\\/g, '');

/** Records each word as one that may name a function. */
function mention(node: SyntaxNode, call: boolean, walker: Walker): void {
  for (const { 0: name, index } of walker.text(node).matchAll(NAME))
    walker.use(orElse(lookupExpr(walker.levels, name), UNKNOWN), { start: node.start + index }, { call });
}

function addSource(specifier: string, at: number, { out }: Walker): void {
  if (!specifier) return;
  out.import(specifier, at);
  out.stars.push(moduleExpr(specifier));
}

function command(node: SyntaxNode, walker: Walker): undefined {
  const [id, args] = [child(node, 'name'), children(node, 'argument')];
  const name = unquoted(id, walker);
  if (name === 'source' || name === '.') {
    addSource(unquoted(args[0], walker), node.start, walker);
  } else if (id && /^[^\s$`/]+$/.test(name)) {
    walker.use(lookupExpr(walker.levels, name), id, { call: true });
  }
  for (const arg of RUNS_NOTHING.has(name) ? [] : args) {
    if (SETS_VARIABLES.has(name) && arg.type === 'word') useVariable(arg, walker);
    else if (RUNS_TEXT.has(name) || ONE_NAME.test(walker.text(arg))) mention(arg, true, walker);
  }
  // An assignment before a command holds for that command only, so it defines nothing.
  for (const part of node.children) {
    if (part.type === 'variable_assignment') walker.visitChildren(part);
    else walker.visit(part);
  }
}

export const commandVisitors: Visitors = {
  command,
  function_definition(node, walker) {
    const id = child(node, 'name');
    if (!id) return walker.visitChildren(node);
    const symbol = walker.define(id, node, 'function', Flag.packaged, { space: Space.value });
    // A function is global wherever it is defined.
    symbol.parent = undefined;
    return walker.within(symbol, {}, () => walker.visitChildren(node));
  },
};
