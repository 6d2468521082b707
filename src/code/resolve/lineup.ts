// Which files are worth judging for which definition. A name can have thousands of definitions and of uses, and most
// uses can mean only a few of them. This must nominate all that `judge` would accept: every search goes through it.
import { remember } from '../../platform/collections.ts';
import { type Expr, Flag, has, type Space } from '../facts/facts.ts';
import { keyOf } from './members.ts';
import type { Def, Definition, Outside, Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';
import { forwardedBy, mayStandIn, referentsFor } from './verdict.ts';

/** For so few, to judge every receiver costs less than to find the heirs of each class. */
const FEW_NAMESAKES = 8;

const file = (units: Map<string, Set<Unit>>, key: string, unit: Unit): unknown =>
  remember(units, key, () => new Set()).add(unit);

/** Definitions that have this in common can share a lineup. */
export const sortOf = ({ symbol }: Def): string => `${symbol.kind} ${symbol.space} ${symbol.name}`;

export class Lineup {
  private readonly all = new Set<Unit>();
  /** Those with a use that any namesake may answer. */
  private readonly unsettled = new Set<Unit>();
  private readonly byDefinition = new Map<string, Set<Unit>>();
  /** Those with a use that an override may answer, and the same by the receiver's class. */
  private readonly dispatching = new Set<Unit>();
  private readonly byReceiver = new Map<string, Set<Unit>>();
  private readonly byOutside = new Map<string, { outside: Outside; units: Set<Unit> }>();
  private served = 0;

  /** It serves the definitions of the language and the sort of `example`. */
  constructor(
    private readonly resolver: Resolver,
    private readonly example: Def,
  ) {}

  add(unit: Unit, expr: Expr, space: Space, home: Unit = unit, hops = 0): void {
    this.all.add(unit);
    for (const referent of referentsFor(this.resolver, home, expr, space, this.example)) {
      if (referent.is === 'open') this.unsettled.add(unit);
      // guard: lineup-outside
      if (referent.is === 'outside') this.addOutside(unit, referent);
      if (referent.is !== 'definition') continue;
      this.addDefinition(unit, referent);
      const handedOn = forwardedBy(referent, hops);
      // guard: lineup-forwards
      if (handedOn) this.add(unit, handedOn, space, referent.def.unit, hops + 1);
    }
  }

  unitsFor(def: Def): Set<Unit> {
    // guard: lineup-patches
    if (has(def.symbol, Flag.global | Flag.patches)) return this.all;
    // guard: lineup, lineup-unsettled
    const found = new Set(this.unsettled);
    const take = (units: Set<Unit> | undefined): void => {
      for (const unit of units ?? []) found.add(unit);
    };
    // guard: lineup-bodies
    for (const meant of this.resolver.overloads.withBodies(def)) take(this.byDefinition.get(keyOf(meant)));
    for (const { outside, units } of this.byOutside.values()) if (mayStandIn(this.resolver, def, outside)) take(units);
    // Heirs are looked for only if that can spare a file, as each file that it opens may become a gap.
    const hasThemAll = this.dispatching.size <= found.size && [...this.dispatching].every((unit) => found.has(unit));
    // guard: lineup-unknown-base
    if (++this.served <= FEW_NAMESAKES) take(this.dispatching);
    else if (!hasThemAll)
      for (const key of this.receiversOf(def)) take(key === 'unknown' ? this.dispatching : this.byReceiver.get(key));
    return found;
  }

  private addDefinition(unit: Unit, { def, through }: Definition): void {
    file(this.byDefinition, keyOf(def), unit);
    if (!through || def.symbol.name !== this.example.symbol.name) return;
    // guard: lineup-shape
    if (has(through.symbol, Flag.structural)) this.unsettled.add(unit);
    this.dispatching.add(unit);
    file(this.byReceiver, keyOf(through), unit);
  }

  private addOutside(unit: Unit, outside: Outside): void {
    const key = [outside.global, outside.member, !outside.holds, !outside.overridable].join('\0');
    remember(this.byOutside, key, () => ({ outside, units: new Set<Unit>() })).units.add(unit);
  }

  /** The classes through which a member may be reached. `unknown` stands for any. */
  private receiversOf({ unit, symbol }: Def): Set<string> {
    if (!has(symbol, Flag.member) || !symbol.parent) return new Set();
    // guard: lineup-mixins
    if (unit.language.mixins && symbol.parent.kind === 'namespace') return new Set(['unknown']);
    const { members } = this.resolver;
    const owner = unit.def(symbol.parent);
    // guard: lineup-bases, lineup-heirs
    return new Set([owner, ...members.heirsOf(owner)].flatMap((each) => [...members.supertypes(each)].map(keyOf)));
  }
}
