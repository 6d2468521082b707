// Everything that binds a variable, and the statements that make a binding conditional.
import { mark } from '../../../facts/builder.ts';
import {
  atPosition,
  BUILTIN,
  callExpr,
  either,
  eitherOf,
  memberExpr,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, Flag, has, nameOf, Space, type SymbolFact } from '../../../facts/facts.ts';
import { child, type SyntaxNode } from '../../tree-sitter.ts';
import { annotation } from './annotations.ts';
import { Scope } from './scope.ts';
import type { Visitor, Walker } from './walker.ts';

interface Given {
  value: Expr;
  annotated?: boolean;
  /** The statement, if it is an assignment. Only those make definitions. */
  statement?: SyntaxNode;
}

function give(symbol: SymbolFact, { value, annotated }: Given): void {
  if (has(symbol, Flag.annotated)) return;
  symbol.value = annotated ? value : either(symbol.value, value);
  if (annotated) symbol.flags |= Flag.annotated;
}

function place(symbol: SymbolFact, name: SyntaxNode, statement: SyntaxNode | undefined, walker: Walker): void {
  if (!statement) return;
  const { lines } = walker.out;
  const end = Math.min(statement.end, lines.startOf(lines.lineAt(name.start) + 1));
  walker.place(symbol, statement, name.start, { start: statement.start, end });
}

/** All assignments to one name in one scope are one variable. */
export function bindName(id: SyntaxNode, given: Given, walker: Walker, home: Scope = walker.scope): SymbolFact {
  const name = walker.text(id);
  const scope = home.borrowed.get(name) ?? home;
  const namesakes = scope.symbols(name);
  let symbol = namesakes.find((other) => /^(variable|property)$/.test(other.kind) && !has(other, Flag.alias));
  if (symbol) {
    walker.out.use(symbolExpr(symbol), id.start, false);
  } else {
    const isDefinition = given.statement !== undefined && (scope.kind === 'module' || scope.kind === 'class');
    const kind = scope.kind === 'class' ? 'property' : 'variable';
    symbol = walker.declare(name, id.start, kind, isDefinition ? Flag.definition : 0, scope);
    place(symbol, id, given.statement, walker);
    // After `save = cached(save)`, a call of the variable probably reaches the function.
    if (namesakes.length > 0) symbol.forwards = eitherOf(namesakes.map(symbolExpr));
    else if (nameOf(given.value) === name) symbol.forwards = given.value;
  }
  give(symbol, given);
  scope.bind(symbol, given.statement?.end ?? id.start, scope === walker.scope && scope.conditions === 0);
  return symbol;
}

/** `self.name = …` declares a field, unless the class has that member already. */
function bindAttribute(node: SyntaxNode, given: Given, walker: Walker): void {
  const id = child(node, 'attribute');
  const target = walker.visit(node);
  walker.whenBound(() => {
    if (!id || target.op !== 'member') return;
    const owner = target.of.op === 'symbol' ? walker.receivers.get(target.of.symbol) : undefined;
    if (!owner) {
      walker.out.assignMember(target.name, given.value);
      if (nameOf(given.value) === target.name) mark(given.value, Flag.handedOut | Flag.patches);
      return;
    }
    const known = owner.members.find((member) => member.name === target.name);
    if (known?.kind === 'property') give(known, given);
    if (known) return;
    const flags = Flag.definition | Flag.member | Flag.assigned;
    const field = walker.out.inside(owner, () =>
      walker.out.declare(target.name, 'property', flags, id.start, Space.both),
    );
    place(field, id, given.statement ?? node, walker);
    give(field, given);
    if (nameOf(given.value) === target.name) field.forwards = given.value;
  });
}

function bindTarget(node: SyntaxNode | undefined, given: Given, walker: Walker): SymbolFact | undefined {
  if (node?.type === 'identifier') return bindName(node, given, walker);
  if (node?.type === 'attribute') {
    bindAttribute(node, given, walker);
  } else if (node && /pattern|^(tuple|list|list_splat|parenthesized_expression)$/.test(node.type)) {
    // After a star, positions are not known.
    const isFixed =
      /^(pattern_list|tuple_pattern)$/.test(node.type) &&
      node.children.length > 1 &&
      !node.children.some(({ type }) => /splat/.test(type));
    node.children.forEach((each, at) => {
      const value = isFixed ? atPosition('item', given.value, at) : UNKNOWN;
      bindTarget(each, node.type === 'as_pattern_target' ? given : { value, statement: given.statement }, walker);
    });
  } else {
    walker.visit(node);
  }
  return undefined;
}

/** The strings in `__all__` are uses, and say what a star import gives. */
function listExports(node: SyntaxNode | undefined, walker: Walker): void {
  const items = node && /^(list|tuple|expression_list)$/.test(node.type) ? node.children : undefined;
  // A computed list could hold anything.
  const names = items?.every(({ type }) => type === 'string') ? [] : ['*'];
  for (const item of items?.filter(({ type }) => type === 'string') ?? []) {
    const name = walker.text(item).replace(/^\w?['"]+|['"]+$/g, '');
    walker.out.use(walker.name(name, Number.POSITIVE_INFINITY), item.start, false);
    names.push(name);
  }
  walker.out.starNames = [...(walker.out.starNames ?? []), ...names];
}

function assignment(node: SyntaxNode, walker: Walker): Expr {
  const [left, right, type] = [child(node, 'left'), child(node, 'right'), child(node, 'type')];
  if (walker.scope === walker.module && walker.text(left) === '__all__') listExports(right, walker);
  const firstUse = walker.out.useCount;
  const value = right ? walker.visit(right) : UNKNOWN;
  if (node.type === 'augmented_assignment') {
    walker.visit(left);
    return UNKNOWN;
  }
  const declared = type && annotation(type, walker);
  const isAliasOfType = /\b(TypeAlias|Final|ClassVar)$/.test(walker.text(type));
  const given = declared && !isAliasOfType ? { value: declared, annotated: true } : { value };
  const symbol = bindTarget(left, { ...given, statement: node }, walker);
  if (symbol?.line === walker.out.lines.lineAt(node.start)) walker.out.creditUses(firstUse, symbol);
  return value;
}

function loop(node: SyntaxNode, walker: Walker): undefined {
  const collections = node.children.filter(({ field }) => field === 'right').map((each) => walker.visit(each));
  return walker.conditionally(() => {
    bindTarget(child(node, 'left'), { value: unary('each', collections[0] ?? UNKNOWN) }, walker);
    for (const part of node.children) if (part.field !== 'left' && part.field !== 'right') walker.visit(part);
  });
}

function comprehension(node: SyntaxNode, walker: Walker): Expr {
  // The first collection is evaluated outside the comprehension's scope.
  const first = node.children.find(({ type }) => type === 'for_in_clause');
  const collection = walker.visit(child(first, 'right'));
  const element = walker.scoped(new Scope('comprehension', walker.scope), () => {
    bindTarget(child(first, 'left'), { value: unary('each', collection) }, walker);
    for (const part of node.children) if (part !== first && part.field !== 'body') walker.visit(part);
    return walker.visit(child(node, 'body'));
  });
  return node.type === 'dictionary_comprehension' ? BUILTIN : unary('list', element);
}

function borrow(node: SyntaxNode, walker: Walker): undefined {
  for (const id of node.children) {
    const name = walker.text(id);
    let home = node.type === 'global_statement' ? walker.module : walker.scope.parent;
    while (home?.parent?.parent && !(home.kind === 'function' && home.bindings.has(name))) home = home.parent;
    if (home && home !== walker.scope) walker.scope.borrowed.set(name, home);
    walker.visit(id);
  }
}

/** In a `case`, a plain name binds, while a dotted name or a class is a use. */
function casePattern(node: SyntaxNode, walker: Walker): undefined {
  node.children.forEach((part, position) => {
    const namesClass = node.type === 'class_pattern' && position === 0;
    const [only, more] = part.type === 'dotted_name' ? part.children : [part];
    if (node.type === 'keyword_pattern' && position === 0) return;
    if (namesClass || more) walker.visit(part);
    else if (only?.type === 'identifier') bindName(only, { value: UNKNOWN }, walker);
    else casePattern(part, walker);
  });
}

const conditional: Visitor = (node, walker) => walker.conditionally(() => walker.visitChildren(node));

export const bindingVisitors: Record<string, Visitor> = {
  assignment,
  augmented_assignment: assignment,
  for_statement: loop,
  for_in_clause: loop,
  list_comprehension: comprehension,
  set_comprehension: comprehension,
  dictionary_comprehension: comprehension,
  generator_expression: comprehension,
  global_statement: borrow,
  nonlocal_statement: borrow,
  case_pattern: casePattern,
  if_statement: conditional,
  while_statement: conditional,
  try_statement: conditional,
  match_statement: conditional,
  with_statement: (node, walker) =>
    /\bsuppress\(/.test(walker.text(node.children[0])) ? conditional(node, walker) : walker.visitChildren(node),
  with_item({ children: [item] }, walker) {
    if (item?.type !== 'as_pattern') return walker.visit(item);
    const entered = callExpr(memberExpr(walker.visit(item.children[0]), '__enter__'));
    bindTarget(child(item, 'alias'), { value: entered }, walker);
    return undefined;
  },
  as_pattern(node, walker) {
    // Which exception was raised, or what matched, is not known.
    for (const part of node.children) {
      if (part.field === 'alias') bindTarget(part, { value: UNKNOWN }, walker);
      else walker.visit(part);
    }
    return undefined;
  },
  named_expression(node, walker) {
    const value = walker.visit(child(node, 'value'));
    let home = walker.scope;
    while (home.kind === 'comprehension' && home.parent) home = home.parent;
    const id = child(node, 'name');
    if (id) walker.conditionally(() => bindName(id, { value }, walker, home));
    return value;
  },
};
