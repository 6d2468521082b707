// Facts to compressed bytes.
import { deflateSync } from 'node:zlib';
import { DEFINITION_KINDS } from '../../protocol/results.ts';
import { BUILTIN, type ExprLayout } from './expressions.ts';
import { type Expr, type Facts, Flag, has, newSymbol, type SymbolFact } from './facts.ts';
import { CONSTANTS, type Header, hasName, OP_CODES, OPS } from './format.ts';
import { PairNumbers } from './pair-numbers.ts';
import { NumberWriter } from './varints.ts';

/** Numbers things on first sight, so that only what some fact mentions is stored. */
class Tables {
  readonly strings = new Map<string, number>();
  readonly symbols = new Map<SymbolFact, number>();
  readonly expressions = new NumberWriter();
  private readonly byShape = new PairNumbers();
  private readonly byIdentity = new Map<Expr, number>();

  get expressionCount(): number {
    return this.byShape.size;
  }

  string(text: string): number {
    return numberIn(this.strings, text);
  }

  symbol(symbol: SymbolFact | undefined): number {
    return symbol ? numberIn(this.symbols, symbol) + 1 : 0;
  }

  expr(expr: Expr | undefined): number {
    if (!expr) return 0;
    const { op, name, symbol, of, other } = expr as ExprLayout;
    const code = OP_CODES.get(op);
    if (code === undefined || expr === BUILTIN) return op === 'unknown' ? 1 : op === 'builtin' ? 2 : 3;
    // Remembering the long ones keeps a chain of n calls from costing n² steps.
    const isLong = of !== undefined && 'of' in of && of.of !== undefined;
    const known = isLong ? this.byIdentity.get(expr) : undefined;
    if (known) return known;

    const first = symbol ? this.symbol(symbol) : this.expr(of);
    const second = hasName(code) ? this.string(name) : this.expr(other);
    const { size } = this.byShape;
    const number = this.byShape.numberOf(first * OPS.length + code, second) + CONSTANTS.length;
    if (this.byShape.size > size) {
      this.expressions.write(code);
      if (symbol || of) this.expressions.write(symbol ? first : number - first);
      if (hasName(code) || other) this.expressions.write(other ? number - second : second);
    }
    if (isLong) this.byIdentity.set(expr, number);
    return number;
  }
}

function numberIn<K>(numbers: Map<K, number>, key: K): number {
  let number = numbers.get(key);
  if (number === undefined) {
    number = numbers.size;
    numbers.set(key, number);
  }
  return number;
}

export function pack(facts: Facts): Buffer {
  const tables = new Tables();
  const listed = facts.symbols.filter((symbol) => has(symbol, Flag.definition | Flag.alias));
  for (const symbol of listed.sort((a, b) => a.line - b.line)) tables.symbol(symbol);

  // One column at a time compresses better than one use at a time.
  const body = new NumberWriter();
  const { uses } = facts;
  body.write(uses.length);
  for (const use of uses) body.write(tables.expr(use.expr));
  for (let at = 0; at < uses.length; at++) body.writeSigned((uses[at]?.line ?? 0) - (uses[at - 1]?.line ?? 0));
  for (const use of uses) body.write(use.space * 2 + Number(use.call));
  for (const use of uses) body.write(tables.symbol(use.within));
  body.write(facts.exports.length);
  for (const { name, expr } of facts.exports) body.write(tables.string(name)).write(tables.expr(expr));
  writeList(body, tables, facts.stars);
  body.write(facts.imports.length);
  for (const { specifier, line, name = '' } of facts.imports)
    body.write(tables.string(specifier)).write(line).write(tables.string(name));

  // Writing a symbol may number more of them; a Map's iterator reaches those too.
  const symbols = new NumberWriter();
  let previous = newSymbol('', 'variable', 0, 1);
  for (const symbol of tables.symbols.keys()) {
    writeSymbol(symbols, tables, symbol, previous);
    previous = symbol;
  }

  const { starNames, condition, gap, leftoverLines } = facts;
  const header: Header = { strings: [...tables.strings.keys()], starNames, condition, gap, leftoverLines };
  const counts = new NumberWriter().write(tables.symbols.size).write(tables.expressionCount);
  const sections = [counts, tables.expressions, symbols, body].map((section) => section.bytes());
  return deflateSync(Buffer.concat([Buffer.from(`${JSON.stringify(header)}\n`), ...sections]), { level: 1 });
}

function writeList(out: NumberWriter, tables: Tables, list: Expr[]): void {
  out.write(list.length);
  for (const expr of list) out.write(tables.expr(expr));
}

function writeSymbol(out: NumberWriter, tables: Tables, symbol: SymbolFact, previous: SymbolFact): void {
  out.write(tables.string(symbol.name)).write(DEFINITION_KINDS.indexOf(symbol.kind) * 4 + symbol.space);
  out
    .write(symbol.flags)
    .write(tables.symbol(symbol.parent))
    .writeSigned(symbol.line - previous.line);
  if (has(symbol, Flag.definition)) {
    out.writeSigned(symbol.line - symbol.startLine).writeSigned(symbol.endLine - symbol.line);
    out.writeSigned(symbol.signatureStart - (has(previous, Flag.definition) ? previous.signatureStart : 0));
    out.writeSigned(symbol.signatureEnd - symbol.signatureStart);
  }
  const { value, returns, forwards, parameters, generics } = symbol;
  for (const expr of [value, returns, forwards, parameters, generics]) out.write(tables.expr(expr));
  writeList(out, tables, symbol.bases);
  writeList(out, tables, symbol.interfaces);
  for (const member of symbol.members) tables.symbol(member);
}
