// A bare name, in the classes, modules and packages around it.
import { type Expr, Flag, has, itemsOf, joinNames, Space } from '../facts/facts.ts';
import type { Asked } from './asked.ts';
import { isMisfit } from './overloads.ts';
import { type Def, doubted, type Outside, open, type Referent } from './referents.ts';
import type { Resolver } from './resolver.ts';
import { UNKNOWN_VALUE, type Value } from './values.ts';

/** A receiver in which the tree declares no such name. `isStated` unless its level only says that there is one. */
interface Passed {
  receiver: Value;
  isStated: boolean;
}

export function lookUp(resolver: Resolver, levels: Expr, asked: Asked): Referent[] {
  const { from, name, space, args } = asked;
  const { values, receivers } = resolver;
  const isUnfit = (each: Referent): boolean =>
    each.is === 'definition' && (!args || !!each.doubtful) && isMisfit(each.def.symbol, args);
  const passed: Passed[] = [];
  const misfits: Referent[] = [];
  let found: Referent[] = [];
  for (const level of itemsOf(levels) ?? []) {
    const held = values.concrete(values.of(from, level, space));
    found = held.flatMap((receiver) => receivers.declared(receiver, asked));
    if (from.language.skipsMisfits && found.every(isUnfit)) misfits.push(...found.splice(0).map(doubted));
    if (found.length > 0) break;
    for (const receiver of held) passed.push({ receiver, isStated: level.op !== 'unknown' });
  }
  const rivals = space !== Space.type && mayBeOtherMember(resolver, passed, found, asked) ? [open(name, 'member')] : [];
  if (found.length === 0) return [...undeclared(resolver, passed, asked), ...misfits, ...rivals];
  // A receiver of an outside type may have a member of this name, which would hide that of a class around it.
  const mayBeHidden = from.language.skipsMisfits && passed.some((each) => each.isStated && isOpaque(each.receiver));
  return [...found.map((each) => (mayBeHidden && isInstanceMember(each) ? doubted(each) : each)), ...rivals];
}

const isOpaque = ({ is }: Value): boolean => is === 'builtin' || is === 'container' || is === 'unknown';

function isInstanceMember(referent: Referent): boolean {
  return (
    referent.is === 'definition' &&
    referent.def.symbol.space === Space.value &&
    !has(referent.def.symbol, Flag.packaged | Flag.static)
  );
}

/** Whether a receiver that was passed could have a member of the tree's that the lookup did not see. */
function mayBeOtherMember(
  { members, sources }: Resolver,
  passed: Passed[],
  found: Referent[],
  { from, name }: Asked,
): boolean {
  const inheritsUnseen = ({ receiver }: Passed): boolean =>
    receiver.is === 'instance' && members.extendsOutsideGeneric(receiver.def);
  if (found.length === 0 && passed.some(inheritsUnseen)) return true;
  const isUnknown = ({ receiver }: Passed): boolean =>
    receiver.is === 'static' || receiver.is === 'instance'
      ? members.lineage(receiver.def).includes('unknown')
      : receiver.is === 'unknown';
  const isRival = (def: Def): boolean =>
    has(def.symbol, Flag.member) &&
    !has(def.symbol, Flag.constructs) &&
    !found.some((each) => each.is === 'definition' && each.def === def);
  return passed.some(isUnknown) && sources.someDefinition(name, from.language, isRival);
}

/** A name that nothing in scope declares. */
function undeclared(resolver: Resolver, passed: Passed[], { from, name, space, args }: Asked): Referent[] {
  const { language } = from;
  if (language.isGlobal?.(name)) return [{ is: 'outside', global: name }];
  const module = language.namesMayBeModules ? resolver.modules.named(from, name) : [];
  if (module.some(({ is }) => is !== 'open')) return module;
  // The build may put more in scope than the file says, so any namesake that it could see is left possible.
  const isInSight = (def: Def): boolean =>
    has(def.symbol, Flag.packaged) &&
    (space !== Space.type || def.symbol.space !== Space.value) &&
    resolver.packages.reach(from, def) !== 'no';
  const packages = passed.flatMap(({ receiver }) => (receiver.is === 'outside' && receiver.packages) || []);
  if (packages.length === 0 || resolver.sources.someDefinition(name, language, isInSight))
    return [open(name, 'global')];
  const outside: Outside = { is: 'outside', packages: packages.map((each) => joinNames(each, name)) };
  const hasUnseenMembers = ({ receiver }: Passed): boolean =>
    receiver.is === 'instance'
      ? resolver.members.lineage(receiver.def).some((each) => typeof each === 'string')
      : isOpaque(receiver);
  if (!language.skipsMisfits || space !== Space.value || !passed.some(hasUnseenMembers)) return [outside];
  // A member from outside may be overridden or be an extension, and a field may hold something of the tree's.
  const holds = language.isTypeName?.(name) ? undefined : [outside, UNKNOWN_VALUE];
  return [{ ...outside, member: name, overridable: !!args, holds }];
}
