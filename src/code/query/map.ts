// The files and definitions that most other files depend on. Only certain uses and imports count.
import { remember } from '../../platform/collections.ts';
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
import { noteAllGaps, walkTree } from './whole-tree.ts';

const DEFINITIONS_NAMED = 3;
/** The budget is what cuts the list. */
const FILES_LISTED = 5000;

type Ranked = MappedFile['definitions'][number];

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

/** How many files depend on each file and definition. A question that runs out of time leaves it for the next. */
class Tally {
  readonly counted = new Set<string>();
  /** Those of each question that counted a file. */
  readonly gaps = new Set<Map<string, string>>();
  private readonly files = new Map<string, { dependents: number; definitions: Map<string, Ranked> }>();

  count(unit: Unit, view: View): void {
    if (this.counted.has(unit.path)) return;
    const used = [...definitionsUsedBy(view, unit)];
    const imported = importsOf(view, unit).flatMap(({ target, confidence }) =>
      target && confidence === 'certain' ? target : [],
    );
    for (const path of new Set([...used.map((def) => def.unit.path), ...imported])) this.of(path).dependents++;
    for (const { unit: home, symbol } of used) {
      const { name, kind, line, signatureStart } = symbol;
      const first = (): Ranked => ({ name, qualifiedName: qualifiedName(symbol), kind, line, dependents: 0 });
      remember(this.of(home.path).definitions, `${signatureStart} ${name}`, first).dependents++;
    }
    this.counted.add(unit.path);
    this.gaps.add(view.account.gaps);
  }

  of(path: string): { dependents: number; definitions: Map<string, Ranked> } {
    return remember(this.files, path, () => ({ dependents: 0, definitions: new Map() }));
  }
}

export async function map(asking: Asking, input: Input<'map'>): Promise<List<MappedFile>> {
  const { view } = asking;
  const isWanted = pathFilter(asking, input.path);
  await view.require(view.pending());
  const tally = view.kept(Tally);
  await walkTree(view, (unit, part) => tally.count(unit, part), {
    skips: (path) => tally.counted.has(path),
    remedy: 'ask again, or raise index.waitSeconds',
  });
  for (const gaps of tally.gaps) for (const [path, why] of gaps) view.account.gaps.set(path, why);
  noteAllGaps(view);

  const files = [...tally.counted].filter(isWanted).map((path) => ({ path, dependents: tally.of(path).dependents }));
  files.sort((a, b) => b.dependents - a.dependents || compareText(a.path, b.path));
  return withItems(paginate(files, { ...input, limit: input.limit ?? FILES_LISTED }), (file) => {
    const ranked = [...tally.of(file.path).definitions.values()];
    ranked.sort((a, b) => b.dependents - a.dependents || a.line - b.line);
    return { ...file, definitions: ranked.slice(0, DEFINITIONS_NAMED).map((each) => ({ ...each })) };
  });
}
