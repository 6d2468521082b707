// From what a caller typed to definitions, and from definitions to what a caller is shown.
import { unique } from '../../platform/collections.ts';
import { clip, compareText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Definition } from '../../protocol/results.ts';
import { Flag, fullName, has, qualifiedName, type SymbolFact } from '../facts/facts.ts';
import type { Def, Unit } from '../resolve/referents.ts';
import { type Asking, sourceNamed, sourcePath, unitAt } from './paths.ts';
import { nearest, nearNames } from './suggestions.ts';
import type { View } from './view.ts';

export function definitionsIn(unit: Unit | undefined): Def[] {
  return unit?.facts.symbols.filter((symbol) => has(symbol, Flag.definition)).map((symbol) => unit.def(symbol)) ?? [];
}

/** `Cart::add`, `Cart#add` and `Shop\Cart` are written as `Cart.add` is. */
const withDots = (name: string): string => name.replace(/(?<=\w)(::|\\|#)(?=[\w~$])/g, '.');

function isCalled({ unit, symbol }: Def, typed: string): boolean {
  if (!typed.endsWith(symbol.name)) return false;
  const name = withDots(typed);
  if (typed === symbol.name || `.${fullName(symbol)}`.endsWith(`.${name}`)) return true;
  // Where a file is a module, its path goes before the name.
  const module = unit.path
    .replace(/(\/(mod|lib|__init__))?\.\w+$/, '')
    .replace(/(^|\/)src(?=\/|$)/, '')
    .replaceAll('/', '.')
    .replaceAll('-', '_');
  return `.${module}.${qualifiedName(symbol)}`.endsWith(`.${name.replace(/^crate\./, '')}`);
}

/** The definitions of `name` or `Owner.name`, by path and line. */
export async function definitionsNamed(view: View, typed: string): Promise<Def[]> {
  const name = withDots(typed);
  // A name may itself hold dots, as `[Symbol.iterator]` does.
  const last = /\[.*\]$|[^.]*$/.exec(name)?.[0] || name;
  const units = await view.unitsWith('defines', unique([last, typed]));
  return units.flatMap((unit) => definitionsIn(unit).filter((def) => isCalled(def, typed)));
}

/** The innermost definition around a line. */
export function definitionAround(unit: Unit | undefined, line: number): Def | undefined {
  const around = definitionsIn(unit).filter(({ symbol }) => symbol.startLine <= line && line <= symbol.endLine);
  return around.sort((a, b) => a.symbol.endLine - a.symbol.startLine - (b.symbol.endLine - b.symbol.startLine))[0];
}

/** The definitions that a SYMBOL argument names. There is at least one, unless analysis is still to come. */
export async function lookUpSymbol(asking: Asking, typed: string): Promise<Def[]> {
  const { view } = asking;
  // Tools print `path:line:column`, and people write `name()`.
  const [, file, wanted = typed.trim().replace(/\(\)$/, '')] =
    /^(.+?):(\d+)(?::\d+)?$/.exec(typed) ?? /^(.*[^:]):(?!:)((?:[^:]|::)+)$/.exec(typed) ?? [];
  if (file === undefined) {
    const defs = await definitionsNamed(view, wanted);
    if (defs.length > 0) return defs;
    const path = sourceNamed(asking, wanted);
    if (path !== undefined)
      throw new Problem('no-such-symbol', {
        cause: `No definition is named ${wanted}, which is a file.`,
        remedy: `Name a definition in it, as ${path}:name or ${path}:line. \`outline\` lists them.`,
      });
    throw noSuchSymbol(view, `No definition is named ${wanted}.`, await nearNames(view, wanted));
  }

  const path = sourcePath(asking, file);
  const unit = await unitAt(view, path);
  const all = definitionsIn(unit);
  const line = /^\d+$/.test(wanted) ? Number(wanted) : undefined;
  const named = all.filter((def) => (line === undefined ? isCalled(def, wanted) : def.symbol.line === line));
  // Of `class A { run() {} }` on one line, the line names the class.
  const outermost = named.filter(
    ({ symbol }) => line === undefined || !named.some((other) => encloses(other.symbol, symbol)),
  );
  const around = line === undefined ? undefined : definitionAround(unit, line);
  if (outermost.length > 0 || around) return outermost.length > 0 ? outermost : [around as Def];
  const [, first] = /^(\d+)-\d+$/.exec(wanted) ?? [];
  if (first)
    throw new Problem('no-such-symbol', {
      cause: `${path}:${wanted} is a range of lines, not a definition.`,
      remedy: `Name one line of the definition, as ${path}:${first}.`,
    });
  const near =
    line === undefined
      ? nearest(
          wanted,
          all.map(({ symbol }) => symbol.name),
        )
      : [];
  throw noSuchSymbol(
    view,
    `${path} has no definition ${line === undefined ? 'named' : 'on or around line'} ${wanted}.`,
    near,
  );
}

function encloses(outer: SymbolFact, inner: SymbolFact): boolean {
  return inner.parent !== undefined && (inner.parent === outer || encloses(outer, inner.parent));
}

function noSuchSymbol(view: View, cause: string, near: string[]): Problem {
  const { gaps = [], freshness } = view.account.evidence();
  const doubt =
    gaps.length > 0 || freshness?.state !== 'current'
      ? ' It may be in a file that was not analysed: see the receipt.'
      : '';
  const remedy =
    near.length > 0 ? `Near names: ${near.join(', ')}.` : 'Search the text with grep, or list a file with outline.';
  return new Problem('no-such-symbol', { cause: cause + doubt, remedy });
}

export function byPlace(a: { path: string; line: number }, b: { path: string; line: number }): number {
  return compareText(a.path, b.path) || a.line - b.line;
}

/** A definition's place, for paging before any text is read. */
export function placed(def: Def): { path: string; line: number; def: Def } {
  return { path: def.unit.path, line: def.symbol.line, def };
}

/** A definition by its place among the symbols of its file. */
export interface Located extends Pick<Definition, 'path' | 'line' | 'kind'> {
  at: number;
}

export function locate({ unit, symbol }: Def): Located {
  return { path: unit.path, line: symbol.line, kind: symbol.kind, at: unit.facts.symbols.indexOf(symbol) };
}

export function definitionAt(view: View, { path, at }: Located): Def {
  const unit = view.load(path) as Unit;
  return unit.def(unit.facts.symbols[at] as SymbolFact);
}

export function describe(view: View, { unit: { path }, symbol }: Def): Definition {
  const { name, kind, line, endLine, signatureStart, signatureEnd } = symbol;
  const written = view.lines(path).text.slice(signatureStart, signatureEnd);
  const folded = written
    .replace(/\s+/g, ' ')
    .replace(/([([]) /g, '$1')
    .replace(/,? ([)\]])/g, '$1');
  const signature = clip(folded.trim().replace(/\s*(=\s*[{[]|[;,{])$/, ''), LIMITS.lineCharacters);
  return { name, qualifiedName: qualifiedName(symbol), kind, path, line, endLine, signature };
}
