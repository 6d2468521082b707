// Calls, members and `new`: the uses in them, and what they evaluate to.
import { callExpr, eitherOf, memberExpr, NOTHING, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, nameOf, Space } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';
import { possibleCall, walkString } from './callables.ts';
import { dotted, isName, literalOf, meaningOf, usedClass } from './names.ts';

const TAKE_CALLBACKS = words(`
  call_user_func call_user_func_array forward_static_call array_map array_filter array_reduce array_walk
  array_walk_recursive usort uasort uksort preg_replace_callback register_shutdown_function set_error_handler
  set_exception_handler spl_autoload_register ob_start`);

/** Walks a call of something that has a name. `name(...)` makes a closure of it instead. */
function call(node: SyntaxNode, callee: Expr, id: SyntaxNode, walker: Walker): Expr {
  const args = child(node, 'arguments')?.children ?? [];
  if (args[0]?.type === 'variadic_placeholder') return possibleCall(callee, id, walker) ?? UNKNOWN;
  const called = walker.use(callee, id, { call: true, args: UNKNOWN });
  const takesCallback = node.type === 'function_call_expression' && TAKE_CALLBACKS.has(nameOf(callee) ?? '');
  for (const argument of args) {
    const value = argument.children.at(-1);
    if (takesCallback && value?.type.endsWith('string')) walkString(value, walker, true);
    else walker.visit(argument);
  }
  return callExpr(called);
}

/** `define('NAME', …)` takes a full name, whatever namespace it stands in. */
function defineConstant(node: SyntaxNode, walker: Walker): boolean {
  const [first, ...rest] = child(node, 'arguments')?.children ?? [];
  const written = literalOf(first?.children[0], walker);
  if (!first || !written || !/^[\w\\]*\w$/.test(written)) return false;
  const parts = dotted(written).split('.');
  const word = { name: parts.pop() ?? '', start: first.start };
  const symbol = walker.out.inside(walker.package(parts.join('.'), node.start), () =>
    walker.define(word, node, 'variable', Flag.packaged | Flag.annotated, { space: Space.value }),
  );
  for (const argument of rest) walker.visit(argument);
  symbol.value = UNKNOWN;
  return true;
}

function functionCall(node: SyntaxNode, walker: Walker): Expr | undefined {
  const id = child(node, 'function');
  if (!id || !isName(id)) return walker.visitChildren(node);
  if (/^\\?define$/.test(walker.text(id)) && defineConstant(node, walker)) return NOTHING;
  return call(node, meaningOf(walker.text(id), 'function', walker), id, walker);
}

/** Any kind of `->name` or `::name`, called or not. */
const access: Visitor = (node, walker) => {
  const [owner, id, args] = node.children;
  const isScoped = !child(node, 'object');
  const receiver = isScoped ? usedClass(owner, walker) : walker.visit(owner);
  const isStaticProperty = node.type === 'scoped_property_access_expression' && id?.type === 'variable_name';
  if (!id || !(id.type === 'name' || isStaticProperty)) return void [id, args].map((each) => walker.visit(each));
  const name = walker.text(id).replace('$', '');
  if (args) return call(node, memberExpr(receiver, name), id, walker);
  return isScoped && name === 'class' ? UNKNOWN : walker.member(receiver, { name, start: id.start });
};

function instantiate(node: SyntaxNode, walker: Walker): Expr {
  const [type, ...rest] = node.children;
  const made = usedClass(type, walker, { call: true });
  for (const part of rest) walker.visit(part);
  if (type?.type === 'anonymous_class') return made;
  // The class in a variable is a string, which says nothing.
  return isName(type) ? callExpr(made, UNKNOWN, 'new') : UNKNOWN;
}

const constant: Visitor = (node, walker) => walker.use(meaningOf(walker.text(node), 'const', walker), node);
const last: Visitor = (node, walker) =>
  node.children.map((each) => (each.field === 'name' ? UNKNOWN : walker.visit(each))).at(-1);
const scalar: Visitor = (node, walker) => walker.visitChildren(node) ?? NOTHING;
const label: Visitor = () => undefined;

export const expressionVisitors: Visitors = {
  name: constant,
  qualified_name: constant,
  relative_name: constant,
  function_call_expression: functionCall,
  member_call_expression: access,
  nullsafe_member_call_expression: access,
  scoped_call_expression: access,
  member_access_expression: access,
  nullsafe_member_access_expression: access,
  scoped_property_access_expression: access,
  class_constant_access_expression: access,
  object_creation_expression: instantiate,
  attribute: instantiate,
  subscript_expression(node, walker) {
    // A key names nothing.
    const [collection = UNKNOWN] = node.children.map((each) => (each.type === 'string' ? NOTHING : walker.visit(each)));
    return unary('element', collection);
  },
  argument: last,
  parenthesized_expression: last,
  clone_expression: last,
  error_suppression_expression: last,
  match_expression: last,
  match_conditional_expression: last,
  match_default_expression: last,
  match_block: (node, walker) => eitherOf(node.children.map((each) => walker.visit(each))),
  throw_expression: scalar,
  unary_op_expression: scalar,
  null: scalar,
  boolean: scalar,
  integer: scalar,
  float: scalar,
  named_label_statement: label,
  goto_statement: label,
};
