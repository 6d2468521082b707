// What the conditions around a place have shown about variables and their fields.
import type { Node } from 'oxc-parser';
import { binary } from '../../../facts/expressions.ts';
import type { Expr } from '../../../facts/facts.ts';
import { bare, propertyName } from './nodes.ts';
import type { Scope } from './scope.ts';

export interface Narrowing {
  /** What it is about, such as `this.user`. Empty once that has been assigned to. */
  path: string;
  op: 'narrowed' | 'excluded' | 'guarded';
  by: Expr;
  scope: Scope;
}

export function pathOf(wrapped: Node): string | undefined {
  const node = bare(wrapped);
  if (node.type === 'Identifier') return node.name;
  if (node.type === 'ThisExpression') return 'this';
  const name = propertyName(node);
  const object = name && node.type === 'MemberExpression' && pathOf(node.object);
  return object ? `${object}.${name}` : undefined;
}

export class Narrowings {
  private readonly active: Narrowing[] = [];

  /** Walks with more of them. These, and any that the walk adds, end with it. */
  within<Result>(more: Narrowing[] | undefined, walk: () => Result): Result {
    const { length } = this.active;
    if (more) this.add(more);
    const result = walk();
    if (this.active.length > length) this.active.length = length;
    return result;
  }

  add(more: Narrowing[]): void {
    this.active.push(...more);
  }

  forget(target: Node): void {
    const path = this.active.length > 0 ? pathOf(target) : undefined;
    for (const each of path ? this.active : []) if (`${each.path}.`.startsWith(`${path}.`)) each.path = '';
  }

  /** The value of a variable or a field at this place. */
  apply(node: Node, value: Expr, scope: Scope): Expr {
    const path = this.active.length > 0 ? pathOf(node) : undefined;
    if (!path) return value;
    let narrowed = value;
    for (const each of this.active) {
      if (each.path === path && !isShadowed(path, scope, each.scope)) narrowed = binary(each.op, narrowed, each.by);
    }
    return narrowed;
  }
}

function isShadowed(path: string, inner: Scope, outer: Scope): boolean {
  const [name = ''] = path.split('.');
  for (let scope: Scope | undefined = inner; scope && scope !== outer; scope = scope.parent) {
    if (scope.own(name).length > 0) return true;
  }
  return false;
}
