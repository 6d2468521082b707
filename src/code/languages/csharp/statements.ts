// Statements and query clauses that declare variables or open a block.
import { atPosition, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { partsOf } from './directives.ts';
import { declareLocalFunction } from './functions.ts';
import { declareLocal, wordOf } from './names.ts';
import { returnTypes, typesIn, visitAs } from './targets.ts';
import { declaredType } from './types.ts';

export function walkStatements(statements: SyntaxNode[], walker: Walker): undefined {
  walker.block(() => {
    for (const each of statements) if (each.type === 'local_function_statement') declareLocalFunction(each, walker);
    for (const each of statements) walker.visit(each);
  });
}

/** Declares a name, or those of `(a, b)`. */
function declareAll(target: SyntaxNode | undefined, value: Expr, walker: Walker): void {
  if (target?.type === 'identifier') declareLocal(target, value, walker);
  else if (target?.type !== 'tuple_pattern') walker.visit(target);
  else for (const [at, each] of target.children.entries()) declareAll(each, atPosition('item', value, at), walker);
}

function variables(node: SyntaxNode, walker: Walker): undefined {
  const type = declaredType(node, walker);
  for (const declarator of node.children.filter(({ field }) => field !== 'type')) {
    const [target, ...rest] = declarator.children;
    const given = rest.map((each) => visitAs(each, type, walker)).at(-1) ?? UNKNOWN;
    declareAll(target, type?.value ?? given, walker);
    const symbol = target && walker.localNamed(wordOf(target, walker).name);
    if (symbol && type) typesIn(symbol).set(symbol.name, type);
  }
}

/** `from x in xs` and `join x in xs on …`. */
const rangeVariable: Visitor = (node, walker) => {
  const type = declaredType(node, walker);
  const [id, source, ...rest] = node.children.filter(({ field }) => field !== 'type');
  const item = unary('each', walker.visit(source));
  declareLocal(id, type?.value ?? item, walker);
  for (const each of rest) walker.visit(each);
  return undefined;
};

/** The sections of a switch share their variables, but not those of their patterns. */
function switchSection(node: SyntaxNode, walker: Walker): undefined {
  const parts = partsOf(node);
  const declaresOwn = parts.some(({ type }) => type.endsWith('_pattern') && type !== 'constant_pattern');
  return declaresOwn ? walkStatements(parts, walker) : walker.visitChildren(node);
}

const block: Visitor = (node, walker) => walkStatements(partsOf(node), walker);
const branch: Visitor = (node, walker) => void partsOf(node).map((each) => walker.visit(each));
const afterLabel: Visitor = (node, walker) => void node.children.slice(1).map((each) => walker.visit(each));

export const statementVisitors: Visitors = {
  block,
  for_statement: block,
  while_statement: block,
  do_statement: block,
  using_statement: block,
  fixed_statement: block,
  catch_clause: block,
  switch_expression_arm: block,
  switch_body: block,
  switch_section: switchSection,
  preproc_if: branch,
  preproc_if_in_attribute_list: branch,
  variable_declaration: variables,
  foreach_statement: (node, walker) =>
    walker.block(() => {
      const item = unary('each', walker.visit(child(node, 'right')));
      declareAll(child(node, 'left'), declaredType(node, walker)?.value ?? item, walker);
      return void walker.visit(child(node, 'body'));
    }),
  return_statement(node, walker) {
    const values = node.children.map((each) => visitAs(each, returnTypes.get(walker.frame), walker));
    return void walker.frame.returned.push(values[0] ?? UNKNOWN);
  },
  labeled_statement: afterLabel,
  goto_statement: (node, walker) => (/^goto\s+case\b/.test(walker.text(node)) ? walker.visitChildren(node) : undefined),
  query_expression: (node, walker) =>
    walker.block(() => {
      // A bare name among the clauses follows `into`.
      for (const part of node.children) declareAll(part, UNKNOWN, walker);
      return undefined;
    }),
  from_clause: rangeVariable,
  join_clause: rangeVariable,
  join_into_clause: (node, walker) => declareLocal(node.children[0], UNKNOWN, walker),
  let_clause: (node, walker) => declareLocal(node.children[0], walker.visit(node.children[1]), walker),
};
