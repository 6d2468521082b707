// Which file imports which. Like every edge, these are resolved for one question and never stored.
import { unique } from '../../platform/collections.ts';
import type { Dependency } from '../../protocol/results.ts';
import { type Facts, Flag, fullName, has, type Import, nameOf, preferred, type Use } from '../facts/facts.ts';
import { importKey } from '../facts/terms.ts';
import { folderOf, joinPath } from '../folders.ts';
import type { Unit } from '../resolve/referents.ts';
import { isSettled } from '../resolve/verdict.ts';
import { definitionsIn } from './definitions.ts';
import type { View } from './view.ts';
import { walkTree } from './whole-tree.ts';

export type Edge = Omit<Dependency, 'direction'>;

const ONLY_EXPORTS = /^\s*((export|module\.exports|exports|__all__)\b[^(]*|[\w$\s,'"]*)$/;

/** Whether a use is only part of an import. */
export function isImport({ expr, line }: Use, { symbols, imports }: Facts): boolean {
  if (expr.op === 'member' && expr.of.op === 'module') return true;
  return (
    imports.some((each) => each.line === line) || symbols.some((each) => has(each, Flag.alias) && each.line === line)
  );
}

/** Whether a use is no more than an import or an export. */
export function onlyPassesOn(view: View, { path, facts }: Unit, use: Use): boolean {
  return !use.call && !use.within && (isImport(use, facts) || ONLY_EXPORTS.test(view.lines(path).slice(use.line)));
}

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
    const referents = view.resolver.referents(unit, expr, preferred(space));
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
  const uses =
    unit.language.sharesNames && names?.size !== 0
      ? unit.facts.uses.filter(({ expr }) => !names || names.has(nameOf(expr) ?? ''))
      : [];
  const implied = edgesByUse(view, unit, uses).filter(({ target }) => !written.some((edge) => edge.target === target));
  const distinct = new Map(
    [...written, ...implied].map((edge) => [`${edge.line} ${edge.target ?? `\0${edge.specifier}`}`, edge]),
  );
  return [...distinct.values()].sort((a, b) => a.line - b.line);
}

/** The word that an import of this file is likely to end in. */
function keyOf(path: string): string {
  const stem = path.replace(/\.\w+$/, '');
  return importKey(/(^|\/)(index|__init__|mod)$/.test(stem) ? folderOf(stem) : stem);
}

async function edgesWhere(view: View, paths: string[], isWanted: (edge: Edge) => boolean): Promise<Edge[]> {
  if (paths.length === 0) return [];
  await view.require(view.pending());
  const shared = paths.map((path) => view.load(path)).filter((unit) => unit?.language.sharesNames);
  const names = new Set(shared.flatMap(definitionsIn).map(({ symbol }) => symbol.name));
  // A file that was not fully analysed may depend on one of them if it holds a word that would name it.
  const shown = shared.flatMap(definitionsIn).filter(({ symbol }) => has(symbol, Flag.packaged | Flag.exported));
  await view.accountFor(unique([...paths.map(keyOf), ...shown.map(({ symbol }) => symbol.name)]).filter(Boolean));
  const edges: Edge[] = [];
  await walkTree(view, (unit, part) => edges.push(...importsOf(part, unit, names).filter(isWanted)));
  return edges;
}

export function importersOf(view: View, paths: string[]): Promise<Edge[]> {
  const wanted = new Set<string | null>(paths);
  return edgesWhere(view, paths, ({ target }) => wanted.has(target));
}

/** Imports that lead to no file, and could have named one of these deleted ones. */
export function formerImportersOf(view: View, paths: string[]): Promise<Edge[]> {
  const keys = new Set(paths.map(keyOf));
  const couldName = ({ path, specifier }: Edge): boolean =>
    keys.has(importKey(specifier) || importKey(joinPath(folderOf(path), specifier))) || keys.has(keyOf(specifier));
  return edgesWhere(view, paths, (edge) => edge.target === null && couldName(edge));
}
