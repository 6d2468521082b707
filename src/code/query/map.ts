// The files and definitions that most other files depend on. Only certain uses and imports count.
import { append, remember } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import type { List, MappedFile } from '../../protocol/results.ts';
import { type Expr, Flag, has, qualifiedName, Space } from '../facts/facts.ts';
import type { Def, Unit } from '../resolve/referents.ts';
import { isSettled } from '../resolve/verdict.ts';
import { importsOf } from './imports.ts';
import { type Asking, pathFilter } from './paths.ts';
import type { View } from './view.ts';
import { allUnits, noteAllGaps } from './whole-tree.ts';

const DEFINITIONS_NAMED = 3;
/** The budget is what cuts the list. */
const FILES_LISTED = 5000;

/** Through barrels and renames, so that the credit goes to the file that does the work. */
function definitionsUsedBy(view: View, unit: Unit): Set<Def> {
  const used = new Set<Def>();
  const seen = { [Space.value]: new Set<Expr>(), [Space.type]: new Set<Expr>() };
  for (const { expr, space: spaces } of unit.facts.uses) {
    for (const space of [Space.value, Space.type]) {
      if (!(spaces & space) || seen[space].has(expr)) continue;
      seen[space].add(expr);
      const referents = view.resolver.referents(unit, expr, space);
      const [first] = referents;
      if (first?.is !== 'definition' || first.def.unit === unit || !isSettled(referents)) continue;
      if (has(first.def.symbol, Flag.definition)) used.add(first.def);
    }
  }
  return used;
}

export async function map(asking: Asking, input: Input<'map'>): Promise<List<MappedFile>> {
  const { view } = asking;
  const isWanted = pathFilter(asking, input.path);
  const units = await allUnits(view);
  noteAllGaps(view);
  const ofDefinitions = new Map<Def, number>();
  const ofFiles = new Map<string, Set<Unit>>();
  for (const unit of units) {
    if (!(await view.hasTimeFor(unit))) continue;
    const used = [...definitionsUsedBy(view, unit)];
    for (const def of used) ofDefinitions.set(def, (ofDefinitions.get(def) ?? 0) + 1);
    const imported = importsOf(view, unit).flatMap(({ target, confidence }) =>
      target && confidence === 'certain' ? target : [],
    );
    for (const path of [...used.map((def) => def.unit.path), ...imported])
      remember(ofFiles, path, () => new Set()).add(unit);
  }

  const definitions = new Map<string, MappedFile['definitions']>();
  for (const [{ unit, symbol }, dependents] of ofDefinitions) {
    const { name, kind, line } = symbol;
    append(definitions, unit.path, { name, qualifiedName: qualifiedName(symbol), kind, line, dependents });
  }
  const files = units
    .filter(({ path }) => isWanted(path))
    .map(({ path }) => ({ path, dependents: ofFiles.get(path)?.size ?? 0 }));
  files.sort((a, b) => b.dependents - a.dependents || compareText(a.path, b.path));
  return withItems(paginate(files, { ...input, limit: input.limit ?? FILES_LISTED }), (file) => {
    const ranked = (definitions.get(file.path) ?? []).sort((a, b) => b.dependents - a.dependents || a.line - b.line);
    return { ...file, definitions: ranked.slice(0, DEFINITIONS_NAMED) };
  });
}
