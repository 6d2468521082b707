// What depends on a symbol, or on the changes since a revision.
import { unique } from '../../../platform/collections.ts';
import { compareText } from '../../../platform/text.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Input } from '../../../protocol/operations.ts';
import { Problem } from '../../../protocol/problem.ts';
import type { ImpactResult } from '../../../protocol/results.ts';
import { qualifiedName, type SymbolFact } from '../../facts/facts.ts';
import type { Def } from '../../resolve/referents.ts';
import { byPlace, lookUpSymbol } from '../definitions.ts';
import { Filter } from '../filters.ts';
import { formerImportersOf, importersOf } from '../imports.ts';
import { mentionsOf, type Subject } from '../mentions.ts';
import type { Asking } from '../paths.ts';
import { isTestFile } from '../test-files.ts';
import type { View } from '../view.ts';
import { type Changes, changesIn } from './changes.ts';
import { changedSince } from './revision.ts';
import { Spread } from './spread.ts';

interface Start {
  spread: Spread;
  subjects: ImpactResult['subjects'];
  /** The files that changed and still exist. */
  paths: string[];
  /** The definitions among the subjects. */
  named: Subject[];
  uncompared?: string[];
}

function subjectOf(path: string, symbol: SymbolFact, isRemoved = false): ImpactResult['subjects'][number] {
  return { path, line: symbol.line, name: qualifiedName(symbol), ...(isRemoved ? { removed: true } : {}) };
}

function fromDefinitions(view: View, defs: Def[]): Start {
  const subjects = defs.map(({ unit, symbol }) => subjectOf(unit.path, symbol));
  const named = defs.map(({ unit, symbol }) => ({ path: unit.path, symbol }));
  return { spread: new Spread(view, defs), subjects, named, paths: subjects.map(({ path }) => path) };
}

async function fromRevision(view: View, revision: string): Promise<Start> {
  const files = new Map<string, Changes>();
  const { sources, uncompared } = await changedSince(view, revision);
  for (const file of sources) files.set(file.path, await changesIn(view, file));
  const { spread, subjects, named } = fromDefinitions(
    view,
    [...files.values()].flatMap(({ changed }) => changed),
  );
  const paths = [...files.keys()].filter((path) => view.tree.snapshot.sources.has(path));
  for (const [path, { removed }] of files) {
    for (const symbol of removed) {
      subjects.push(subjectOf(path, symbol, true));
      named.push({ path, symbol });
      await spread.addOrphansOf(symbol, path);
    }
  }
  const wholly = paths.filter((path) => files.get(path)?.affectsImporters);
  const deleted = [...files.keys()].filter((path) => !paths.includes(path));
  subjects.push(...wholly.map((path) => ({ path, line: 1, name: null })));
  // One that defined nothing has no other subject.
  const bare = deleted.filter((path) => files.get(path)?.removed.length === 0);
  subjects.push(...bare.map((path) => ({ path, line: 1, name: null, removed: true as const })));
  for (const edge of [...(await importersOf(view, wholly)), ...(await formerImportersOf(view, deleted))])
    spread.addImporter(edge);
  if (deleted.length > 0)
    view.account.notes.add('the users of a deleted file are found by its name and the names that it defined');
  return { spread, subjects, paths, named, uncompared };
}

export async function impact(asking: Asking, input: Input<'impact'>): Promise<ImpactResult> {
  const { view } = asking;
  const { symbol, diff, depth = LIMITS.impactDepth } = input;
  if (Boolean(symbol) === Boolean(diff))
    throw new Problem('bad-usage', {
      cause: 'Give either a symbol or diff.',
      remedy: 'For the working changes, give --diff, or as an argument diff: "HEAD".',
    });
  const filter = new Filter(asking, input);
  const { spread, subjects, paths, named, uncompared } = diff
    ? await fromRevision(view, diff)
    : fromDefinitions(view, await lookUpSymbol(asking, symbol ?? ''));
  const { items, stopped } = await spread.run(depth);
  const tests = unique([...paths, ...items.map(({ path }) => path)].filter(isTestFile)).sort(compareText);
  const isListed = (path: string, line: number): boolean => spread.directUses.has(`${path}:${line}`);
  const mentions = await mentionsOf(view, { subjects: named, isListed, filter, input });
  const kept = filter.apply(items);
  return {
    ...filter.page(kept, input),
    subjects: subjects.sort(byPlace),
    tests,
    stopped,
    mentions,
    ...(uncompared ? { uncompared } : {}),
  };
}
