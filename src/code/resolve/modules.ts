// What modules export, through barrels and star imports.
import { append, remember } from '../../platform/collections.ts';
import { memberExpr } from '../facts/expressions.ts';
import { DEFAULT_EXPORT, type Expr, Space, WHOLE_EXPORT } from '../facts/facts.ts';
import type { Language } from '../languages/language.ts';
import { doubted, isInTree, open, type Referent, type Sources, type Unit } from './referents.ts';

const LONGEST_CHAIN = 200;

export class Modules {
  private readonly tables = new Map<Unit, Map<string, Expr[]>>();
  private readonly settled = new Map<string, Referent[]>();
  private readonly underWay = new Set<string>();
  private readonly starsUnderWay = new Set<Expr>();
  private cycles = 0;

  constructor(
    private readonly sources: Sources,
    private readonly denote: (unit: Unit, expr: Expr, space: Space) => Referent[],
  ) {}

  /** The module that a specifier names. */
  named(from: Unit, specifier: string): Referent[] {
    const { language } = from;
    if (specifier === '') return [{ is: 'module', path: from.path, language }];
    const target = this.sources.resolveModule(from, specifier);
    if (target.is === 'files')
      return target.paths.map((path) => ({ is: 'module', path, language, doubtful: target.doubtful }));
    return [target.is === 'outside' ? { is: 'outside' } : open(DEFAULT_EXPORT, 'import')];
  }

  /** What the module itself is, if it was assigned as a whole. */
  whole(path: string, space: Space): Referent[] {
    return this.guarded(`${path}\0${WHOLE_EXPORT}\0${space}`, () => {
      const unit = this.unitAt(path);
      return unit ? this.own(unit, WHOLE_EXPORT, space) : [open(DEFAULT_EXPORT, 'import')];
    });
  }

  /** A module's export. Empty if the module is known not to declare it. */
  exported(path: string, language: Language, name: string, space: Space): Referent[] {
    const found = this.guarded(`${path}\0${name}\0${space}`, () => {
      const unit = this.unitAt(path);
      if (!unit) return path.endsWith('/') ? [] : [open(name, 'import')];
      const own = this.own(unit, name, space);
      return own.length > 0 || name === DEFAULT_EXPORT ? own : this.starred(unit, name, space);
    });
    const submodule =
      found.every(({ is }) => is === 'open' || is === 'outside') && this.sources.submodule(language, path, name);
    return submodule ? [{ is: 'module', path: submodule, language }] : found;
  }

  /** What a file's star imports give under a name. */
  starred(start: Unit, name: string, space: Space): Referent[] {
    const found: Referent[] = [];
    const unseen: Referent[] = [];
    const visited = new Set([start]);
    const visit = (unit: Unit, doubtful: boolean): void => {
      for (const star of unit.language.namesMayBeModules ? unit.facts.stars : []) {
        // An enum or an inline module can be starred too.
        if (this.starTarget(unit, star).some(({ is }) => is === 'definition'))
          found.push(...this.denote(unit, memberExpr(star, name), space).filter(isInTree));
      }
      for (const module of unit.facts.stars.flatMap((star) => this.starTarget(unit, star))) {
        const next = module.is === 'module' ? this.unitAt(module.path) : undefined;
        if (module.is !== 'module' || !next) {
          unseen.push(module.is === 'outside' ? module : open(name, 'import'));
        } else if (!visited.has(next) && passesOn(next, name)) {
          visited.add(next);
          const inDoubt = doubtful || module.doubtful === true;
          const isListed =
            next.facts.starNames?.includes(name) || this.table(next).has(name) || this.table(next).has(WHOLE_EXPORT);
          const given = isListed ? this.exported(next.path, next.language, name, space) : [];
          found.push(...(inDoubt ? given.map(doubted) : given));
          if (this.table(next).has(WHOLE_EXPORT) && given.length === 0) unseen.push(open(name, 'import'));
          if (!isListed) visit(next, inDoubt);
        }
      }
    };
    visit(start, false);
    // A star that cannot be seen into must not hide the names of modules, nor what other levels have.
    return found.length > 0 || start.language.namesMayBeModules ? found : unseen;
  }

  /** The path of a star import may itself be looked for among the file's star imports. */
  private starTarget(unit: Unit, star: Expr): Referent[] {
    if (this.starsUnderWay.has(star)) return this.metCycle();
    this.starsUnderWay.add(star);
    const target = this.denote(unit, star, Space.type);
    this.starsUnderWay.delete(star);
    return target;
  }

  /** What a lookup finds when it meets itself: nothing. */
  metCycle(): Referent[] {
    this.cycles++;
    return [];
  }

  private own(unit: Unit, name: string, space: Space): Referent[] {
    const exprs = this.table(unit).get(name) ?? [];
    const fitting = exprs.filter((expr) => expr.op !== 'symbol' || expr.symbol.space & space);
    // An import that shares its name with a declaration stands for the other space.
    const declared = fitting.filter((expr) => expr.op === 'symbol' && expr.symbol.space === space);
    return (declared.length > 0 ? declared : fitting).flatMap((expr) => this.denote(unit, expr, space));
  }

  private table(unit: Unit): Map<string, Expr[]> {
    return remember(this.tables, unit, () => {
      const table = new Map<string, Expr[]>();
      for (const { name, expr } of unit.facts.exports) append(table, name, expr);
      return table;
    });
  }

  private unitAt(path: string): Unit | undefined {
    return path.endsWith('/') ? undefined : this.sources.unit(path);
  }

  /** Remembers a lookup, unless it met a cycle and so saw only a part. */
  private guarded(key: string, lookUp: () => Referent[]): Referent[] {
    const known = this.settled.get(key);
    if (known) return known;
    if (this.underWay.has(key)) return this.metCycle();
    if (this.underWay.size > LONGEST_CHAIN) return [...this.metCycle(), open(key.split('\0')[1] ?? '', 'import')];
    const { cycles } = this;
    this.underWay.add(key);
    const found = lookUp();
    this.underWay.delete(key);
    if (cycles === this.cycles) this.settled.set(key, found);
    return found;
  }
}

function passesOn({ facts: { starNames }, language }: Unit, name: string): boolean {
  if (starNames && !starNames.includes('*')) return starNames.includes(name);
  return !(language.starsBindNames && name.startsWith('_')) || starNames?.includes(name) === true;
}
