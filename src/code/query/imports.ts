// Which file imports which. Like every edge, these are resolved for one question and never stored.
import type { Dependency } from '../../protocol/results.ts';
import { fullName, type Import, nameOf, Space, type Use } from '../facts/facts.ts';
import { importKey } from '../facts/terms.ts';
import { folderOf } from '../folders.ts';
import type { Unit } from '../resolve/referents.ts';
import { isSettled } from '../resolve/verdict.ts';
import { definitionsIn } from './definitions.ts';
import type { View } from './view.ts';
import { allUnits } from './whole-tree.ts';

export type Edge = Omit<Dependency, 'direction'>;

function edgesOf(view: View, unit: Unit, { specifier, line, name }: Import): Edge[] {
  const target = view.resolveModule(unit, specifier);
  const edge = (to: string | null, isSure: boolean): Edge => ({
    path: unit.path,
    line,
    specifier,
    target: to,
    confidence: isSure ? 'certain' : 'possible',
  });
  if (target.is !== 'files') return [edge(null, target.is === 'outside')];
  const isSure = !target.doubtful && target.paths.length === 1;
  return target.paths.flatMap((path) => {
    // `from package import name` loads the package, and also the name if that is a module.
    const inner = name === undefined ? undefined : view.submodule(unit.language, path, name);
    const loaded = [path, inner ?? []].flat().filter((each) => !each.endsWith('/') && each !== unit.path);
    return loaded.map((each) => edge(each, isSure));
  });
}

/** Where files see each other with no import of a file, the first use of each other file stands for one. */
function edgesByUse(view: View, unit: Unit, uses: Use[]): Edge[] {
  const edges = new Map<string, Edge>();
  for (const { expr, space, line } of uses.toSorted((a, b) => a.line - b.line)) {
    const referents = view.resolver.referents(unit, expr, space & Space.value ? Space.value : Space.type);
    const confidence = isSettled(referents) ? 'certain' : 'possible';
    for (const referent of referents) {
      if (referent.is !== 'definition' || referent.def.unit === unit) continue;
      const { unit: home, symbol } = referent.def;
      const known = edges.get(home.path);
      if (!known || (known.confidence === 'possible' && confidence === 'certain'))
        edges.set(home.path, { path: unit.path, line, specifier: fullName(symbol), target: home.path, confidence });
    }
  }
  return [...edges.values()];
}

/** One edge for each line and target. With `names`, only their uses are followed. */
export function importsOf(view: View, unit: Unit, names?: ReadonlySet<string>): Edge[] {
  const written = unit.facts.imports.flatMap((each) => edgesOf(view, unit, each));
  const uses = unit.language.sharesNames
    ? unit.facts.uses.filter(({ expr }) => !names || names.has(nameOf(expr) ?? ''))
    : [];
  const implied = edgesByUse(view, unit, uses).filter(({ target }) => !written.some((edge) => edge.target === target));
  const distinct = new Map(
    [...written, ...implied].map((edge) => [`${edge.line} ${edge.target ?? `\0${edge.specifier}`}`, edge]),
  );
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

export async function importersOf(view: View, paths: string[]): Promise<Edge[]> {
  if (paths.length === 0) return [];
  const wanted = new Set<string | null>(paths);
  // A file that was not fully analysed may import one of them if it holds the word that would name it.
  const words = paths.map((path) => {
    const stem = path.replace(/\.\w+$/, '');
    return importKey(/(^|\/)(index|__init__)$/.test(stem) ? folderOf(stem) : stem);
  });
  await view.unitsWith('mentions', words.filter(Boolean));
  const units = await allUnits(view);
  const names = new Set(paths.flatMap((path) => definitionsIn(view.load(path))).map(({ symbol }) => symbol.name));
  const edges: Edge[] = [];
  for (const unit of units)
    if (await view.hasTimeFor(unit))
      edges.push(...importsOf(view, unit, names).filter(({ target }) => wanted.has(target)));
  return edges;
}
