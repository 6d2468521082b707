// Definitions that are found by their package and name, with no import that names their file.
import { remember } from '../../platform/collections.ts';
import { packagedAs } from '../facts/addresses.ts';
import { Flag, has, joinNames, type Space, type SymbolFact } from '../facts/facts.ts';
import type { Reach } from '../languages/language.ts';
import type { Found } from './members.ts';
import type { Def, Sources, Unit } from './referents.ts';

export class Packages {
  private readonly closures = new Map<Unit, Set<string>>();
  /** A local's name can occur thousands of times in one folder. */
  private readonly packaged = new Map<Def[], Def[]>();

  constructor(private readonly sources: Sources) {}

  /** What any of these packages defines under a name. */
  named(from: Unit, packages: string[], name: string, space: Space, fits?: (symbol: SymbolFact) => boolean): Found[] {
    const addresses = packages.map((each) => joinNames(each, name));
    const isThere = ({ symbol }: Def): boolean =>
      has(symbol, Flag.packaged) && fits?.(symbol) !== false && addresses.includes(packagedAs(symbol, from.language));
    return this.reachable(from, this.sources.definitionsOf(name, from.language, { addresses }).filter(isThere), space);
  }

  /** What the files of a folder define under a name. */
  inFolder(from: Unit, folder: string, name: string, space: Space): Found[] {
    const namesakes = this.sources.definitionsOf(name, from.language, { folder });
    const defs = remember(this.packaged, namesakes, () => namesakes.filter(({ symbol }) => has(symbol, Flag.packaged)));
    return this.reachable(from, defs, space);
  }

  reach(from: Unit, { unit, symbol }: Def): Reach {
    if (from.language !== unit.language) return 'no';
    return from.language.reach?.(from, unit, symbol, () => this.includedBy(from).has(unit.path)) ?? 'sure';
  }

  private reachable(from: Unit, defs: Def[], space: Space): Found[] {
    const within = (reach: Reach): Def[] =>
      defs.filter((def) => def.symbol.space & space && this.reach(from, def) === reach);
    const sure = within('sure');
    if (sure.length === 0) return within('maybe').map((def) => ({ def, doubtful: true }));
    // Of rivals that cannot be in one program, the file's own is the one that it is built with.
    const own = sure.filter(({ unit, symbol }) => unit === from && !has(symbol, Flag.prototype));
    const isSettledHere = own.length > 0 && !(from.language.overloads && own.some(({ symbol }) => symbol.parameters));
    return (isSettledHere ? own : sure).map((def) => ({ def, doubtful: false }));
  }

  /** A file, and all that it includes at any depth. */
  private includedBy(start: Unit): Set<string> {
    return remember(this.closures, start, () => {
      const paths = new Set([start.path]);
      for (const path of paths) {
        const unit = path === start.path ? start : this.sources.unit(path);
        for (const { specifier } of unit?.facts.imports ?? []) {
          const target = this.sources.resolveModule(unit as Unit, specifier);
          for (const each of target.is === 'files' ? target.paths : []) paths.add(each);
        }
      }
      return paths;
    });
  }
}
