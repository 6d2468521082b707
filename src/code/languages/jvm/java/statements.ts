// Whatever declares a variable or opens a block.
import { binary, eitherOf, lookupExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../../tree-sitter.ts';
import { typeName, withDimensions } from './types.ts';

const isVar = (type: SyntaxNode | undefined, walker: Walker): boolean => walker.text(type) === 'var';

/** Declares a parameter, a resource or a pattern's variable, and returns its type as a list of parameters has it. */
export function declareParameter(
  node: SyntaxNode,
  walker: Walker,
  declare: (id: SyntaxNode, type: Expr) => unknown = (id, type) => walker.local(id, type),
): Expr {
  const last = node.children.at(-1);
  const holder = last?.type === 'variable_declarator' ? last : node;
  const id = child(holder, 'name') ?? childOfType(node, 'identifier');
  let type = UNKNOWN;
  for (const each of node.children) {
    if (each === id || each === holder || each.field === 'dimensions' || isVar(each, walker)) continue;
    const value = walker.visit(each);
    if (type === UNKNOWN) type = value;
  }
  type = withDimensions(type, holder, walker);
  const isRest = node.type === 'spread_parameter';
  if (id) declare(id, isRest ? unary('list', type) : type);
  return isRest ? unary('rest', type) : type;
}

function variables(node: SyntaxNode, walker: Walker): undefined {
  walker.visit(childOfType(node, 'modifiers'));
  const type = isVar(child(node, 'type'), walker) ? undefined : walker.visit(child(node, 'type'));
  for (const declarator of children(node, 'declarator')) {
    const [id, value] = [child(declarator, 'name') ?? declarator, walker.visit(child(declarator, 'value'))];
    if (type) walker.local(id, withDimensions(type, declarator, walker));
    else walker.local(id, value, 0);
  }
}

function forEach(node: SyntaxNode, walker: Walker): undefined {
  const [id, type] = [child(node, 'name'), child(node, 'type')];
  walker.visit(childOfType(node, 'modifiers'));
  const item = unary('each', walker.visit(child(node, 'value')));
  if (id) walker.local(id, isVar(type, walker) ? item : withDimensions(walker.visit(type), node, walker));
  walker.visit(child(node, 'body'));
}

/** A pattern's variable is seen where its test held: in the first branch, or after the statement if it is negated. */
function conditional(node: SyntaxNode, walker: Walker): undefined {
  const [condition, ...branches] = node.children;
  if (/!\s*\(.*\binstanceof\b/s.test(walker.text(condition))) return walker.visitChildren(node);
  walker.block(() => {
    walker.visit(condition);
    walker.visit(branches[0]);
  });
  for (const branch of branches.slice(1)) walker.visit(branch);
}

/** A label may be the bare name of a constant of the enum that is tested. */
function walkCase(node: SyntaxNode, tested: Expr, walker: Walker): void {
  for (const part of node.children) {
    if (part.type !== 'switch_label') walker.visit(part);
    else
      for (const label of part.children) {
        if (label.type !== 'identifier' || walker.localNamed(walker.text(label))) walker.visit(label);
        else walker.use(lookupExpr(binary('pair', tested, walker.levels), walker.text(label)), label);
      }
  }
}

const scoped =
  (visitor: Visitor): Visitor =>
  (node, walker) =>
    walker.block(() => visitor(node, walker));
const block = scoped((node, walker) => walker.visitChildren(node));
const variable: Visitor = (node, walker) => declareParameter(node, walker);
const nothing: Visitor = () => undefined;

export const statementVisitors: Visitors = {
  local_variable_declaration: variables,
  catch_formal_parameter: variable,
  catch_type: (node, walker) => eitherOf(node.children.map((each) => walker.visit(each))),
  resource: (node, walker) => (child(node, 'name') ? declareParameter(node, walker) : walker.visitChildren(node)),
  type_pattern: variable,
  record_pattern_component: variable,
  record_pattern(node, walker) {
    typeName(node.children[0], walker);
    return walker.visitChildren(childOfType(node, 'record_pattern_body'));
  },
  enhanced_for_statement: scoped(forEach),
  if_statement: conditional,
  switch_expression: scoped((node, walker) => {
    const tested = walker.visit(child(node, 'condition'));
    for (const each of child(node, 'body')?.children ?? []) {
      if (each.type === 'switch_rule') walker.block(() => walkCase(each, tested, walker));
      else walkCase(each, tested, walker);
    }
    return undefined;
  }),
  return_statement(node, walker) {
    walker.frame.returned.push(walker.visit(node.children[0]));
    return undefined;
  },
  labeled_statement: (node, walker) => walker.visit(node.children[1]),
  break_statement: nothing,
  continue_statement: nothing,
  block,
  for_statement: block,
  catch_clause: block,
  try_with_resources_statement(node, walker) {
    walker.block(() => node.children.slice(0, 2).map((each) => walker.visit(each)));
    for (const clause of node.children.slice(2)) walker.visit(clause);
    return undefined;
  },
};
