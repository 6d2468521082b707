// Binding patterns: plain names, and the destructuring of objects and arrays.
import type { Node } from 'oxc-parser';
import { atPosition, BUILTIN, either, memberExpr, UNKNOWN } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import { keyName } from './nodes.ts';
import type { NodeOf, Walker } from './walker.ts';

export interface Binding {
  value: Expr;
  /** Whether `value` comes from an annotation. */
  annotated: boolean;
  /** Whether the name takes a property of an object, and so may stand for a method or an export. */
  picked: boolean;
}

/** The type that a pattern is annotated with, if any. */
export function annotationOf(node: Node, walker: Walker): Expr | undefined {
  const annotation = 'typeAnnotation' in node ? (node.typeAnnotation as Node | null | undefined) : undefined;
  return annotation ? walker.visit(annotation) : undefined;
}

/** Walks a pattern whose annotation has been dealt with, calling `bind` for each name in it. */
export function destructure(
  node: Node,
  binding: Binding,
  walker: Walker,
  bind: (id: NodeOf<'Identifier'>, binding: Binding) => void,
): void {
  const inner = (target: Node, value: Expr, picked = false): void =>
    destructure(target, { value, annotated: binding.annotated, picked }, walker, bind);
  switch (node.type) {
    case 'Identifier':
      bind(node, binding);
      break;
    case 'AssignmentPattern': {
      const fallback = walker.visit(node.right);
      inner(node.left, binding.annotated ? binding.value : either(binding.value, fallback), binding.picked);
      break;
    }
    case 'RestElement':
      inner(node.argument, binding.annotated ? binding.value : BUILTIN);
      break;
    case 'ArrayPattern':
      for (const [at, element] of node.elements.entries()) {
        if (element) inner(element, element.type === 'RestElement' ? UNKNOWN : atPosition('item', binding.value, at));
      }
      break;
    case 'ObjectPattern':
      for (const property of node.properties) {
        if (property.type === 'RestElement') {
          inner(property.argument, UNKNOWN);
          continue;
        }
        const name = keyName(property.key, property.computed);
        if (name === undefined) walker.visit(property.key);
        const value = name ? walker.out.use(memberExpr(binding.value, name), property.key.start, false) : UNKNOWN;
        inner(property.value, value, name !== undefined);
      }
      break;
    default:
      // In an assignment, a target may be any member expression.
      walker.visit(node);
  }
}
