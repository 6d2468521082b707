// Variables. A file's first assignment to a name outside any function defines it.
import { lookupExpr, orElse, starredExpr, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { Flag, has, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';

/** A variable and a function may share a name, and a shell has no types to need this space. */
const VARIABLES = Space.type;

const isVariableName = (text: string): boolean => /^[A-Za-z_]\w*$/.test(text);

export function useVariable(id: SyntaxNode, walker: Walker): undefined {
  const name = walker.text(id);
  const local = walker.localNamed(name);
  if (!isVariableName(name) || (local && !has(local, Flag.definition))) return;
  walker.use(lookupExpr(walker.levels, name), id, { space: VARIABLES });
  if (local) useSourced(id, walker);
}

/** A variable that a file defines is also any of that name in the files that it sources. */
function useSourced(id: SyntaxNode, walker: Walker): void {
  if (walker.out.stars.length > 0) walker.use(orElse(starredExpr(walker.text(id)), UNKNOWN), id, { space: VARIABLES });
}

function assign(node: SyntaxNode, walker: Walker, declaration: SyntaxNode = node): undefined {
  const id = child(node, 'name');
  if (id?.type !== 'variable_name' || walker.out.parent || walker.localNamed(walker.text(id)))
    return walker.visitChildren(node);
  const symbol = walker.bind(walker.define(id, declaration, 'variable', Flag.packaged, { space: VARIABLES }));
  walker.out.exports.push({ name: symbol.name, expr: symbolExpr(symbol) });
  useSourced(id, walker);
  walker.out.inside(symbol, () => walker.visit(child(node, 'value')));
}

/** `local`, `declare`, `export`, `unset` and their like. */
function declare(node: SyntaxNode, walker: Walker): undefined {
  const options = node.children
    .map((each) => walker.text(each))
    .filter((text) => text.startsWith('-'))
    .join('');
  const isLocal = walker.out.parent && /^(local|declare|typeset)/.test(walker.text(node)) && !/[gp]/.test(options);
  for (const part of node.children) {
    const id = part.type === 'variable_name' ? part : child(part, 'name');
    if (/f/i.test(options) && /^(variable_name|word)$/.test(part.type)) {
      walker.use(lookupExpr(walker.levels, walker.text(part)), part);
    } else if (isLocal && id?.type === 'variable_name') {
      walker.visit(child(part, 'value'));
      walker.local(id, UNKNOWN);
    } else if (part.type === 'variable_assignment') {
      assign(part, walker, node);
    } else {
      walker.visit(part);
    }
  }
}

/** In arithmetic, a variable needs no `$`. */
function useBareWords(node: SyntaxNode, walker: Walker): void {
  if (node.type === 'word') useVariable(node, walker);
  else if (node.type.endsWith('_expression')) for (const each of node.children) useBareWords(each, walker);
}

const withArithmetic: Visitor = (node, walker) => {
  for (const part of node.children) useBareWords(part, walker);
  return walker.visitChildren(node);
};

export const variableVisitors: Visitors = {
  variable_name: useVariable,
  variable_assignment: (node, walker) => assign(node, walker),
  declaration_command: declare,
  unset_command: declare,
  c_style_for_statement: withArithmetic,
  subscript: withArithmetic,
};
