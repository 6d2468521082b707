// `refs` and `callers`. No edge is stored: files are nominated by name, the search widens along every rename
// that really leads to the definition, and each use is then confirmed through scopes and imports.
import { remember } from '../../platform/collections.ts';
import type { Input } from '../../protocol/operations.ts';
import type { UsesResult } from '../../protocol/results.ts';
import {
  DEFAULT_EXPORT,
  type Expr,
  Flag,
  has,
  isCallable,
  isClass,
  itemsOf,
  Space,
  type SymbolFact,
  type Use,
  WHOLE_EXPORT,
} from '../facts/facts.ts';
import { areOne, keyOf } from '../resolve/members.ts';
import type { Arguments } from '../resolve/overloads.ts';
import type { Def, Unit } from '../resolve/referents.ts';
import { type Confidence, judge, type Target } from '../resolve/verdict.ts';
import { Candidates } from './candidates.ts';
import { lookUpSymbol } from './definitions.ts';
import { Filter } from './filters.ts';
import { onlyPassesOn } from './imports.ts';
import { mentionsOf } from './mentions.ts';
import type { Asking } from './paths.ts';
import { Sites } from './sites.ts';
import { isShared, spellingsOf } from './spellings.ts';
import type { View } from './view.ts';

interface Found {
  unit: Unit;
  use: Use;
  confidence: Confidence;
}

export const refs = (asking: Asking, input: Input<'refs'>): Promise<UsesResult> => usages(asking, input, false);
export const callers = (asking: Asking, input: Input<'callers'>): Promise<UsesResult> => usages(asking, input, true);

async function usages(asking: Asking, input: Input<'refs'>, callsOnly: boolean): Promise<UsesResult> {
  const { view } = asking;
  const filter = new Filter(asking, input);
  const defs = withoutEchoes(view, await lookUpSymbol(asking, input.symbol));
  const sites = new Sites(view);
  const search = new Search(view);
  const credited = new Map<Unit, Set<Use>>();
  const listed = new Set<string>();
  const uncalled: Found[] = [];
  const list = (found: Found, def: Def): void => {
    sites.add(found.unit, found.use, found.confidence, def);
    listed.add(placeOf(found));
  };
  for (const def of defs) {
    for (const found of await search.usesOf(def)) {
      const { unit, use, confidence } = found;
      if (callsOnly && !use.call) {
        uncalled.push(found);
        continue;
      }
      // A getter and its setter, or a class and its namespace, would each claim the same use.
      const isMerged = confidence === 'certain' && has(def.symbol, Flag.merges);
      const claimed = remember(credited, unit, () => new Set());
      if (!(isMerged && claimed.has(use))) list(found, def);
      if (isMerged) claimed.add(use);
    }
    for (const found of await search.instantiationsRunning(def)) list(found, def);
  }
  const implicit = callsOnly ? defs.find(({ symbol }) => runsUnnamed(symbol)) : undefined;
  if (implicit)
    view.account.notes.add(
      `${implicit.symbol.name} also runs where it is not called by name, which is not listed; refs lists its reads`,
    );
  const notCalled = uncalled.filter((each) => !listed.has(placeOf(each)) && !onlyPassesOn(view, each.unit, each.use));
  for (const found of uncalled) listed.add(placeOf(found));
  const mentions = await mentionsOf(view, {
    subjects: defs.map(({ unit, symbol }) => ({ path: unit.path, symbol })),
    isListed: (path, line) => listed.has(`${path}:${line}`),
    filter,
    input,
  });
  const result = { ...sites.result(defs.length, input, filter), mentions };
  const isHandedOn = notCalled.some(({ use, confidence }) => use.within && confidence === 'certain');
  if (result.total === 0 && isHandedOn && defs.some(({ symbol }) => isCallable(symbol)))
    view.account.notes.add('it may be a callback; refs lists where it is handed on');
  return callsOnly ? { ...result, notCalled: new Set(notCalled.map(placeOf)).size } : result;
}

const placeOf = ({ unit, use }: Found): string => `${unit.path}:${use.line}`;

/** Leaves out what would only repeat the sites of another: a prototype, a class's constructor, a further part. */
function withoutEchoes({ resolver }: View, defs: Def[]): Def[] {
  const asked = new Set(defs);
  const classes = new Set(defs.filter(({ symbol }) => isClass(symbol)).map(({ symbol }) => symbol.name));
  const seen = new Map<string, Def[]>();
  return defs.filter((def) => {
    const { symbol } = def;
    if (has(symbol, Flag.partial)) {
      const parts = remember(seen, keyOf(def), () => []);
      return !parts.some((part) => areOne(part, def)) && parts.push(def);
    }
    if (has(symbol, Flag.constructs) && classes.has(symbol.name)) return false;
    return !resolver.overloads.bodiesOf(def).some((body) => asked.has(body));
  });
}

/** Accessors, Python's special methods, and methods such as `[Symbol.iterator]`. */
export function runsUnnamed(symbol: SymbolFact): boolean {
  return (
    has(symbol, Flag.getter) ||
    (symbol.kind === 'method' && !has(symbol, Flag.constructs) && /^(__\w+__|\[.*\])$/.test(symbol.name))
  );
}

export class Search {
  private readonly candidates: Candidates;
  private readonly abandoned = new Set<string>();

  constructor(private readonly view: View) {
    this.candidates = new Candidates(view);
  }

  async usesOf(def: Def): Promise<Found[]> {
    // guard: search-left-in-time
    if (!(await this.hasTimeFor(def))) return [];
    const { names, places } = await this.spread(def);
    const found: Found[] = [];
    for (const [unit, spelled] of places) {
      if (!(await this.view.hasTimeFor(unit))) continue;
      for (const use of [...spelled].flatMap((name) => unit.facts.usesOf(name))) {
        const confidence = judge(this.view.resolver, unit, use.expr, use.space, { def, names });
        if (confidence) found.push({ unit, use, confidence });
      }
    }
    return found;
  }

  /** A constructor runs wherever its class is instantiated, or a subclass that has none of its own. */
  async instantiationsRunning(def: Def): Promise<Found[]> {
    const { unit, symbol } = def;
    if (!has(symbol, Flag.constructs) || !symbol.parent) return [];
    const { resolver } = this.view;
    const home = resolver.members.lineage(unit.def(symbol.parent))[has(symbol.parent, Flag.extension) ? 1 : 0];
    const meant = resolver.overloads.withBodies(def);
    const runs = (owner: Def, args?: Arguments): Confidence | undefined => {
      const all = resolver.classes.constructorsOf(
        owner,
        symbol.name === symbol.parent?.name ? undefined : symbol.name,
        args,
      );
      const match = all.find((each) => meant.includes(each.def));
      const hasRivals = (args || !unit.language.overloads) && all.length > 1;
      return match && (match.doubtful || hasRivals ? 'possible' : 'certain');
    };
    const found: Found[] = [];
    const classes = new Set(home && typeof home !== 'string' ? [home] : []);
    for (const owner of classes) {
      for (const each of await this.usesOf(owner)) {
        const { expr, call, within } = each.use;
        const args = expr.op === 'fitting' ? { unit: each.unit, items: itemsOf(expr.other) } : undefined;
        const confidence = call && runs(owner, args);
        if (confidence) found.push({ ...each, confidence: confidence === 'certain' ? each.confidence : 'possible' });
        const heir = within && isClass(within) && each.unit.def(within);
        if (heir && runs(heir)) classes.add(heir);
      }
    }
    return found;
  }

  /** A common name has thousands of definitions, and even to skip each one's files in turn would take minutes. */
  private async hasTimeFor({ unit, symbol: { name } }: Def): Promise<boolean> {
    if (await this.view.hasTimeFor(unit)) return true;
    if (this.abandoned.has(name)) return false;
    this.abandoned.add(name);
    for (const file of this.view.filesUnder('mentions', [name])) await this.view.hasTimeFor(file);
    return false;
  }

  /** Finds each file in which the definition may be used, with the names that it goes by there. */
  private async spread(def: Def): Promise<{ names: Set<string>; places: Map<Unit, Set<string>> }> {
    const { name } = def.symbol;
    const names = new Set([name]);
    const places = new Map<Unit, Set<string>>();
    const add = (units: Iterable<Unit>, spelled: string): void => {
      for (const unit of units) remember(places, unit, () => new Set()).add(spelled);
    };
    const mentioning = async (spelled: string): Promise<Iterable<Unit>> =>
      (await this.candidates.of(spelled)).mayMean(def);
    add([def.unit], name);
    if (isShared(def.symbol) && (name !== DEFAULT_EXPORT || has(def.symbol, Flag.member)))
      add(await mentioning(name), name);

    // A new name can make an unresolved import a possible match, so go round until nothing is added.
    const defaultExporters = new Set<Unit>();
    const size = (): number => names.size + [...places.values()].reduce((sum, spelled) => sum + spelled.size, 0);
    for (let before = 0; before !== size(); ) {
      before = size();
      for (const [unit, spelled] of places) {
        for (const exported of this.renamesIn(unit, spelled, { def, names })) {
          const isDefault = exported === DEFAULT_EXPORT || exported === WHOLE_EXPORT;
          if (!isDefault && !names.has(exported)) add(await mentioning(exported), exported);
          names.add(isDefault ? DEFAULT_EXPORT : exported);
          if (!isDefault || defaultExporters.has(unit)) continue;
          defaultExporters.add(unit);
          const importers = await this.candidates.ofDefaultIn(unit);
          add(await importers.mayMean(def), DEFAULT_EXPORT);
          // After `export * as page from …`, other files reach it as `page.default`.
          for (const wrapper of importers.namespacesOf(unit))
            add((await this.candidates.of(wrapper)).units, DEFAULT_EXPORT);
        }
      }
    }
    return { names, places };
  }

  /** Adds the file's own aliases of the target to `spelled`, and returns the names under which it exports it. */
  private renamesIn(unit: Unit, spelled: Set<string>, target: Target): string[] {
    const { aliases, exports } = spellingsOf(unit.facts);
    const leadsThere = (expr: Expr): boolean => judge(this.view.resolver, unit, expr, Space.both, target) !== undefined;
    const exported: string[] = [];
    for (const name of spelled) {
      for (const symbol of aliases.get(name) ?? []) {
        // A property that holds it can be reached from any file, as an export can.
        const isNewProperty = has(symbol, Flag.member) && !target.names.has(symbol.name);
        if ((spelled.has(symbol.name) && !isNewProperty) || !leadsThere({ op: 'symbol', symbol })) continue;
        spelled.add(symbol.name);
        if (isNewProperty) exported.push(symbol.name);
      }
      for (const each of exports.get(name) ?? []) {
        const isNew = !target.names.has(each.name) || each.name === DEFAULT_EXPORT || each.name === WHOLE_EXPORT;
        if (isNew && leadsThere(each.expr)) exported.push(each.name);
      }
    }
    return exported;
  }
}
