import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import type { List, ShownDefinition } from '../../protocol/results.ts';
import { describe, lookUpSymbol, placed } from './definitions.ts';
import type { Asking } from './paths.ts';

export async function show(asking: Asking, input: Input<'show'>): Promise<List<ShownDefinition>> {
  const { view } = asking;
  const defs = await lookUpSymbol(asking, input.symbol);
  return withItems(paginate(defs.map(placed), input), ({ def, path }) => {
    const { startLine, endLine } = def.symbol;
    return { ...describe(view, def), startLine, source: view.lines(path).slice(startLine, endLine) };
  });
}
