// Methods, constructors, operators, local functions and lambdas.
import { remember } from '../../../platform/collections.ts';
import type { DefinitionKind } from '../../../protocol/results.ts';
import { atPosition, builtinExpr, eitherOf, listExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, nameOf, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, type SyntaxNode } from '../tree-sitter.ts';
import { instantiate, walkAttributes } from './calls.ts';
import { partsOf } from './directives.ts';
import { hasModifier, wordOf } from './names.ts';
import { functionType } from './standard-types.ts';
import { expectedOf, returnTypes, typesIn, visitAs } from './targets.ts';
import { declaredType, declareGenerics, type Type, UNTYPED } from './types.ts';

interface ParameterOptions {
  /** The type of the function, for parameters that have none written. */
  expected?: Expr;
  declare?(id: SyntaxNode, parameter: SyntaxNode): SymbolFact;
}

export function memberFlags(node: SyntaxNode, walker: Walker): number {
  const isStatic = hasModifier(node, 'static', walker) || hasModifier(node, 'const', walker);
  return Flag.member | (isStatic ? Flag.static : 0);
}

/** The grammar gives a `params` parameter no node of its own. */
function parametersIn(list: SyntaxNode | undefined): SyntaxNode[] {
  if (list?.type === 'implicit_parameter') return [{ ...list, children: [{ ...list, field: 'name' }] }];
  const plain = list?.children.filter(({ type }) => type === 'parameter') ?? [];
  const rest = list?.children.filter(({ type }) => type !== 'parameter') ?? [];
  return rest[0] ? [...plain, { ...rest[0], type: 'params', end: rest.at(-1)?.end ?? 0, children: rest }] : plain;
}

/** Declares parameters in the current block, and returns their types. */
export function declareParameters(
  list: SyntaxNode | undefined,
  walker: Walker,
  { expected = UNKNOWN, declare }: ParameterOptions = {},
): Expr[] {
  return parametersIn(list).map((parameter, at) => {
    const type = declaredType(parameter, walker) ?? { value: atPosition('parameter', expected, at) };
    const id = child(parameter, 'name');
    for (const part of parameter.children) if (!part.field) visitAs(part, type, walker);
    if (id) {
      const symbol = declare?.(id, parameter) ?? walker.local(wordOf(id, walker), type.value);
      symbol.value = type.value;
      typesIn(symbol).set(symbol.name, type);
    }
    if (parameter.type === 'params') return unary('rest', type.item?.value ?? UNKNOWN);
    return id && id.end < parameter.end ? unary('optional', type.value) : type.value;
  });
}

/** Walks a block, an expression after `=>`, or the first value of a property. */
export function walkBody(node: SyntaxNode, returns: Type | undefined, walker: Walker): void {
  if (returns) returnTypes.set(walker.frame, (hasModifier(node, 'async', walker) ? returns.item : returns) ?? UNTYPED);
  for (const part of partsOf(node)) {
    if (part.type === 'block' || part.type === 'ERROR') walker.visit(part);
    else if (part.field === 'body' || part.field === 'value') {
      const result = part.type === 'arrow_expression_clause' ? part.children : [part];
      for (const each of result) walker.frame.returned.push(visitAs(each, returnTypes.get(walker.frame), walker));
    }
  }
}

/**
 * Makes an extension method a member of the type that it extends too. A call may pass the receiver as an argument
 * or not, so the method itself keeps only the number of its parameters.
 */
function extend(symbol: SymbolFact, parameters: Expr[], at: number, walker: Walker): void {
  const [receiver, ...others] = parameters;
  symbol.flags |= Flag.patches;
  symbol.parameters = listExpr(
    parameters.map(({ op }) => (op === 'optional' || op === 'rest' ? unary(op, UNKNOWN) : UNKNOWN)),
  );
  const name = receiver?.op === 'instance' ? nameOf(receiver.of) : undefined;
  if (!name || receiver?.op !== 'instance') return;
  walker.out.inside(walker.extension({ name, start: at }, receiver.of), () => {
    const member = walker.out.declare(symbol.name, 'method', Flag.member | Flag.alias, at);
    member.value = symbolExpr(symbol);
    member.parameters = listExpr(others);
    member.generics = symbol.generics;
  });
}

function walkFunction(node: SyntaxNode, symbol: SymbolFact, walker: Walker): undefined {
  walker.within(symbol, {}, () => {
    symbol.generics = declareGenerics(node, walker);
    const returns = declaredType(node, walker);
    const list = child(node, 'parameters');
    const parameters = declareParameters(list, walker);
    symbol.returns = returns?.value ?? UNKNOWN;
    // Nothing is known of an `object`, but as a parameter's type it tells overloads apart.
    const isObject = parametersIn(list).map((each) => /^[oO]bject\?? \w+$/.test(walker.text(each)));
    symbol.parameters = listExpr(parameters.map((type, at) => (isObject[at] ? builtinExpr('object') : type)));
    if (list?.children[0] && hasModifier(list.children[0], 'this', walker))
      extend(symbol, parameters, list.start, walker);
    walkAttributes(node, walker);
    for (const part of partsOf(node))
      if (/^(explicit_interface_specifier|constructor_initializer)$/.test(part.type)) walker.visit(part);
    walkBody(node, returns, walker);
  });
}

function defineFunction(node: SyntaxNode, kind: DefinitionKind, flags: number, walker: Walker): SymbolFact {
  const { text } = walker.out.lines;
  const id = child(node, 'name');
  // An operator is named by the word that all of them have.
  const word = id
    ? wordOf(id, walker)
    : { name: 'operator', start: Math.max(node.start, text.lastIndexOf('operator', child(node, 'parameters')?.start)) };
  const body = childOfType(node, 'constructor_initializer') ?? child(node, 'body');
  const name = node.type === 'destructor_declaration' ? { ...word, name: `~${word.name}` } : word;
  return walker.define(name, node, kind, flags, { space: Space.value, body });
}

const localFunctions = new WeakMap<SyntaxNode, SymbolFact>();

/** A local function is seen by its whole block, so the block asks for it before it is walked. */
export function declareLocalFunction(node: SyntaxNode, walker: Walker): SymbolFact {
  return remember(localFunctions, node, () => walker.bind(defineFunction(node, 'function', 0, walker)));
}

const method: Visitor = (node, walker) => {
  const isPrototype = hasModifier(node, 'partial', walker) && !child(node, 'body');
  const flags = memberFlags(node, walker) | (isPrototype ? Flag.prototype : 0);
  return walkFunction(node, defineFunction(node, 'method', flags, walker), walker);
};

const lambda: Visitor = (node, walker) =>
  walker.within(undefined, {}, () => {
    const list = node.children.find(({ field, type }) => field === 'parameters' && type !== 'modifier');
    const parameters = declareParameters(list, walker, { expected: expectedOf(node).value });
    walkAttributes(node, walker);
    walkBody(node, declaredType(node, walker), walker);
    const returned = eitherOf(walker.frame.returned);
    return functionType(
      parameters.map(() => UNKNOWN),
      hasModifier(node, 'async', walker) ? unary('promise', returned) : returned,
    );
  });

export const functionVisitors: Visitors = {
  method_declaration: method,
  operator_declaration: method,
  conversion_operator_declaration: method,
  destructor_declaration: method,
  constructor_declaration(node, walker) {
    // Nothing can name a static constructor.
    const flags = hasModifier(node, 'static', walker) ? 0 : Flag.member | Flag.constructs;
    return walkFunction(node, defineFunction(node, 'constructor', flags, walker), walker);
  },
  constructor_initializer(node, walker) {
    const { owner } = walker.frame;
    const keyword = /\b(?:base|this)\b/.exec(walker.text(node));
    const type = keyword?.[0] === 'base' ? owner?.bases[0] : owner && symbolExpr(owner);
    return instantiate(type, { start: node.start + (keyword?.index ?? 0) }, childOfType(node, 'argument_list'), walker);
  },
  local_function_statement: (node, walker) => walkFunction(node, declareLocalFunction(node, walker), walker),
  lambda_expression: lambda,
  anonymous_method_expression: lambda,
};
