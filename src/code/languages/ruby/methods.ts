// Methods and their aliases. A setter `name=` is a property called `name`, because that is how its uses spell it.
import { binary, callExpr, eitherOf, memberExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, fullName, has, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Name, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { singletonOf } from './classes.ts';
import { classOf, type Definee, defineeOf, memberFlags, selfIn, unknownDefinee, withDefinee } from './context.ts';
import { CORE_CONSTANTS } from './standard-names.ts';
import { declareParameters } from './variables.ts';

const isSetter = (name: string): boolean => /\w=$/.test(name);

/** The method that a name such as `save` or `title=` means on a receiver. */
export function methodExpr(receiver: Expr, name: string): Expr {
  return isSetter(name)
    ? memberExpr(receiver, name.slice(0, -1))
    : binary('fitting', memberExpr(receiver, name), UNKNOWN);
}

/** The name that a symbol or a plain string spells. */
export function literalName(node: SyntaxNode | undefined, walker: Walker): { name: string; start: number } | undefined {
  if (node?.type === 'simple_symbol') return { name: walker.text(node).slice(1), start: node.start };
  const [content, more] = node && /^(string|delimited_symbol|bare_symbol)$/.test(node.type) ? node.children : [];
  return content?.type === 'string_content' && !more ? { name: walker.text(content), start: content.start } : undefined;
}

export function defineMethod(
  id: Name,
  node: SyntaxNode,
  definee: Definee,
  walker: Walker,
  signatureEnd = node.end,
): SymbolFact {
  const written = walker.text(id);
  const { owner, isStatic } = definee;
  const constructs = written === 'initialize' && !isStatic;
  const kind = isSetter(written) ? 'property' : constructs ? 'constructor' : 'method';
  const patches = CORE_CONSTANTS.has(fullName(owner)) ? Flag.patches : 0;
  const flags = memberFlags(definee) | patches | Flag.annotated | (constructs ? Flag.constructs : 0);
  const name = { name: isSetter(written) ? written.slice(0, -1) : written, start: id.start };
  return walker.out.inside(owner, () =>
    walker.define(name, node, kind, flags, { space: Space.value, body: { start: signatureEnd } }),
  );
}

function method(node: SyntaxNode, walker: Walker): undefined {
  const [id, object, parameters] = [child(node, 'name'), child(node, 'object'), child(node, 'parameters')];
  if (!id) return walker.visitChildren(node);
  const signatureEnd = (parameters ?? id).end;
  const isTopLevel = !object && !walker.out.parent && !walker.frame.owner;
  const definee = object
    ? singletonOf(object, walker)
    : (defineeOf(walker) ?? (isTopLevel ? undefined : unknownDefinee(node.start, walker)));
  const symbol = definee
    ? defineMethod(id, node, definee, walker, signatureEnd)
    : walker.define(id, node, 'function', Flag.packaged, { space: Space.value, body: { start: signatureEnd } });
  const walk = (): void =>
    walker.within(symbol, { owner: definee?.owner, self: definee ? selfIn(definee) : UNKNOWN }, () => {
      declareParameters(parameters, walker);
      const last = walker.visit(child(node, 'body'));
      for (const each of node.children) if (each.type === 'ERROR') walker.visit(each);
      symbol.returns = eitherOf([...walker.frame.returned, last]);
    });
  withDefinee(undefined, walker, () => walker.block(walk, { isolated: true }));
}

/** The old name may be defined again afterwards, so a call of the alias only possibly runs what has it now. */
export function defineAlias(id: Name, old: Name, node: SyntaxNode, walker: Walker): void {
  const definee = defineeOf(walker) ?? unknownDefinee(node.start, walker);
  const target = walker.use(methodExpr(selfIn(definee), walker.text(old)), old);
  const symbol = defineMethod(id, node, definee, walker);
  symbol.forwards = target;
  symbol.returns = callExpr(target);
}

/** `super` calls the method of the same name that comes next among the ancestors. */
export function callSuper(node: SyntaxNode, walker: Walker): Expr {
  const { frame, out } = walker;
  const [current, owner] = [out.parent, frame.owner];
  if (!current || !owner || current === owner) return UNKNOWN;
  const name = current.kind === 'property' ? `${current.name}=` : current.name;
  const superclass = owner.kind === 'class' && owner.interfaces.length === 0 ? owner.bases.at(-1) : undefined;
  const isStatic = frame.self.op === 'subclass';
  const receiver = isStatic
    ? has(owner, Flag.extension)
      ? UNKNOWN
      : (superclass ?? UNKNOWN)
    : unary('super', classOf(owner));
  return callExpr(walker.use(methodExpr(receiver, name), node, { call: true }));
}

export const methodVisitors: Visitors = {
  method,
  singleton_method: method,
  super: callSuper,
  alias(node, walker) {
    const [id, old] = node.children.map((each) => literalName(each, walker) ?? each);
    if (id && old && !walker.text(id).startsWith('$')) defineAlias(id, old, node, walker);
    return undefined;
  },
};
