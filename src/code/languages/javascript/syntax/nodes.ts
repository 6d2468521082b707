// Questions about the shape of a node, which record nothing.
import type { Node } from 'oxc-parser';
import type { NodeOf } from './walker.ts';

export type FunctionNode = NodeOf<'FunctionExpression' | 'ArrowFunctionExpression'>;

/** The expression inside assertions that change nothing at run time. */
export function bare(node: Node): Node {
  switch (node.type) {
    case 'TSAsExpression':
    case 'TSSatisfiesExpression':
    case 'TSNonNullExpression':
    case 'TSTypeAssertion':
    case 'TSInstantiationExpression':
    case 'ChainExpression':
      return bare(node.expression);
    default:
      return node;
  }
}

export function isFunction(node: Node): node is FunctionNode {
  return node.type === 'FunctionExpression' || node.type === 'ArrowFunctionExpression';
}

export function isNamed(node: Node, name: string): boolean {
  return node.type === 'Identifier' && node.name === name;
}

export function stringOf(node: Node | null | undefined): string | undefined {
  if (node?.type === 'Literal') return typeof node.value === 'string' ? node.value : undefined;
  if (node?.type !== 'TemplateLiteral' || node.expressions.length > 0) return undefined;
  return node.quasis[0]?.value.cooked ?? undefined;
}

/** The name of a property or member, unless it is computed at run time. */
export function keyName(key: Node, computed: boolean): string | undefined {
  if (key.type === 'PrivateIdentifier') return `#${key.name}`;
  return key.type === 'Identifier' && !computed ? key.name : stringOf(key) || undefined;
}

/** The name after the last dot, if this is a member expression. */
export function propertyName(node: Node): string | undefined {
  return node.type === 'MemberExpression' ? keyName(node.property, node.computed) : undefined;
}

/** Whether this is `object.property`. */
export function isMember(node: Node, object: string, property: string): boolean {
  return node.type === 'MemberExpression' && isNamed(node.object, object) && propertyName(node) === property;
}

/** Whether this is CommonJS's object of exports. */
export function isExports(node: Node | undefined): boolean {
  return node !== undefined && (isNamed(node, 'exports') || isMember(node, 'module', 'exports'));
}

/** The specifier, if this is `require('…')`. */
export function requiredBy(node: Node): string | undefined {
  return node.type === 'CallExpression' && isNamed(node.callee, 'require') ? stringOf(node.arguments[0]) : undefined;
}

/** Whether this loads a module or picks from one, so that a variable holding it is an import. */
export function isImportLike(wrapped: Node): boolean {
  const node = bare(wrapped);
  if (node.type === 'MemberExpression') return propertyName(node) !== undefined && isImportLike(node.object);
  if (node.type !== 'AwaitExpression') return requiredBy(node) !== undefined;
  return node.argument.type === 'ImportExpression' && stringOf(node.argument.source) !== undefined;
}
