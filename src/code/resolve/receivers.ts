// The member of a receiver, for each kind of value that a receiver can hold.
import { DEFAULT_EXPORT, type Expr, Flag, GLOBAL_OBJECT, has, joinNames } from '../facts/facts.ts';
import { type Asked, fitsArity } from './asked.ts';
import { given, valuesIn } from './containers.ts';
import type { Found } from './members.ts';
import { doubted, isInTree, type Outside, opaque, open, type Referent, type Unit } from './referents.ts';
import type { Resolver } from './resolver.ts';
import { type Container, UNKNOWN_VALUES, type Value } from './values.ts';

export class Receivers {
  constructor(private readonly resolver: Resolver) {}

  /** What `receiver.name` refers to. */
  member(receiver: Expr, asked: Asked): Referent[] {
    const { values } = this.resolver;
    const { from, name, space } = asked;
    const receivers = values.concrete(values.of(from, receiver, space));
    const found = receivers.map((value) => this.memberOf(value, asked));
    // What seemed to be a package or an inherited field is a package, if the tree has this name in it.
    const inPackage = found.find((each, at) => receivers[at]?.is === 'outside' && each[0]?.is === 'definition');
    if (inPackage && from.language.skipsMisfits) return inPackage;
    // Of a union, only the types that have the member can be meant.
    const someHasIt = found.length > 1 && found.some((each) => each.some(isInTree));
    const access = receiver.op === 'module' ? 'import' : 'member';
    const referents = receivers.flatMap((value, at) => {
      const own = found[at] ?? [];
      if (someHasIt && this.cannotHave(value, own, asked)) return [];
      return own.length > 0 ? own : [open(name, value.is === 'module' ? 'import' : access)];
    });
    return referents.length > 0 ? referents : [open(name, access)];
  }

  /** What the tree declares under this name in a class, a module or a package. */
  declared(receiver: Value, asked: Asked): Referent[] {
    const { classes, modules, overloads, packages } = this.resolver;
    const { from, name, space, args } = asked;
    const among = (found: Found[]): Referent[] => this.resolver.denoteFound(overloads.fitting(found, args), asked);
    switch (receiver.is) {
      case 'outside':
        return receiver.packages
          ? among(packages.named(from, receiver.packages, name, space, (each) => fitsArity(each, asked)))
          : [];
      case 'module':
        return receiver.language.foldersAreModules
          ? among(packages.inFolder(from, receiver.path.slice(0, -1), name, space))
          : modules
              .exported(receiver.path, receiver.language, name, space)
              .map((each) => (this.mayBePrivate(from, each) ? doubted(each) : each));
      case 'super':
      case 'static':
      case 'instance':
        return classes.declared(receiver, asked);
      default:
        return [];
    }
  }

  /** A star import passes over what the importer may not see. */
  private mayBePrivate(from: Unit, referent: Referent): boolean {
    return (
      referent.is === 'definition' &&
      has(referent.def.symbol, Flag.included) &&
      this.resolver.packages.reach(from, referent.def) !== 'sure'
    );
  }

  private memberOf(receiver: Value, asked: Asked): Referent[] {
    const { name } = asked;
    const declared = this.declared(receiver, asked);
    if (declared.length > 0) return declared;
    switch (receiver.is) {
      case 'unknown':
        return receiver.mayBeModule ? [open(name, 'member'), open(name, 'import')] : [];
      case 'parameter':
        return [];
      case 'native':
        return [opaque(name, UNKNOWN_VALUES)];
      case 'builtin':
        return [opaque(name, UNKNOWN_VALUES, receiver.overridable)];
      case 'container':
        return this.memberOfContainer(receiver, asked);
      case 'outside':
        if (receiver.global)
          return GLOBAL_OBJECT.test(receiver.global) ? [open(name, 'global')] : [opaque(name, UNKNOWN_VALUES)];
        return [
          {
            is: 'outside',
            member: name,
            packages: receiver.packages?.map((each) => joinNames(each, name)),

            overridable: mayBeVariable(receiver, asked),
          },
        ];
      case 'module':
        return this.memberOfWhole(receiver, asked);
      case 'super':
      case 'static':
      case 'instance':
        return this.resolver.classes.undeclared(receiver, asked);
    }
  }

  private memberOfContainer(receiver: Container, { from, name }: Asked): Referent[] {
    const { natives } = from.language;
    // An object of the tree's may have that shape, under any names.
    if (receiver.shape === 'record') return [opaque(name, valuesIn(receiver)), open(name, 'member')];
    const field = natives?.fields.get(name);
    const holds: Value[] = field
      ? given(field, receiver, natives, () => UNKNOWN_VALUES)
      : [{ is: 'native', name, on: receiver }];
    if (receiver.shape === 'iterable' && !field && !natives?.methods.has(name)) return [];
    const { overloads, traits } = from.language;
    return [opaque(name, holds, traits ? receiver.shape !== 'list' : receiver.shape === 'map' || overloads)];
  }

  /** A CommonJS module is whatever was assigned to it. */
  private memberOfWhole({ path, language }: Value & { is: 'module' }, asked: Asked): Referent[] {
    const { resolver } = this;
    if (language.starsBindNames || language.sharesNames) return [];
    if (asked.name === DEFAULT_EXPORT) return [{ is: 'module', path, language }];
    const whole = resolver.unwrap([{ is: 'module', path, language }], asked.space);
    const others = whole.filter((referent) => referent.is !== 'module' || referent.path !== path);
    return resolver.values.concrete(resolver.values.heldBy(others)).flatMap((value) => {
      const referents = value.is === 'module' ? this.declared(value, asked) : this.memberOf(value, asked);
      return referents.length > 0 ? referents : [open(asked.name, 'member')];
    });
  }

  private cannotHave(receiver: Value, found: Referent[], { from: { language, path }, name }: Asked): boolean {
    if (receiver.is === 'builtin' || (receiver.is === 'container' && receiver.shape !== 'record'))
      return language.isBuiltinMember?.(name) === false && language.checksTypes?.(path) === true;
    // A file may belong to either of two crates.
    if (receiver.is === 'module') return found.length === 0 && language.namesMayBeModules === true;
    if (found.length > 0 || (receiver.is !== 'static' && receiver.is !== 'instance')) return false;
    return (
      language.checksTypes?.(path) === true &&
      this.resolver.classes.lineageOf(receiver).every((each) => typeof each !== 'string')
    );
  }
}

/** In a language of declared types, an outside name may be a variable that holds one of the tree's subtypes. */
function mayBeVariable({ member, packages }: Outside, { from: { language } }: Asked): boolean {
  const name = member ?? packages?.[0]?.split('.').at(-1);
  return name !== undefined && language.isBuiltinType?.('') === true && !language.isTypeName?.(name);
}
