import type { Node } from 'oxc-parser';
import { genericExpr, memberExpr, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { DEFAULT_EXPORT, type Expr, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import { bodyStart, declareGenerics, isSignature, noteOverload, walkFunction } from './functions.ts';
import { bare, isFunction, keyName } from './nodes.ts';
import { annotationOf } from './patterns.ts';
import { typeArguments, typeName } from './types.ts';
import type { Frame, NodeOf, Visitors, Walker } from './walker.ts';

type ClassNode = NodeOf<'ClassDeclaration'>;
type Keyed = { key: Node; computed: boolean };

/** What `this` is in a member of `owner`. */
export function receiverOf(owner: SymbolFact, isStatic: boolean): Omit<Frame, 'returned'> {
  return { self: unary(isStatic ? 'subclass' : 'this', symbolExpr(owner)), owner, isStatic };
}

/** A member's name. A computed one is named as it is written, such as `[Symbol.iterator]`. */
export function memberName({ key, computed }: Keyed, walker: Walker): string {
  const name = keyName(key, computed);
  if (name !== undefined) return name;
  walker.visit(key);
  const written = walker.out.lines.text.slice(key.start, Math.min(key.end, key.start + 60));
  return computed ? `[${written}]` : written;
}

/** Declares a method of the current parent. Overloads are one definition; a getter and its setter are two that merge. */
export function declareMethod(
  node: Keyed & { kind: string },
  flags: number,
  walker: Walker,
  body?: Node | null,
): SymbolFact {
  const name = memberName(node, walker);
  const namesakes = (walker.out.parent?.members ?? []).filter(
    (other) => other.name === name && (other.flags & Flag.static) === (flags & Flag.static),
  );
  const isAccessor = node.kind === 'get' || node.kind === 'set';
  const overloaded = isAccessor ? undefined : namesakes.find((other) => isSignature.has(other));
  const constructs = node.kind === 'constructor';
  const own = Flag.member | (isAccessor ? Flag.getter : 0) | (constructs ? Flag.constructs : 0);
  const symbol =
    overloaded ?? walker.out.declare(name, constructs ? 'constructor' : 'method', flags | own, node.key.start);
  if (isAccessor && namesakes.length > 0) for (const part of [...namesakes, symbol]) part.flags |= Flag.merges;
  noteOverload(symbol, { body });
  return symbol;
}

export function walkClass(node: ClassNode, symbol: SymbolFact, walker: Walker): Expr {
  walker.out.inside(symbol, () =>
    walker.scoped('block', () => {
      walker.visitAll(node.decorators);
      if (node.id && node.type === 'ClassExpression') walker.scope.bind(symbol, node.id.name);
      symbol.generics = declareGenerics(node.typeParameters, walker);
      if (node.superClass)
        symbol.bases = [genericExpr(walker.visit(node.superClass), typeArguments(node.superTypeArguments, walker))];
      symbol.interfaces = (node.implements ?? []).map((clause) => {
        walker.visit(clause.typeArguments);
        return typeName(clause.expression, walker);
      });
      for (const element of node.body.body) walkElement(element, symbol, walker);
    }),
  );
  return symbolExpr(symbol);
}

function walkElement(element: ClassNode['body']['body'][number], owner: SymbolFact, walker: Walker): void {
  if (element.type === 'TSIndexSignature') {
    walker.visit(element);
    return;
  }
  const isStatic = element.type === 'StaticBlock' || element.static;
  const receiver = receiverOf(owner, isStatic);
  const inFrame = (walk: () => unknown): unknown => walker.framed({ ...receiver, returned: [] }, walk);
  if (element.type === 'StaticBlock') {
    inFrame(() => walker.scoped('function', () => walker.visitAll(element.body)));
    return;
  }

  const flags = Flag.definition | Flag.member | (isStatic ? Flag.static : 0);
  if ('kind' in element) {
    const method = declareMethod(element, flags, walker, element.value.body);
    walker.place(method, element, element.key.start, bodyStart(element.value));
    walker.out.inside(method, () => walker.visitAll(element.decorators));
    walkFunction(element.value, walker, method, receiver);
    return;
  }

  const value = element.value && bare(element.value);
  const callable = value && isFunction(value) ? value : undefined;
  const field = walker.out.declare(
    memberName(element, walker),
    callable ? 'method' : 'property',
    flags,
    element.key.start,
  );
  walker.place(field, element, element.key.start, callable ? bodyStart(callable) : element.end);
  walker.out.inside(field, () =>
    inFrame(() => {
      walker.visitAll(element.decorators);
      const annotation = annotationOf(element, walker);
      walker.expect(element.value, annotation);
      if (callable) return walkFunction(callable, walker, field, receiver);
      const initial = element.value ? walker.visit(element.value) : undefined;
      field.value = annotation ?? initial;
      if (annotation) field.flags |= Flag.annotated;
      return undefined;
    }),
  );
}

function classDeclaration(node: ClassNode, walker: Walker): Expr {
  const id = node.id ?? { name: DEFAULT_EXPORT, start: node.start };
  const symbol = walker.declare(id, 'class', Flag.definition, Space.both);
  walker.place(symbol, node, id.start, node.body.start);
  return walkClass(node, symbol, walker);
}

export const classVisitors: Visitors = {
  ClassDeclaration: classDeclaration,
  ClassExpression(node, walker) {
    const at = node.id?.start ?? node.start;
    const symbol = walker.out.declare(node.id?.name ?? '', 'class', node.id ? Flag.definition : 0, at, Space.both);
    walker.place(symbol, node, at, node.body.start);
    return walkClass(node, symbol, walker);
  },
  ThisExpression: (_node, walker) => walker.frame.self,
  Super(_node, { frame: { owner, isStatic } }) {
    if (!owner || !has(owner, Flag.definition)) return UNKNOWN;
    return isStatic ? (owner.bases[0] ?? UNKNOWN) : unary('super', symbolExpr(owner));
  },
  // `#field in object`
  PrivateIdentifier: (node, walker) => walker.out.use(memberExpr(UNKNOWN, `#${node.name}`), node.start, false),
};
