// Which file imports which. Like every edge, these are resolved for one question and never stored.
import type { Dependency } from '../../protocol/results.ts';
import type { Import } from '../facts/facts.ts';
import { importKey } from '../facts/terms.ts';
import { folderOf } from '../folders.ts';
import type { Unit } from '../resolve/referents.ts';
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

/** One edge for each line and target. */
export function importsOf(view: View, unit: Unit): Edge[] {
  const edges = unit.facts.imports.flatMap((each) => edgesOf(view, unit, each));
  const distinct = new Map(edges.map((edge) => [`${edge.line} ${edge.target ?? `\0${edge.specifier}`}`, edge]));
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
  const edges: Edge[] = [];
  for (const unit of await allUnits(view))
    if (await view.hasTimeFor(unit)) edges.push(...importsOf(view, unit).filter(({ target }) => wanted.has(target)));
  return edges;
}
