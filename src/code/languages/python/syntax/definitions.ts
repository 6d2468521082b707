// Functions, classes and type aliases.
import { BUILTIN, eitherOf, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, nameOf, type SymbolFact } from '../../../facts/facts.ts';
import { child, type SyntaxNode } from '../../tree-sitter.ts';
import { annotation } from './annotations.ts';
import { bindName } from './bindings.ts';
import { callee } from './expressions.ts';
import { Scope } from './scope.ts';
import type { Frame, Visitor, Walker } from './walker.ts';

const GETTERS = /^(\w*property|setter|getter|deleter)$/;
/** Decorators that leave what a function returns as it is. */
const TRANSPARENT =
  /^(\w*property|setter|staticmethod|classmethod|abstractmethod|overload|override|final|cache|lru_cache|wraps)$/;
const TAKES_CLASS = /^__(new|init_subclass|class_getitem)__$/;

/** Functions of which only `@overload` signatures have been seen so far. */
const overloaded = new WeakSet<SymbolFact>();

interface Decorated {
  /** The statement, with its decorators. */
  statement: SyntaxNode;
  decorators: SyntaxNode[];
}

function decoratorName({ children: [expression] }: SyntaxNode, walker: Walker): string {
  return (
    walker
      .text(child(expression, 'function') ?? expression)
      .split('.')
      .at(-1) ?? ''
  );
}

function place(symbol: SymbolFact, node: SyntaxNode, { statement, decorators }: Decorated, walker: Walker): void {
  const header = node.children.findLast(({ field }) => field !== 'body' && field !== undefined);
  const end = walker.out.lines.text.indexOf(':', header?.end ?? node.start);
  walker.place(symbol, statement, child(node, 'name')?.start ?? node.start, {
    start: node.start,
    end: end < 0 ? node.end : end,
  });
  walker.out.inside(symbol, () => {
    for (const { children } of decorators) {
      if (children[0]?.type === 'call') walker.visit(children[0]);
      else callee(children[0], walker);
    }
  });
}

/** The scope that holds `[T]` in `def first[T]`. It sees a surrounding class, as annotations do. */
function withTypeParameters(node: SyntaxNode, walker: Walker, walk: () => void): void {
  const parameters = child(node, 'type_parameters');
  if (!parameters) {
    walk();
    return;
  }
  walker.scoped(new Scope('comprehension', walker.scope), () => {
    for (const parameter of parameters.children) {
      let id = parameter;
      while (id.children[0]) id = id.children[0];
      bindName(id, { value: UNKNOWN }, walker);
      for (const bound of parameter.children[0]?.children.slice(1) ?? []) annotation(bound, walker);
    }
    walk();
  });
}

/** Walks parameters and body. Defaults and annotations belong to the scope outside. */
function walkCallable(node: SyntaxNode, frame: Frame, walker: Walker, receiver?: Expr): Expr {
  const scope = new Scope('function', walker.scope);
  const outerFrame = walker.frame;
  walker.frame = frame;
  child(node, 'parameters')?.children.forEach((parameter, position) => {
    walker.visit(child(parameter, 'value'));
    const type = child(parameter, 'type');
    const declared = type && annotation(type, walker);
    const named =
      parameter.type === 'identifier' || parameter.type.endsWith('splat_pattern') ? parameter : parameter.children[0];
    const id = named?.type.endsWith('splat_pattern') ? named.children[0] : named;
    if (id?.type !== 'identifier') return;
    const self = position === 0 && id === named ? receiver : undefined;
    const known = id === named ? (self ?? declared) : BUILTIN;
    const symbol = walker.scoped(scope, () =>
      bindName(id, { value: known ?? UNKNOWN, annotated: known !== undefined }, walker),
    );
    if (self && frame.owner) walker.receivers.set(symbol, frame.owner);
    if (self) frame.receiver = symbol;
  });
  const returnType = child(node, 'return_type');
  const declared = returnType && annotation(returnType, walker);
  walker.scoped(scope, () => walker.visit(child(node, 'body')));
  walker.frame = outerFrame;
  return declared ?? eitherOf(frame.returned);
}

function defineFunction(node: SyntaxNode, decorated: Decorated, walker: Walker): undefined {
  const id = child(node, 'name');
  const name = walker.text(id);
  const { owner } = walker.scope;
  const scope = walker.scope.borrowed.get(name) ?? walker.scope;
  const decorators = decorated.decorators.map((decorator) => decoratorName(decorator, walker));
  const isGetter = decorators.some((each) => GETTERS.test(each));
  const earlier = scope.symbols(name).at(-1);

  const flags =
    Flag.definition | (isGetter ? Flag.getter : 0) | (owner && /^__(init|new)__$/.test(name) ? Flag.constructs : 0);
  const symbol =
    earlier && overloaded.delete(earlier)
      ? earlier
      : walker.declare(name, id?.start ?? node.start, owner ? 'method' : 'function', flags, scope);
  if (decorators.includes('overload')) overloaded.add(symbol);
  if (earlier && decorators.some((each) => /^(setter|deleter)$/.test(each))) {
    for (const part of [earlier, symbol]) part.flags |= Flag.merges;
  } else {
    scope.bind(symbol, node.end);
  }
  place(symbol, node, decorated, walker);

  const takesClass = decorators.includes('classmethod') || TAKES_CLASS.test(name);
  const receiver =
    owner && !decorators.includes('staticmethod')
      ? unary(takesClass ? 'subclass' : 'this', symbolExpr(owner))
      : undefined;
  walker.out.inside(symbol, () =>
    withTypeParameters(node, walker, () => {
      const returns = walkCallable(
        node,
        owner ? { owner, returned: [] } : { ...walker.frame, returned: [] },
        walker,
        receiver,
      );
      const result = walker.text(node).startsWith('async') ? unary('promise', returns) : returns;
      symbol.returns = decorators.every((each) => TRANSPARENT.test(each)) ? result : UNKNOWN;
    }),
  );
}

function defineClass(node: SyntaxNode, decorated: Decorated, walker: Walker): undefined {
  const id = child(node, 'name');
  const symbol = walker.declare(walker.text(id), id?.start ?? node.start, 'class', Flag.definition);
  walker.scope.bind(symbol, node.end);
  place(symbol, node, decorated, walker);
  walker.out.inside(symbol, () =>
    withTypeParameters(node, walker, () => {
      for (const argument of child(node, 'superclasses')?.children ?? []) {
        const isGeneric = argument.type === 'subscript';
        const base = walker.visit(isGeneric ? argument.children[0] : argument);
        for (const type of isGeneric ? argument.children.slice(1) : []) annotation(type, walker);
        const name = nameOf(base) ?? '';
        if (name === 'Protocol') symbol.flags |= Flag.structural;
        // These give no members that could hide a later base's.
        if (argument.type !== 'keyword_argument' && !/^(object|Protocol|Generic|ABC)$/.test(name))
          symbol.bases.push(base);
      }
      walker.scoped(new Scope('class', walker.scope, symbol), () => walker.visit(child(node, 'body')));
    }),
  );
}

function define(statement: SyntaxNode, walker: Walker): undefined {
  const node = child(statement, 'definition') ?? statement;
  const decorated = { statement, decorators: statement.children.filter(({ type }) => type === 'decorator') };
  return (node.type === 'class_definition' ? defineClass : defineFunction)(node, decorated, walker);
}

export const definitionVisitors: Record<string, Visitor> = {
  function_definition: define,
  class_definition: define,
  decorated_definition: define,
  lambda(node, walker) {
    walkCallable(node, { ...walker.frame, returned: [] }, walker);
    return undefined;
  },
  return_statement(node, walker) {
    for (const value of node.children) walker.frame.returned.push(walker.visit(value));
    return undefined;
  },
  yield(node, walker) {
    walker.frame.returned.push(UNKNOWN);
    return walker.visitChildren(node);
  },
  type_alias_statement(node, walker) {
    const [left, right] = node.children;
    let id = left ?? node;
    while (id.children[0]) id = id.children[0];
    const symbol = walker.declare(walker.text(id), id.start, 'type', Flag.definition);
    walker.scope.bind(symbol, node.start);
    walker.place(symbol, node, id.start, node);
    symbol.value = walker.out.inside(symbol, () => annotation(right, walker));
    return undefined;
  },
};
