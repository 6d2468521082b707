// What every extractor does with code that it cannot parse.
import type { Lines } from '../../platform/text.ts';
import { either, memberExpr, symbolExpr, UNKNOWN } from '../facts/expressions.ts';
import { type Facts, Flag, has, Space } from '../facts/facts.ts';

const WORD_AND_CALL =
  /(?<!\b(?:function|def|class)\s+)(?<![\p{ID_Continue}$])([\p{ID_Start}_$][\p{ID_Continue}$]*)(\s*\()?/gu;

export function syntaxGap(line: number): string {
  return `syntax error at line ${line}; analysed around it`;
}

/** Records each word of a line that could not be parsed as a use that will never be more than possible. */
export function addLostUses(facts: Facts, text: string, line: number): void {
  const within = facts.symbols.findLast(
    (symbol) => has(symbol, Flag.definition) && symbol.line <= line && line <= symbol.endLine,
  );
  for (const [, name = '', call] of text.matchAll(WORD_AND_CALL)) {
    if (within?.line === line && within.name === name) continue;
    const anything = memberExpr(UNKNOWN, name);
    const local = facts.symbols.find((symbol) => symbol.name === name && has(symbol, Flag.definition | Flag.alias));
    const expr = local ? either(symbolExpr(local), anything) : anything;
    facts.uses.push({ expr, line, call: call !== undefined, space: Space.both, within });
  }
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
