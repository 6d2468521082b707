// The files in which a name may mean a given definition. What is found out for one is kept for its namesakes.
import { append, remember } from '../../platform/collections.ts';
import { DEFAULT_EXPORT, Space } from '../facts/facts.ts';
import type { Language } from '../languages/language.ts';
import { Lineup, sortOf } from '../resolve/lineup.ts';
import type { Def, Unit } from '../resolve/referents.ts';
import { spellingsOf } from './spellings.ts';
import type { View } from './view.ts';

/** Some files, and the name that is looked at in them. */
class NameUsers {
  private readonly lineups = new Map<Language, Map<string, Promise<Lineup>>>();
  private namespaces: Map<string, string[]> | undefined;

  constructor(
    private readonly view: View,
    readonly units: Unit[],
    private readonly name: string,
  ) {}

  async mayMean(def: Def): Promise<Iterable<Unit>> {
    const known = remember(this.lineups, def.unit.language, () => new Map<string, Promise<Lineup>>());
    return (await remember(known, sortOf(def), () => this.lineUp(def))).unitsFor(def);
  }

  /** The names under which they export a module as a whole. */
  namespacesOf({ path }: Unit): string[] {
    if (!this.namespaces) {
      this.namespaces = new Map();
      for (const unit of this.units) {
        for (const { name, expr } of unit.facts.exports) {
          if ((expr.op === 'symbol' ? expr.symbol.value : expr)?.op !== 'module') continue;
          for (const each of this.view.resolver.referents(unit, expr, Space.value))
            if (each.is === 'module') append(this.namespaces, each.path, name);
        }
      }
    }
    return this.namespaces.get(path) ?? [];
  }

  private async lineUp(def: Def): Promise<Lineup> {
    const { view, name } = this;
    const isRenamed = (to: string): boolean => to !== name || to === DEFAULT_EXPORT;
    const lineup = new Lineup(view.resolver, def);
    for (const unit of this.units) {
      if (!(await view.hasTimeFor(unit))) continue;
      // guard: lineup-exports
      for (const { expr, space } of unit.facts.usesOf(name)) lineup.add(unit, expr, space);
      const { aliases, exports } = spellingsOf(unit.facts);
      // guard: lineup-aliases
      for (const symbol of aliases.get(name) ?? [])
        if (isRenamed(symbol.name)) lineup.add(unit, { op: 'symbol', symbol }, Space.both);
      // guard: lineup-exports
      for (const each of exports.get(name) ?? []) if (isRenamed(each.name)) lineup.add(unit, each.expr, Space.both);
    }
    return lineup;
  }
}

export class Candidates {
  private readonly byName = new Map<string, Promise<NameUsers>>();
  private readonly byImport = new Map<string, Promise<NameUsers>>();

  constructor(private readonly view: View) {}

  of(name: string): Promise<NameUsers> {
    const { view } = this;
    return remember(this.byName, name, async () => new NameUsers(view, await view.unitsWith('mentions', [name]), name));
  }

  ofDefaultIn(module: Unit): Promise<NameUsers> {
    const { view } = this;
    const keys = view.importKeysOf(module);
    // Which importers of `.` and `..` are analysed depends on where the module is.
    // guard: default-importers
    const key = [...keys, keys.includes('') ? module.path : ''].join('\0');
    return remember(
      this.byImport,
      key,
      async () => new NameUsers(view, await view.importersOf(module), DEFAULT_EXPORT),
    );
  }
}
