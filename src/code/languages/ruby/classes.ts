// Classes and modules. Each body is one part of a whole that any file may reopen.
import { symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { Flag, type SymbolFact } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { constant, defineConstant, extensionOf, isConstant } from './constants.ts';
import { type Definee, defineeOf, unknownDefinee, withDefinee } from './context.ts';

function walkBody(body: SyntaxNode | undefined, definee: Definee, walker: Walker): undefined {
  const { owner, isStatic } = definee;
  const self = isStatic || !owner.name ? UNKNOWN : symbolExpr(owner);
  walker.within(owner, { owner, self }, () => withDefinee(definee, walker, () => walker.visitChildren(body)));
}

function inherit(symbol: SymbolFact, base: SyntaxNode | undefined, walker: Walker): void {
  if (base) symbol.bases.push(walker.out.inside(symbol, () => constant(base, walker)));
}

function classOrModule(node: SyntaxNode, walker: Walker): undefined {
  const path = child(node, 'name');
  if (!path) return walker.visitChildren(node);
  const [kind, superclass] = [node.type === 'class' ? 'class' : 'namespace', child(node, 'superclass')] as const;
  const owner = defineConstant(path, node, kind, Flag.partial, walker, (superclass ?? path).end);
  inherit(owner, superclass?.children[0], walker);
  const walk = (): void => {
    walker.addLevel(symbolExpr(owner));
    walkBody(child(node, 'body'), { owner, isStatic: false }, walker);
  };
  walker.block(walk, { isolated: true });
}

/** Defines the class in `Name = Class.new(Base)`, `Struct.new(…)` or `Data.define(…)`, if that is what it is. */
export function assignedClass(node: SyntaxNode, path: SyntaxNode, walker: Walker): SymbolFact | undefined {
  const call = child(node, 'right');
  const maker = `${walker.text(child(call, 'receiver'))}.${walker.text(child(call, 'method'))}`.replace(/^::/, '');
  if (!/^(Class\.new|Struct\.new|Data\.define)$/.test(maker)) return undefined;
  const [args, block] = [child(call, 'arguments'), child(call, 'block')];
  const owner = defineConstant(path, node, 'class', Flag.partial, walker, (args ?? call)?.end);
  if (maker === 'Class.new') inherit(owner, args?.children[0], walker);
  else walker.visit(args);
  walkBody(child(block, 'body'), { owner, isStatic: false }, walker);
  return owner;
}

/** The owner of the methods in `def object.name` and `class << object`. */
export function singletonOf(object: SyntaxNode, walker: Walker): Definee {
  const around = defineeOf(walker);
  if (object.type === 'self' && around && !around.isStatic) return { owner: around.owner, isStatic: true };
  if (isConstant(object)) return { owner: extensionOf(object, walker), isStatic: true };
  walker.visit(object);
  return unknownDefinee(object.start, walker);
}

export const classVisitors: Visitors = {
  class: classOrModule,
  module: classOrModule,
  singleton_class(node, walker) {
    const object = child(node, 'value');
    return object ? walkBody(child(node, 'body'), singletonOf(object, walker), walker) : walker.visitChildren(node);
  },
  constant,
  scope_resolution: constant,
};
