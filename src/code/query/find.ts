import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import type { FindResult } from '../../protocol/results.ts';
import { definitionsNamed, describe, placed } from './definitions.ts';
import { definitionsLike } from './fuzzy.ts';
import { type Asking, pathFilter } from './paths.ts';
import { nearNames } from './suggestions.ts';

export async function find(asking: Asking, input: Input<'find'>): Promise<FindResult> {
  const { view } = asking;
  const isWanted = pathFilter(asking, input.path);
  const named = await (input.fuzzy ? definitionsLike : definitionsNamed)(view, input.name.trim());
  const defs = named.filter(({ unit, symbol }) => isWanted(unit.path) && (!input.kind || symbol.kind === input.kind));
  const page = withItems(paginate(defs.map(placed), input), ({ def }) => describe(view, def));
  if (defs.length > 0) return page;
  if (named.length > 0) view.account.notes.add(`the filters left out ${named.length} of that name`);
  return { ...page, suggestions: named.length > 0 ? [] : await nearNames(view, input.name) };
}
