// Strings and arrays that may name a function, a method or a class. None is ever more than a possible use.
import { binary, memberExpr, NOTHING, orElse, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { absolute, classNamed, dotted, literalOf } from './names.ts';
import { ARRAY } from './types.ts';

const WORD = /^[\p{L}_][\p{L}\d_]*$/u;
const CALLABLE = /^(\\*[\p{L}_][\p{L}\d_\\]*)(?:::([\p{L}_][\p{L}\d_]*))?$/u;

/** Records a function that is handed on, to be called somewhere else. */
export function possibleCall(callee: Expr, at: SyntaxNode, walker: Walker): undefined {
  walker.use(orElse(binary('fitting', callee, UNKNOWN), UNKNOWN), at, { call: true });
}

/** A name in a string is a full one, whatever the file imports. Most such strings are data, unless `isCallback`. */
export function walkString(node: SyntaxNode, walker: Walker, isCallback = false): Expr {
  const text = literalOf(node, walker);
  if (text === undefined) return walker.visitChildren(node) ?? NOTHING;
  const [, name, method] = CALLABLE.exec(text) ?? [];
  if (!name || name.endsWith('\\')) return NOTHING;
  const named = absolute(dotted(name));
  if (method || !isCallback) walker.use(orElse(named, UNKNOWN), node, { space: Space.both });
  if (method || isCallback) possibleCall(method ? memberExpr(named, method) : named, node, walker);
  return NOTHING;
}

/** What the first item of `[$object, 'method']` stands for, if it can be an object or a class. */
function ownerOf(node: SyntaxNode, value: Expr, walker: Walker): Expr | undefined {
  const [text, literal] = [walker.text(node), literalOf(node, walker)];
  if (literal !== undefined) return /^\\*\p{Lu}[\p{L}\d_\\]*$/u.test(literal) ? absolute(dotted(literal)) : undefined;
  if (text === '__CLASS__') return classNamed('self', walker);
  const className = /^([^\s$:]+)::class$/.exec(text)?.[1];
  return className ? classNamed(className, walker) : value === NOTHING ? undefined : value;
}

const array: Visitor = (node, walker) => {
  const values = node.children.map(({ children: parts }) =>
    // A key names nothing.
    parts.map((part, at) => (at < parts.length - 1 && part.type === 'string' ? NOTHING : walker.visit(part))),
  );
  const [first, second] =
    node.children.length === 2
      ? node.children.map((each) => (each.children.length === 1 ? each.children[0] : undefined))
      : [];
  const method = literalOf(second, walker) ?? '';
  const owner = first && WORD.test(method) ? ownerOf(first, values[0]?.[0] ?? UNKNOWN, walker) : undefined;
  if (owner && second) possibleCall(memberExpr(owner, method), second, walker);
  return node.children.length > 0 ? ARRAY : NOTHING;
};

export const callableVisitors: Visitors = {
  string: walkString,
  encapsed_string: walkString,
  array_creation_expression: array,
};
