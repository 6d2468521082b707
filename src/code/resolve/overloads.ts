// Tells functions of one name apart by their parameters, and joins a prototype to its body.
import { remember } from '../../platform/collections.ts';
import { announcedAs } from '../facts/addresses.ts';
import {
  type Expr,
  Flag,
  fullName,
  has,
  isCallable,
  isClass,
  itemsOf,
  qualifiedName,
  type SymbolFact,
} from '../facts/facts.ts';
import type { Found } from './members.ts';
import { spelling } from './parameter-types.ts';
import type { Def, Sources, Unit } from './referents.ts';
import { type Bindings, substitute, type Value } from './values.ts';

/** The arguments of a call. `items` is missing where they are not known. */
export interface Arguments {
  unit: Unit;
  items: Expr[] | undefined;
}

/** Whether a function can be called with this many arguments. */
export function takes({ parameters }: SymbolFact, count: number | undefined): boolean {
  const items = count === undefined ? undefined : itemsOf(parameters);
  if (!items || count === undefined) return true;
  const required = items.filter(({ op }) => op !== 'optional' && op !== 'rest').length;
  return required <= count && (count <= items.length || items.some(({ op }) => op === 'rest'));
}

/** Whether a symbol is the likely meaning of a name that is called with these arguments, or is not called. */
export function suits(symbol: SymbolFact, args: Arguments | undefined): boolean {
  return args ? isCallable(symbol) && takes(symbol, args.items?.length) : !isCallable(symbol);
}

/** Whether a symbol cannot be what is meant, if anything else could be. */
export function isMisfit(symbol: SymbolFact, args: Arguments | undefined): boolean {
  if (isCallable(symbol)) return !suits(symbol, args);
  const holdsFunction = symbol.value?.op === 'symbol' && isCallable(symbol.value.symbol);
  return args?.items !== undefined && (symbol.kind === 'property' || symbol.kind === 'variable') && !holdsFunction;
}

const QUALIFIED = '::';
const IN_ANY_CLASS = '*::';

export class Overloads {
  private readonly meant = new Map<Def, Def[]>();

  constructor(
    private readonly sources: Sources,
    private readonly evaluate: (unit: Unit, expr: Expr) => Value[],
  ) {}

  /** Of namesakes, those that suit how the name is used, or all if none does. */
  fitting(found: Found[], args: Arguments | undefined): Found[] {
    // A function may have the name of a class whose constructor suits as well.
    const isSuited = ({ def: { unit, symbol } }: Found): boolean =>
      suits(symbol, args) || (isClass(symbol) && unit.language.skipsMisfits === true);
    const suited = found.length > 1 ? found.filter(isSuited) : found;
    return this.choose(suited.length > 0 ? suited : found, args);
  }

  /** Those that a call may run. They are in the order of lookup, so an override comes before what it overrides. */
  choose(found: Found[], args: Arguments | undefined, bind?: Bindings): Found[] {
    const isOverloaded = found.length > 1 && found[0]?.def.unit.language.overloads;
    const visible = isOverloaded
      ? found.filter(({ def }, at) => !found.slice(0, at).some((earlier) => this.overrides(earlier.def, def, bind)))
      : found;
    const exact = isOverloaded && args?.items ? this.matchingExactly(visible, args.unit, args.items, bind) : [];
    // Elsewhere, an heir's overloads may hide a base's that fits better.
    const nearest = visible[0]?.def;
    const isChosen = exact.some(
      ({ def: { unit, symbol } }) =>
        unit.language.inheritsOverloads || !has(symbol, Flag.member) || symbol.parent === nearest?.symbol.parent,
    );
    return (isChosen ? exact : visible).flatMap((each) => {
      const all = this.bodiesOf(each.def);
      // A body that is in sight is the one that the program is built with.
      const inSight = all.filter((def) => found.some((other) => other.def === def && !other.doubtful));
      const bodies = inSight.length > 0 ? inSight : all;
      return bodies.length > 0 ? bodies.map((def) => ({ ...each, def })) : each;
    });
  }

  /** Whether `heir` is in another class than `base`, and has its parameters once `bind` has been put in. */
  overrides(heir: Def, base: Def, bind?: Bindings): boolean {
    if (heir.symbol.parent === base.symbol.parent || !has(heir.symbol, Flag.member)) return false;
    return String(this.typesOf(heir, bind)) === String(this.typesOf(base, bind));
  }

  /** Whether nothing that is known of their parameters tells them apart. */
  areAlike(a: Def, b: Def): boolean {
    const [ours, theirs] = [this.typesOf(a), this.typesOf(b)];
    if (!ours || !theirs) return true;
    return ours.length === theirs.length && ours.every((type, at) => !type || !theirs[at] || type === theirs[at]);
  }

  /** What a question about a definition is about. It is kept, so it is not for the middle of a lookup. */
  withBodies(def: Def): Def[] {
    return remember(this.meant, def, () => [def, ...this.bodiesOf(def)]);
  }

  /** The definitions that a prototype announces. */
  bodiesOf(def: Def): Def[] {
    const { unit, symbol } = def;
    if (!has(symbol, Flag.prototype)) return [];
    const written = `.${qualifiedName(symbol)}`;
    const bodies = this.namesakesOf(def).filter(({ unit: home, symbol: body }) => {
      if (!has(body, Flag.definition) || has(body, Flag.prototype)) return false;
      if (isCallable(body) !== isCallable(symbol) || body.kind === 'macro' || !(body.space & symbol.space))
        return false;
      if (has(body, Flag.included) && !has(symbol, Flag.included) && home !== unit) return false;
      return isBodyOf(body, symbol, written) && (!has(symbol, Flag.member) || this.mayBeIn(home, body, def));
    });
    const own = bodies.filter((body) => body.unit === unit);
    const near = has(symbol, Flag.included) && own.length > 0 ? own : bodies;
    const alike = near.filter((body) => this.areAlike(body, def));
    // A type may be spelled in two ways.
    const count = this.typesOf(def)?.length;
    return alike.length > 0 ? alike : near.filter((body) => this.typesOf(body)?.length === count);
  }

  /** Those that could be its body. `Cart::add` may be written in each of many namespaces, for a class of its own. */
  private namesakesOf({ unit, symbol }: Def): Def[] {
    const groupsOf = ({ unit: home, symbol: body }: Def): string[] => {
      if (!body.parent || !has(body.parent, Flag.extension)) return [fullName(body)];
      const classes = body.parent.bases.flatMap((base) => this.evaluate(home, base));
      // guard: bodies-by-class
      return [QUALIFIED, ...classes.map((each) => (each.is === 'static' ? fullName(each.def.symbol) : IN_ANY_CLASS))];
    };
    const owner = has(symbol, Flag.member) && symbol.parent;
    const groups = [fullName(symbol), ...(owner ? [fullName(owner), IN_ANY_CLASS] : [QUALIFIED])];
    const place = { addresses: [announcedAs(symbol)] };
    return this.sources.definitionsInGroups(symbol.name, unit.language, groups, { place, groupsOf });
  }

  /** Whether a body stands in the class of a prototype, and not in another of the same name. */
  private mayBeIn(home: Unit, { parent }: SymbolFact, { symbol }: Def): boolean {
    if (!parent || !has(parent, Flag.extension)) return parent === symbol.parent;
    const classes = parent.bases.flatMap((base) => this.evaluate(home, base));
    return classes.some((each) => each.is !== 'static' || each.def.symbol === symbol.parent);
  }

  /** An overload whose types are the arguments' own is preferred to any that needs a conversion. */
  private matchingExactly(found: Found[], unit: Unit, items: Expr[], bind: Bindings | undefined): Found[] {
    const declared = found.map(({ def }) => this.typesOf(def, bind) ?? []);
    const disputed = [...items.keys()].filter((at) =>
      declared.some((types) => !types[at] || types[at] !== declared[0]?.[at]),
    );
    const given = disputed.map((at) => spelling(this.evaluate(unit, items[at] as Expr)));
    if (given.includes(undefined)) return [];
    return found.filter((_, which) => disputed.every((at, each) => declared[which]?.[at] === given[each]));
  }

  private typesOf({ unit, symbol }: Def, bind?: Bindings): (string | undefined)[] | undefined {
    return itemsOf(symbol.parameters)?.map((each) => {
      const type = spelling(substitute(this.evaluate(unit, each), bind));
      return type && each.op === 'rest' ? `${type}...` : type;
    });
  }
}

/** `void Cart::add()` may stand under a `using namespace`, or name more namespaces than it is in. */
function isBodyOf(body: SymbolFact, prototype: SymbolFact, written: string): boolean {
  if (body.parent && has(body.parent, Flag.extension)) {
    const [ours, theirs] = [`.${qualifiedName(body)}`, `.${fullName(prototype)}`];
    return theirs.endsWith(ours) || (has(prototype, Flag.member) && ours.endsWith(written));
  }
  return fullName(body) === fullName(prototype);
}
