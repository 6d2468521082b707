// What every extractor does with code that it cannot parse.
import { remember } from '../../platform/collections.ts';
import type { Lines } from '../../platform/text.ts';
import { freeExpr, memberExpr, orElse, symbolExpr, UNKNOWN } from '../facts/expressions.ts';
import { type Facts, Flag, has, nameOf, Space, type SymbolFact } from '../facts/facts.ts';

const WORD_AND_CALL =
  /(?<!\b(?:function|def|class)\s+)(?<![\p{ID_Continue}$])([\p{ID_Start}_$][\p{ID_Continue}$]*)(\s*\()?/gu;

export function syntaxGap(line: number): string {
  return `syntax error at line ${line}; analysed around it`;
}

/**
 * Looks again at the lines that were mended or still did not parse. Each word there that gave no use becomes
 * one that will never be more than possible.
 */
export function addLostUses(facts: Facts, original: Lines, mended: Lines, unparsed: Iterable<number>): void {
  const suspect = new Set(unparsed);
  for (let line = 1; line <= original.count; line++) if (original.slice(line) !== mended.slice(line)) suspect.add(line);
  const guess = guessedUses(facts);
  const known = new Set([
    ...facts.uses.flatMap(({ line, expr, call }) => keysOf(line, nameOf(expr), call)),
    ...namedIn(facts).flatMap(({ line, name }) => keysOf(line, name, true)),
  ]);
  for (const line of suspect) {
    for (const [, name = '', call] of original.slice(line).matchAll(WORD_AND_CALL)) {
      if (!known.has(`${line} ${name}${call ? '(' : ''}`)) guess(name, line, call !== undefined);
    }
  }
}

/** A call that was cut short may have been read as a plain name, which does not account for it. */
const keysOf = (line: number, name: string | undefined, call: boolean): string[] =>
  call ? [`${line} ${name}`, `${line} ${name}(`] : [`${line} ${name}`];

const namedIn = ({ symbols }: Facts): SymbolFact[] =>
  symbols.filter((symbol) => has(symbol, Flag.definition | Flag.alias));

/** Gives a way to add uses of which only the word is known. */
export function guessedUses(facts: Facts): (name: string, line: number, call: boolean) => void {
  const named = namedIn(facts);
  const byName = new Map(named.toReversed().map((symbol) => [symbol.name, symbol]));
  const around = new Map<number, SymbolFact | null>();
  return (name, line, call) => {
    const within = remember(
      around,
      line,
      () => named.findLast((symbol) => symbol.line <= line && line <= symbol.endLine) ?? null,
    );
    const anything = orElse(memberExpr(UNKNOWN, name), freeExpr(name));
    const local = byName.get(name);
    const expr = local ? orElse(symbolExpr(local), anything) : anything;
    facts.uses.push({ expr, line, call, space: Space.both, within: within ?? undefined });
  };
}

/** Points the signatures of facts taken from mended text back into the original, which has the same lines. */
export function restoreOffsets(facts: Facts, mended: Lines, original: Lines): void {
  const restore = (offset: number): number => {
    const line = mended.lineAt(offset);
    return original.startOf(line) + Math.min(offset - mended.startOf(line), original.slice(line).length);
  };
  for (const symbol of facts.symbols) {
    symbol.signatureStart = restore(symbol.signatureStart);
    symbol.signatureEnd = restore(symbol.signatureEnd);
  }
}
