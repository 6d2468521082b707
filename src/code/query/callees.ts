import { append, unique } from '../../platform/collections.ts';
import type { Input } from '../../protocol/operations.ts';
import type { SitesResult } from '../../protocol/results.ts';
import { DEFAULT_EXPORT, Flag, has, Space, type SymbolFact, type Use } from '../facts/facts.ts';
import type { Def, Referent, Unit } from '../resolve/referents.ts';
import { isSettled, judge } from '../resolve/verdict.ts';
import { definitionsIn, lookUpSymbol } from './definitions.ts';
import type { Asking } from './paths.ts';
import { Sites } from './sites.ts';
import type { View } from './view.ts';

interface Call {
  unit: Unit;
  use: Use;
  referents: Referent[];
  /** The names of other definitions that it could reach. */
  rivals: string[];
}

function isWithin(inner: SymbolFact | undefined, outer: SymbolFact): boolean {
  return inner !== undefined && (inner === outer || isWithin(inner.parent, outer));
}

function rivalNames(referent: Referent): string[] {
  if (referent.is === 'open') return referent.name === DEFAULT_EXPORT ? [] : [referent.name];
  if (referent.is !== 'definition') return [];
  const { name, forwards } = referent.def.symbol;
  if (forwards) return unique([name, forwards.op === 'member' ? forwards.name : name]);
  return referent.through ? [name] : [];
}

function callsIn(view: View, { unit, symbol }: Def): Call[] {
  const uses = unit.facts.uses.filter(({ call, within }) => call && isWithin(within, symbol));
  return uses.map((use) => {
    const referents = view.resolver.referents(unit, use.expr, Space.value);
    return { unit, use, referents, rivals: unique(referents.flatMap(rivalNames)).filter((name) => name !== '') };
  });
}

export async function callees(asking: Asking, input: Input<'callees'>): Promise<SitesResult> {
  const { view } = asking;
  const defs = await lookUpSymbol(asking, input.symbol);
  for (const { unit } of defs) view.unit(unit.path);
  const calls = defs.flatMap((def) => callsIn(view, def));

  const names = new Set(calls.flatMap(({ rivals }) => rivals));
  const candidates = new Map<string, Def[]>();
  for (const unit of names.size > 0 ? await view.unitsWith('defines', [...names]) : []) {
    for (const def of definitionsIn(unit)) if (names.has(def.symbol.name)) append(candidates, def.symbol.name, def);
  }

  const sites = new Sites(view);
  for (const { unit, use, referents, rivals } of calls) {
    if (!(await view.hasTimeFor(unit))) continue;
    // The call of a parameter or a local is certain only of the name, not of what runs.
    const isLocal = referents.some((each) => each.is === 'definition' && !has(each.def.symbol, Flag.definition));
    const confidence = isSettled(referents) && !isLocal ? 'certain' : 'possible';
    const reached = rivals.flatMap((name) =>
      (candidates.get(name) ?? []).filter((def) =>
        judge(view.resolver, unit, use.expr, Space.value, { def, names: new Set([name]) }),
      ),
    );
    for (const referent of referents) {
      if (referent.is === 'definition') sites.add(unit, use, confidence, referent.def);
      else if (referent.is === 'outside' || reached.length === 0) sites.add(unit, use, confidence, undefined);
    }
    for (const def of reached) sites.add(unit, use, 'possible', def);
  }
  return sites.result(defs.length, input);
}
