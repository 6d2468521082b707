// Python binds names as statements run, so which binding a use sees depends on where it stands.
import { append, unique } from '../../../../platform/collections.ts';
import { eitherOf, NOTHING, orElse, starredExpr, symbolExpr } from '../../../facts/expressions.ts';
import type { Expr, SymbolFact } from '../../../facts/facts.ts';

interface Binding {
  symbol: SymbolFact;
  /** The offset from which it holds. */
  from: number;
  /** Whether it is outside every `if`, loop and `try` of its scope, and so replaces those before it. */
  always: boolean;
}

export class Scope {
  readonly bindings = new Map<string, Binding[]>();
  /** Names that `global` or `nonlocal` sends to another scope. */
  readonly borrowed = new Map<string, Scope>();
  /** How many conditional statements surround the point being walked. */
  conditions = 0;
  /** The offsets of its star imports, any of which may rebind any name. */
  readonly stars: number[] = [];

  constructor(
    readonly kind: 'module' | 'class' | 'function' | 'comprehension',
    readonly parent?: Scope,
    /** The class, for a class's scope. */
    readonly owner?: SymbolFact,
  ) {}

  bind(symbol: SymbolFact, from: number, always = this.conditions === 0): void {
    append(this.bindings, symbol.name, { symbol, from, always });
  }

  symbols(name: string): SymbolFact[] {
    return unique((this.bindings.get(name) ?? []).map(({ symbol }) => symbol));
  }

  /** What a name means at an offset in this scope, or `undefined` if the file does not bind it. */
  lookUp(name: string, at: number): Expr | undefined {
    let runsInOrder = true;
    for (let scope: Scope | undefined = this; scope; scope = scope.borrowed.get(name) ?? scope.parent) {
      // A method does not see the names of its class.
      const all = scope.kind === 'class' && scope !== this ? undefined : scope.bindings.get(name);
      const earlier = runsInOrder ? all?.filter(({ from }) => from <= at) : all;
      if (earlier?.length) {
        const boundAt = earlier.at(-1)?.from ?? 0;
        const mayBeRebound = scope.stars.some((star) => boundAt < star && (!runsInOrder || star < at));
        return mayBeRebound ? orElse(meaningOf(earlier), starredExpr(name)) : meaningOf(earlier);
      }
      if (all && scope.kind !== 'class') return meaningOf(all);
      if (scope.kind === 'function') runsInOrder = false;
    }
    return undefined;
  }
}

function meaningOf(bindings: Binding[]): Expr {
  const [only] = bindings;
  if (only && bindings.length === 1) return symbolExpr(only.symbol);
  const live = unique(
    bindings
      .slice(
        Math.max(
          0,
          bindings.findLastIndex(({ always }) => always),
        ),
      )
      .map(({ symbol }) => symbol),
  );
  // `except ImportError: yaml = None` is no rival to the import.
  const real = live.filter((symbol) => symbol.value !== NOTHING);
  const meaning = eitherOf((real.length > 0 ? real : live).map(symbolExpr));
  return meaning.op === 'unknown' ? eitherOf(live.slice(-2).map(symbolExpr)) : meaning;
}
