// Variables and the blocks that scope them.
import type { Node } from 'oxc-parser';
import { BUILTIN, either, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import { assignTo } from './assignments.ts';
import { defineAs, isDefinitionValue, kindFor } from './named-values.ts';
import { isImportLike } from './nodes.ts';
import { annotationOf, destructure } from './patterns.ts';
import type { Scope } from './scope.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

type Declarator = NodeOf<'VariableDeclarator'>;

/** Declares a statement's variables and returns them. `given` is their value in a `for … of` or `for … in`. */
export function declareVariables(node: NodeOf<'VariableDeclaration'>, walker: Walker, given?: Expr): SymbolFact[] {
  const scope = node.kind === 'var' ? walker.scope.hoisted : walker.scope;
  const start = walker.statement?.declaration === node ? walker.statement.start : node.start;
  return node.declarations.flatMap((declarator, position) => {
    walker.statement = position === 0 ? { declaration: declarator, start } : undefined;
    const { id, init } = declarator;
    if (id.type === 'Identifier' && !given && !(init && isImportLike(init))) {
      return declareName(id, declarator, scope, walker);
    }
    return declarePattern(declarator, scope, walker, given);
  });
}

/** A variable is a definition when it stands directly in a module or a namespace. */
function flagsIn(scope: Scope, walker: Walker): number {
  return scope.isTopLevel && scope === walker.scope ? Flag.definition : 0;
}

function declareName(id: NodeOf<'Identifier'>, declarator: Declarator, scope: Scope, walker: Walker): SymbolFact {
  const { init } = declarator;
  const earlier = scope.own(id.name).find((other) => other.space === Space.value && !has(other, Flag.alias));
  if (earlier && !isDefinitionValue(init)) {
    // `var` may be said twice; the second is an assignment.
    annotationOf(id, walker);
    if (init) assignTo(id, walker.visit(init), walker);
    return earlier;
  }
  const symbol = walker.declare(id, kindFor(init, false), flagsIn(scope, walker), Space.value, scope);
  if (earlier) for (const each of [earlier, symbol]) each.flags |= Flag.rebound;
  const annotation = walker.out.inside(symbol, () => annotationOf(id, walker));
  defineAs(symbol, { declaration: declarator, at: id.start, value: walker.expect(init, annotation) }, walker);
  if (annotation && symbol.kind === 'variable') {
    symbol.flags |= Flag.annotated;
    symbol.value = annotation === UNKNOWN ? either(symbol.value, UNKNOWN) : annotation;
  }
  return symbol;
}

function declarePattern(declarator: Declarator, scope: Scope, walker: Walker, given?: Expr): SymbolFact[] {
  const { id: pattern, init } = declarator;
  const { statement } = walker;
  const initial = given ?? walker.visit(init);
  const annotation = annotationOf(pattern, walker);
  const imports = init ? isImportLike(init) : false;
  const binding = { value: imports ? initial : (annotation ?? initial), annotated: !!annotation, picked: false };
  const symbols: SymbolFact[] = [];
  destructure(pattern, binding, walker, (id, { value, annotated, picked }) => {
    const isAlias = imports && value !== UNKNOWN && (picked || id === pattern);
    const flags = isAlias ? Flag.alias : flagsIn(scope, walker) | (annotated ? Flag.annotated : 0);
    const symbol = walker.declare(id, 'variable', flags, isAlias ? Space.both : Space.value, scope);
    symbol.value = value;
    if (isAlias && value.op === 'module') walker.out.use(value, id.start, false);
    if (picked && !isAlias) symbol.forwards = value;
    walker.statement = statement;
    walker.place(symbol, declarator, id.start, declarator.end);
    symbols.push(symbol);
  });
  return symbols;
}

function inBlock(node: Node, walker: Walker): undefined {
  return walker.scoped('block', () => walker.visitChildren(node));
}

function loopOver(node: NodeOf<'ForOfStatement' | 'ForInStatement'>, walker: Walker): undefined {
  const collection = walker.visit(node.right);
  const element = node.type === 'ForInStatement' ? BUILTIN : unary('each', collection);
  walker.scoped('block', () => {
    if (node.left.type === 'VariableDeclaration')
      declareVariables(node.left, walker, 'await' in node && node.await ? unary('await', element) : element);
    else assignTo(node.left, element, walker);
    walker.visit(node.body);
  });
}

export const variableVisitors: Visitors = {
  VariableDeclaration(node, walker) {
    declareVariables(node, walker);
    return undefined;
  },
  BlockStatement: inBlock,
  ForStatement: inBlock,
  SwitchStatement: inBlock,
  ForOfStatement: loopOver,
  ForInStatement: loopOver,
  CatchClause: ({ param, body }, walker) =>
    walker.scoped('block', () => {
      if (param) {
        annotationOf(param, walker);
        destructure(param, { value: UNKNOWN, annotated: false, picked: false }, walker, (id, { value }) => {
          walker.declare(id, 'variable', 0).value = value;
        });
      }
      return walker.visit(body);
    }),
  LabeledStatement: (node, walker) => walker.visit(node.body),
  BreakStatement: () => undefined,
  ContinueStatement: () => undefined,
};
