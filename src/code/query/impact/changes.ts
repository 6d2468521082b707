// What a file's changes touch: definitions that changed or went, and whether the file as a whole behaves otherwise.
import { diffArrays } from 'diff';
import { unique } from '../../../platform/collections.ts';
import { decodeText } from '../../../platform/text.ts';
import { type Expr, emptyFacts, type Facts, Flag, has, qualifiedName, type SymbolFact } from '../../facts/facts.ts';
import type { Def } from '../../resolve/referents.ts';
import { definitionAround, definitionsIn } from '../definitions.ts';
import { isImport } from '../imports.ts';
import { unitAt } from '../paths.ts';
import type { View } from '../view.ts';
import type { ChangedFile } from './revision.ts';

/** Past this many changed lines, the whole file counts as changed. */
const MOST_EDITS = 2000;

export interface Changes {
  changed: Def[];
  removed: SymbolFact[];
  /** Its top-level code or what it passes on has changed, so each importer may be affected. */
  affectsImporters: boolean;
}

/** The lines that went from the old text, and those that are new. Blank ones are no change. */
function changedLines(oldText: string, newText: string): { gone: Set<number>; come: Set<number> } {
  const [old, now] = [oldText.split(/\r?\n/), newText.split(/\r?\n/)];
  const whole = [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  const lines = { gone: new Set<number>(), come: new Set<number>() };
  let [oldLine, newLine] = [0, 0];
  for (const { value, added, removed } of diffArrays(old, now, { maxEditLength: MOST_EDITS }) ?? whole) {
    for (const line of value) {
      if (!added) oldLine++;
      if (!removed) newLine++;
      if (removed && line.trim()) lines.gone.add(oldLine);
      if (added && line.trim()) lines.come.add(newLine);
    }
  }
  return lines;
}

/** Enough of an expression to tell whether an import or an export has been pointed elsewhere. */
function spelling(expr: Expr | undefined): string {
  if (!expr) return '';
  if (expr.op === 'symbol') return has(expr.symbol, Flag.alias) ? spelling(expr.symbol.value) : expr.symbol.name;
  return `${'of' in expr ? spelling(expr.of) : ''} ${expr.op} ${'name' in expr ? expr.name : ''}`;
}

const aliasesIn = ({ symbols }: Facts): SymbolFact[] => symbols.filter((symbol) => has(symbol, Flag.alias));

/** The definitions that use an import which now leads elsewhere. */
function usersOfRepointed(old: Facts, now: Facts): (SymbolFact | undefined)[] {
  const before = new Set(aliasesIn(old).map(({ name, value }) => `${name} ${spelling(value)}`));
  const names = new Set(aliasesIn(old).map(({ name }) => name));
  const repointed = new Set(
    aliasesIn(now).filter(({ name, value }) => names.has(name) && !before.has(`${name} ${spelling(value)}`)),
  );
  const mentions = (expr: Expr): boolean =>
    expr.op === 'symbol' ? repointed.has(expr.symbol) : 'of' in expr && expr.of !== undefined && mentions(expr.of);
  return now.uses.filter(({ expr, within, call }) => (within || call) && mentions(expr)).map(({ within }) => within);
}

/** What a file passes on from others, and what it loads only for the effect. */
function passedOn(facts: Facts): string[] {
  const passed = facts.exports.filter(
    ({ name, expr }) => !(expr.op === 'symbol' && expr.symbol.name === name && has(expr.symbol, Flag.definition)),
  );
  return [...passed.map(({ name, expr }) => `${name} ${spelling(expr)}`), ...facts.stars.map(spelling)];
}

function loadedForEffect(facts: Facts): string {
  const bound = [...aliasesIn(facts).map(({ value }) => value), ...facts.stars].map((each) => `${spelling(each)} `);
  const specifiers = facts.imports.map(({ specifier }) => specifier);
  return specifiers.filter((each) => !bound.some((value) => value.includes(` module ${each} `))).join('\n');
}

export async function changesIn(view: View, { path, dialect, old: bytes }: ChangedFile): Promise<Changes> {
  const unit = await unitAt(view, path);
  const before = bytes && (await view.unitOf(path, dialect, bytes));
  const [old, now] = [before?.facts ?? emptyFacts(), unit?.facts ?? emptyFacts()];
  const { gone, come } = changedLines(bytes ? decodeText(bytes) : '', view.lines(path).text);

  const namesakes = (defs: Def[], { symbol }: Def): Def[] =>
    defs.filter((each) => each.symbol.name === symbol.name && qualifiedName(each.symbol) === qualifiedName(symbol));
  const [earlier, present] = [definitionsIn(before), definitionsIn(unit)];
  // A line that went from a definition changes that definition, wherever it now stands.
  const shrunk = unique([...gone].flatMap((line) => definitionAround(before, line) ?? [])).flatMap((def) => {
    const [were, are] = [namesakes(earlier, def), namesakes(present, def)];
    // Overloads are matched by their order. If one has come or gone, any of them may now get its calls.
    return were.length === are.length ? are[were.indexOf(def)] : are;
  });
  const names = new Set(present.map(({ symbol }) => qualifiedName(symbol)));
  const users = usersOfRepointed(old, now);
  const changed = [
    ...[...come].map((line) => definitionAround(unit, line)),
    ...shrunk,
    ...users.map((symbol) => symbol && unit?.def(symbol)),
  ];

  const runsOn = (facts: Facts, lines: Set<number>): boolean =>
    facts.uses.some((use) => !use.within && lines.has(use.line) && (use.call || !isImport(use, facts)));
  const stillPassed = new Set(passedOn(now));
  return {
    changed: unique(changed.filter((def) => def !== undefined)),
    removed: earlier.map(({ symbol }) => symbol).filter((symbol) => !names.has(qualifiedName(symbol))),
    affectsImporters:
      runsOn(old, gone) ||
      runsOn(now, come) ||
      users.includes(undefined) ||
      passedOn(old).some((each) => !stillPassed.has(each)) ||
      loadedForEffect(old) !== loadedForEffect(now),
  };
}
