// Which definitions a file sees. One in a file that it does not include is reached through a prototype.
import { remember } from '../../../platform/collections.ts';
import { type Facts, Flag, fullName, has, type SymbolFact } from '../../facts/facts.ts';
import type { Placed, Reach } from '../language.ts';

const announced = new WeakMap<Facts, Set<string>>();

/** Whether a file has said, as `class Cart;` does, that there is such a type. */
function announces({ facts }: Placed, type: SymbolFact): boolean {
  const names = remember(
    announced,
    facts,
    () => new Set(facts.exports.map(({ expr }) => (expr.op === 'symbol' ? fullName(expr.symbol) : ''))),
  );
  return names.has(fullName(type));
}

const isHeader = ({ path }: Placed): boolean => !/\.c(c|pp|xx|\+\+)?$/i.test(path);

export function reach(from: Placed, to: Placed, symbol: SymbolFact, isIncluded: () => boolean): Reach {
  if (from === to || isIncluded()) return 'sure';
  // A header also sees what the files that include it have declared.
  const isPrivate = has(symbol, Flag.included) || (symbol.kind === 'property' && !isOutOfLine(symbol));
  if (isPrivate && !isHeader(from) && !isHeader(to)) return 'no';
  return /^(class|struct|enum)$/.test(symbol.kind) && announces(from, symbol) ? 'sure' : 'maybe';
}

const isOutOfLine = ({ parent }: SymbolFact): boolean => parent !== undefined && has(parent, Flag.extension);
