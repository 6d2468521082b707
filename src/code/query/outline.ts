import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import type { Definition, List } from '../../protocol/results.ts';
import { definitionsIn, describe, placed } from './definitions.ts';
import { type Asking, sourcePath, unitAt } from './paths.ts';

export async function outline(asking: Asking, input: Input<'outline'>): Promise<List<Definition>> {
  const { view } = asking;
  const defs = definitionsIn(await unitAt(view, sourcePath(asking, input.path)));
  view.account.isAboutOneFile = true;
  return withItems(paginate(defs.map(placed), input), ({ def }) => describe(view, def));
}
