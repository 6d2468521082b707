import { append } from '../../../../platform/collections.ts';
import { Flag, has, type Space, type SymbolFact } from '../../../facts/facts.ts';

/** What is declared directly in a `module` or `namespace` is a definition; variables elsewhere are locals. */
export type ScopeKind = 'module' | 'namespace' | 'function' | 'block';

export class Scope {
  private names: Map<string, SymbolFact[]> | undefined;

  constructor(
    readonly kind: ScopeKind,
    readonly parent?: Scope,
  ) {}

  get isTopLevel(): boolean {
    return this.kind === 'module' || this.kind === 'namespace';
  }

  /** Where a `var` declared here belongs. */
  get hoisted(): Scope {
    return this.kind === 'block' && this.parent ? this.parent.hoisted : this;
  }

  bind(symbol: SymbolFact, name: string = symbol.name): void {
    this.names ??= new Map();
    append(this.names, name, symbol);
  }

  own(name: string): SymbolFact[] {
    return this.names?.get(name) ?? [];
  }

  lookUp(name: string, space: Space): SymbolFact | undefined {
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      const symbols = scope.names?.get(name);
      const symbol = symbols && primary(symbols, space);
      if (symbol) return symbol;
    }
    return undefined;
  }
}

/** Of the declarations that share a name, the one that a use is credited to. */
function primary(symbols: SymbolFact[], space: Space): SymbolFact | undefined {
  let best: SymbolFact | undefined;
  for (const symbol of symbols) {
    if (symbol.space & space && (!best || rank(symbol) > rank(best))) best = symbol;
  }
  return best;
}

function rank(symbol: SymbolFact): number {
  if (symbol.kind === 'namespace') return 0;
  if (has(symbol, Flag.alias)) return 1;
  return symbol.kind === 'interface' ? 2 : 3;
}
