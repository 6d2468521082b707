import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import type { FindResult } from '../../protocol/results.ts';
import { definitionAt, definitionsNamed, describe, locate } from './definitions.ts';
import { definitionsLike } from './fuzzy.ts';
import { type Asking, pathFilter } from './paths.ts';
import { nearNames } from './suggestions.ts';

export async function find(asking: Asking, input: Input<'find'>): Promise<FindResult> {
  const { view } = asking;
  const isWanted = pathFilter(asking, input.path);
  const name = input.name.trim();
  const named = input.fuzzy ? await definitionsLike(view, name) : (await definitionsNamed(view, name)).map(locate);
  const defs = named.filter(({ path, kind }) => isWanted(path) && (!input.kind || kind === input.kind));
  const page = withItems(paginate(defs, input), (each) => describe(view, definitionAt(view, each)));
  if (defs.length > 0) return page;
  if (named.length > 0) view.account.notes.add(`the filters left out ${named.length} of that name`);
  return { ...page, suggestions: named.length > 0 ? [] : await nearNames(view, input.name) };
}
