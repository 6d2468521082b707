// The generic types of .NET whose type arguments are followed. Each file gets aliases for those that it names,
// after all its other scopes, so that a `List<T>` of the tree's own comes first.
import { remember } from '../../../platform/collections.ts';
import { binary, listExpr, lookupExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, itemsOf, newSymbol, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import { words } from '../natives.ts';
import { endingWith } from './names.ts';

type Shape = (types: Expr[]) => Expr;

export function functionType(parameters: Expr[], returns: Expr): Expr {
  const symbol = newSymbol('', 'function', 0, Space.value);
  symbol.parameters = listExpr(parameters);
  symbol.returns = returns;
  return symbolExpr(symbol);
}

const SHAPES: [ReadonlySet<string>, Shape][] = [
  [
    words(`List IList IReadOnlyList ICollection IReadOnlyCollection IEnumerable IAsyncEnumerable IOrderedEnumerable
      IQueryable HashSet ISet IReadOnlySet SortedSet Queue Stack Collection ReadOnlyCollection ObservableCollection
      ImmutableArray ImmutableList Span ReadOnlySpan`),
    ([item = UNKNOWN]) => unary('list', item),
  ],
  [
    words(`Dictionary IDictionary IReadOnlyDictionary SortedDictionary SortedList ConcurrentDictionary
      ImmutableDictionary`),
    ([key = UNKNOWN, value = UNKNOWN]) => binary('map', key, value),
  ],
  [words('KeyValuePair'), (types) => unary('tuple', listExpr(types))],
  [words('Task ValueTask'), ([result = UNKNOWN]) => unary('promise', result)],
  [words('Func Converter'), (types) => functionType(types.slice(0, -1), types.at(-1) ?? UNKNOWN)],
  [words('Action Predicate'), (types) => functionType(types, UNKNOWN)],
];

const preludes = new WeakMap<Walker, { owner: SymbolFact; extend(levels: Expr): Expr }>();

function declareAlias(name: string, count: number, shape: Shape, walker: Walker): void {
  const alias = walker.out.declare(name, 'type', Flag.member, 0, Space.type);
  const parameters = walker.out.inside(alias, () =>
    Array.from({ length: count }, () => symbolExpr(walker.out.declare('T', 'type', Flag.typeParameter, 0, Space.both))),
  );
  alias.generics = listExpr(parameters);
  alias.value = shape(parameters.map((each) => unary('instance', each)));
}

/** The meaning of a bare name with this many type arguments, if it may be one of those types. */
export function standardMeaning(name: string, count: number, walker: Walker): Expr | undefined {
  const shape = count > 0 ? SHAPES.find(([names]) => names.has(name))?.[1] : undefined;
  if (!shape) return undefined;
  const { owner, extend } = remember(preludes, walker, () => {
    const owner = walker.out.declare('', 'namespace', 0, 0, Space.both);
    owner.parent = undefined;
    return { owner, extend: endingWith(symbolExpr(owner)) };
  });
  if (!owner.members.some((each) => each.name === name && itemsOf(each.generics)?.length === count))
    walker.out.inside(owner, () => declareAlias(name, count, shape, walker));
  return lookupExpr(extend(walker.levels), name);
}
