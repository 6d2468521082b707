import { append, remember } from '../../platform/collections.ts';
import {
  alternativesOf,
  type Export,
  type Expr,
  type Facts,
  Flag,
  has,
  nameOf,
  type SymbolFact,
} from '../facts/facts.ts';

/** One file's aliases and exports, by the name that each ends in. */
export interface Spellings {
  /** Imports and locals that stand for something of that name. */
  aliases: Map<string, SymbolFact[]>;
  exports: Map<string, Export[]>;
}

/** Whether another file can name it. */
export function isShared(symbol: SymbolFact): boolean {
  return has(symbol, Flag.exported | Flag.member | Flag.global | Flag.handedOut | Flag.packaged);
}

const known = new WeakMap<Facts, Spellings>();

function file<T>(map: Map<string, T[]>, expr: Expr | undefined, item: T): void {
  if (!expr) return;
  for (const name of alternativesOf(expr).map(nameOf)) {
    if (name && map.get(name)?.at(-1) !== item) append(map, name, item);
  }
}

export function spellingsOf(facts: Facts): Spellings {
  return remember(known, facts, () => {
    const spellings: Spellings = { aliases: new Map(), exports: new Map() };

    for (const each of facts.exports) file(spellings.exports, each.expr, each);
    for (const symbol of facts.symbols)
      file(spellings.aliases, has(symbol, Flag.alias) ? symbol.value : symbol.forwards, symbol);
    return spellings;
  });
}
