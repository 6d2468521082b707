// A function or class takes the name of the variable, property or export that it is assigned to.
import type { Node, Span } from 'oxc-parser';
import type { DefinitionKind } from '../../../../protocol/results.ts';
import { Flag, Space, type SymbolFact } from '../../../facts/facts.ts';
import { walkClass } from './classes.ts';
import { bodyStart, walkFunction } from './functions.ts';
import { bare, isFunction } from './nodes.ts';
import type { Frame, Walker } from './walker.ts';

export function isDefinitionValue(value: Node | null | undefined): boolean {
  const node = value && bare(value);
  return node ? isFunction(node) || node.type === 'ClassExpression' : false;
}

/** The kind of a name that holds `value`. */
export function kindFor(value: Node | null | undefined, isMember: boolean): DefinitionKind {
  if (!value || !isDefinitionValue(value)) return isMember ? 'property' : 'variable';
  if (bare(value).type === 'ClassExpression') return 'class';
  return isMember ? 'method' : 'function';
}

/** Places `symbol` over `declaration` and walks the value that it is given. */
export function defineAs(
  symbol: SymbolFact,
  { declaration, at, value }: { declaration: Span; at: number; value: Node | null | undefined },
  walker: Walker,
  receiver?: Omit<Frame, 'returned'>,
): void {
  const node = value && bare(value);
  if (!value || !node || !(isFunction(node) || node.type === 'ClassExpression')) {
    const opensBlock = node?.type === 'ObjectExpression' || node?.type === 'ArrayExpression';
    const lineEnd = walker.out.lines.startOf(walker.out.lines.lineAt(node?.start ?? declaration.end) + 1);
    walker.place(symbol, declaration, at, Math.min(declaration.end, opensBlock ? node.start + 1 : lineEnd));
    if (value) symbol.value = walker.out.inside(symbol, () => walker.visit(value));
    return;
  }
  symbol.flags |= Flag.definition;
  walker.place(symbol, declaration, at, bodyStart(node));
  // The assertions that `bare` passed over still mention types.
  for (let outer = value; outer !== node && 'expression' in outer; outer = outer.expression as Node) {
    const { typeAnnotation, typeArguments } = outer as { typeAnnotation?: Node; typeArguments?: Node };
    walker.out.inside(symbol, () => walker.visit(typeAnnotation ?? typeArguments));
  }
  if (isFunction(node)) {
    walkFunction(node, walker, symbol, receiver);
  } else {
    symbol.space = Space.both;
    walkClass(node, symbol, walker);
  }
}
