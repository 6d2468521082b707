// Follows uses outward from what changed, nearest and surest first, and keeps count of what it leaves unfollowed.
import { compareText } from '../../../platform/text.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import type { Dependent, ImpactResult } from '../../../protocol/results.ts';
import {
  type Expr,
  Flag,
  fullName,
  has,
  nameOf,
  ownerOf,
  preferred,
  qualifiedName,
  type SymbolFact,
  type Use,
} from '../../facts/facts.ts';
import type { Def, Referent, Unit } from '../../resolve/referents.ts';
import type { Confidence } from '../../resolve/verdict.ts';
import { byPlace } from '../definitions.ts';
import { type Edge, onlyPassesOn } from '../imports.ts';
import { isTestFile } from '../test-files.ts';
import { runsUnnamed, Search } from '../usages.ts';
import type { View } from '../view.ts';

function unaliased(expr: Expr): Expr {
  return (expr.op === 'symbol' && has(expr.symbol, Flag.alias) && expr.symbol.value) || expr;
}

/** The specifier of the import that an expression is, or is a member of. */
function importedFrom(expr: Expr): string | undefined {
  let inner = expr;
  while (inner.op === 'member') inner = inner.of;
  for (inner = unaliased(inner); inner.op === 'member'; ) inner = inner.of;
  return inner.op === 'module' ? inner.name : undefined;
}

interface Reached {
  dependent: Dependent;
  /** Undefined for a file's top level, which has no users to follow. */
  def: Def | undefined;
  isCall: boolean;
}

export class Spread {
  /** Each `path:line` that uses a subject itself. */
  readonly directUses = new Set<string>();
  private readonly reached = new Map<Def | string, Reached>();
  private readonly followed = new Map<Def, Confidence>();
  private readonly search: Search;

  constructor(
    private readonly view: View,
    private readonly seeds: Def[],
  ) {
    this.search = new Search(view);
  }

  /** An importer of a file that has changed as a whole, and its uses of whatever it imports from there. */
  addImporter({ path, line, specifier, target }: Edge): void {
    const via = target ?? specifier;
    this.add(path, undefined, { line, call: true }, 1, 'possible', via);
    const unit = this.view.load(path);
    for (const use of unit?.facts.uses ?? [])
      if (unit && importedFrom(use.expr) === specifier) this.addUse(unit, use, 1, 'possible', via);
  }

  /** What a removed definition leaves behind: uses of its name that no longer lead anywhere. */
  async addOrphansOf(symbol: SymbolFact, path: string): Promise<void> {
    const isShared = has(symbol, Flag.exported | Flag.member | Flag.global | Flag.packaged);
    for (const unit of await this.view.unitsWith('mentions', [symbol.name])) {
      for (const use of isShared || unit.path === path ? unit.facts.uses : []) {
        const { expr, space } = use;
        if (nameOf(unaliased(expr)) !== symbol.name) continue;
        // A member of some unknown value was never a function at the top of a file.
        if (expr.op === 'member' && !has(symbol, Flag.member | Flag.packaged) && importedFrom(expr) === undefined)
          continue;
        const referents = this.view.resolver.referents(unit, expr, preferred(space));
        // A name that no package of the tree has any more is taken to be from outside.
        const isLost = (each: Referent): boolean =>
          each.is === 'open' || (each.is === 'outside' && each.packages?.includes(fullName(symbol)) === true);
        if (referents.some(isLost)) this.addUse(unit, use, 1, 'possible', qualifiedName(symbol));
      }
    }
  }

  async run(deepest: number): Promise<Pick<ImpactResult, 'items' | 'stopped'>> {
    let frontier = this.seeds.map((def): [Def, Confidence] => [def, 'certain']);
    for (let depth = 1; ; depth++) {
      const room = depth === 1 ? frontier.length : Math.max(0, LIMITS.impactDefinitions - this.followed.size);
      for (const [def, confidence] of frontier.slice(0, room)) await this.follow(def, confidence, depth);
      const isFull = frontier.length > room;
      frontier = this.unfollowed();
      if (frontier.length === 0) return { items: this.items(), stopped: null };
      if (!isFull && depth < deepest) continue;
      const why = isFull
        ? `at most ${LIMITS.impactDefinitions} definitions are followed`
        : 'that is the depth asked for';
      // guard: impact-stop
      return { items: this.items(), stopped: { depth, unfollowed: frontier.length, why } };
    }
  }

  /** One that was followed as possible and is now certain is followed again. */
  private unfollowed(): [Def, Confidence][] {
    const waiting = [...this.reached.values()].flatMap(({ def, dependent: { confidence } }): [Def, Confidence][] => {
      const was = def && this.followed.get(def);
      return def && was !== 'certain' && was !== confidence ? [[def, confidence]] : [];
    });
    return waiting.sort(([, a], [, b]) => compareText(a, b));
  }

  private async follow(def: Def, inherited: Confidence, depth: number): Promise<void> {
    this.followed.set(def, inherited);
    const { unit, symbol } = def;
    const via = qualifiedName(symbol);
    for (const found of [...(await this.search.usesOf(def)), ...(await this.search.instantiationsRunning(def))])
      this.addUse(found.unit, found.use, depth, inherited === 'certain' ? found.confidence : 'possible', via);
    // What runs without being named may run wherever its class is used.
    const owner = runsUnnamed(symbol) ? ownerOf(symbol) : undefined;
    if (owner) this.add(unit.path, unit.def(owner), { line: owner.line, call: false }, depth, 'possible', via);
  }

  private addUse(unit: Unit, use: Use, depth: number, confidence: Confidence, via: string): void {
    // At the top level, handing something on as a value is as much a dependence as calling it.
    const isCall = use.call || (!use.within && !onlyPassesOn(this.view, unit, use));
    if (depth === 1) this.directUses.add(`${unit.path}:${use.line}`);
    this.add(unit.path, use.within && unit.def(use.within), { line: use.line, call: isCall }, depth, confidence, via);
  }

  private add(
    path: string,
    def: Def | undefined,
    { line, call }: Pick<Use, 'line' | 'call'>,
    depth: number,
    confidence: Confidence,
    via: string,
  ): void {
    if (def && this.seeds.includes(def)) return;
    const known = this.reached.get(def ?? path);
    const isBetter =
      !known ||
      (known.dependent.confidence === confidence
        ? call && !known.isCall && depth === known.dependent.depth
        : confidence === 'certain');
    if (!isBetter) return;
    const dependent = {
      path,
      line,
      within: def ? qualifiedName(def.symbol) : null,
      depth,
      confidence,
      via,
      isTest: isTestFile(path),
    };
    this.reached.set(def ?? path, { dependent, def, isCall: call });
  }

  private items(): Dependent[] {
    const all = [...this.reached.values()];
    const withDefinitions = new Set(
      [...all.flatMap(({ def }) => def ?? []), ...this.seeds].map(({ unit }) => unit.path),
    );
    // A file's import of a name says nothing that its use of the name does not.
    const told = all.filter(({ def, isCall, dependent }) => def || isCall || !withDefinitions.has(dependent.path));
    return told
      .map(({ dependent }) => dependent)
      .sort((a, b) => a.depth - b.depth || compareText(a.confidence, b.confidence) || byPlace(a, b));
  }
}
