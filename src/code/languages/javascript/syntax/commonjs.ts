// Exports made by assigning to `module.exports` and `exports`, by hand or by a compiler.
import type { Node } from 'oxc-parser';
import { moduleExpr, orElse, starredExpr, THIS_MODULE, UNKNOWN } from '../../../facts/expressions.ts';
import { type Expr, WHOLE_EXPORT } from '../../../facts/facts.ts';
import { noteInheritance, walkAssignment } from './assignments.ts';
import { exportValue } from './esm.ts';
import { walkCall } from './expressions.ts';
import {
  bare,
  isExports,
  isFunction,
  isMember,
  isNamed,
  keyName,
  propertyName,
  requiredBy,
  stringOf,
} from './nodes.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

function exportAll(from: Node, walker: Walker): void {
  const specifier = requiredBy(from);
  walker.visit(from);
  if (specifier === undefined) return;
  walker.out.stars.push(moduleExpr(specifier));
  // Unlike `export *`, a spread overwrites what was exported before it.
  for (const earlier of walker.out.exports) {
    if (earlier.expr.op !== 'either') earlier.expr = orElse(earlier.expr, starredExpr(earlier.name));
  }
}

function exportProperties(object: NodeOf<'ObjectExpression'>, walker: Walker): void {
  walker.isModule = true;
  for (const property of object.properties) {
    if (property.type === 'SpreadElement') {
      exportAll(property.argument, walker);
      continue;
    }
    const name = keyName(property.key, property.computed);
    if (name === undefined) walker.visitAll([property.key, property.value]);
    else exportValue(name, { declaration: property, at: property.key.start, value: property.value }, walker);
  }
}

function assignment(node: NodeOf<'AssignmentExpression'>, walker: Walker): Expr {
  const { left, right } = node;
  if (node.operator !== '=') return walkAssignment(node, walker);
  const value = bare(right);
  const whole = isMember(left, 'module', 'exports');
  const name = left.type === 'MemberExpression' && isExports(left.object) ? propertyName(left) : undefined;
  if (!whole && name === undefined) return walkAssignment(node, walker);

  if (value.type === 'AssignmentExpression' || value.type === 'UnaryExpression') {
    const inner = walker.visit(value);
    // Compilers start with `exports.a = exports.b = void 0`, which defines nothing.
    if (inner.op !== 'builtin') walker.export(name ?? WHOLE_EXPORT, inner);
    return inner;
  }
  if (whole && value.type === 'ObjectExpression') {
    exportProperties(value, walker);
    return THIS_MODULE;
  }
  const at = left.type === 'MemberExpression' ? left.property.start : left.start;
  return exportValue(name ?? WHOLE_EXPORT, { declaration: node, at, value: right }, walker);
}

/** What the getter in `{ get() { return x } }` returns. */
function gotten(descriptor: Node | undefined): Node | undefined {
  if (descriptor?.type !== 'ObjectExpression') return undefined;
  const getter = descriptor.properties.find((each) => each.type === 'Property' && isNamed(each.key, 'get'));
  const body = getter?.type === 'Property' && isFunction(getter.value) ? getter.value.body : undefined;
  if (body?.type !== 'BlockStatement') return body ?? undefined;
  return body.body[0]?.type === 'ReturnStatement' ? (body.body[0].argument ?? undefined) : undefined;
}

function call(node: NodeOf<'CallExpression'>, walker: Walker): Expr {
  const [first, second, third] = node.arguments;
  if (
    first &&
    isExports(second) &&
    (isNamed(node.callee, '__exportStar') || propertyName(node.callee) === '__exportStar')
  ) {
    exportAll(first, walker);
    return UNKNOWN;
  }
  noteInheritance(node, walker);
  if (!isExports(first)) return walkCall(node, walker);
  if (isMember(node.callee, 'Object', 'assign')) {
    for (const source of node.arguments.slice(1)) {
      if (source.type === 'ObjectExpression') exportProperties(source, walker);
      else exportAll(source, walker);
    }
    return THIS_MODULE;
  }
  const name = stringOf(second);
  const value = isMember(node.callee, 'Object', 'defineProperty') ? gotten(third) : undefined;
  if (!name || !value || !second) return walkCall(node, walker);
  return exportValue(name, { declaration: node, at: second.start, value }, walker);
}

export const commonJsVisitors: Visitors = { AssignmentExpression: assignment, CallExpression: call };
