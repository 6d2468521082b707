// Facts from their bytes. A question usually wants the uses of one name in each of many files, so uses and their
// expressions stay numbers until they are asked for.
import { inflateSync } from 'node:zlib';
import { withoutSlack } from '../../platform/buffers.ts';
import { remember } from '../../platform/collections.ts';
import { DEFINITION_KINDS, type DefinitionKind } from '../../protocol/results.ts';
import { makeExpr } from './expressions.ts';
import {
  DEFAULT_EXPORT,
  type Expr,
  type Facts,
  Flag,
  has,
  newSymbol,
  type Space,
  type SymbolFact,
  type Use,
} from './facts.ts';
import { CONSTANTS, type Header, hasName, hasOf, hasOther, OPS } from './format.ts';
import { NumberReader } from './varints.ts';

export interface StoredFacts extends Facts {
  /** The uses whose expression, or an alternative in it, ends in this name. */
  usesOf(name: string): Use[];
  /** Roughly what it takes in memory. */
  heapBytes: number;
}

const BYTES_PER = { symbol: 450, expression: 24, use: 16, string: 40 };

class Expressions {
  /** For each, its code and two operands: a symbol or an expression, then a string or an expression. */
  private readonly rows: Int32Array;
  private readonly made: (Expr | undefined)[];

  constructor(
    input: NumberReader,
    count: number,
    private readonly strings: string[],
    private readonly symbols: SymbolFact[],
  ) {
    const size = CONSTANTS.length + count;
    this.rows = new Int32Array(3 * size).fill(-1, 0, 3 * CONSTANTS.length);
    this.made = new Array(size);
    for (const [number, constant] of CONSTANTS.entries()) this.made[number] = constant;
    for (let number = CONSTANTS.length; number < size; number++) {
      const code = input.read();
      this.rows[3 * number] = code;
      this.rows[3 * number + 1] = code === 0 ? input.read() - 1 : hasOf(code) ? number - input.read() : 0;
      this.rows[3 * number + 2] = hasName(code) ? input.read() : hasOther(code) ? number - input.read() : 0;
    }
  }

  /** A chain of calls can be longer than the stack is deep. */
  at(wanted: number): Expr | undefined {
    const { made, rows } = this;
    if (wanted === 0 || made[wanted]) return made[wanted];
    for (const stack = [wanted]; stack.length > 0; ) {
      const number = stack[stack.length - 1] as number;
      const code = rows[3 * number] as number;
      const first = rows[3 * number + 1] as number;
      const second = rows[3 * number + 2] as number;
      const of = hasOf(code) ? made[first] : undefined;
      const other = hasOther(code) ? made[second] : undefined;
      if (hasOf(code) && !of) stack.push(first);
      else if (hasOther(code) && !other) stack.push(second);
      else {
        const name = hasName(code) ? (this.strings[second] as string) : '';
        made[stack.pop() as number] = makeExpr(
          OPS[code] as Expr['op'],
          name,
          code === 0 ? this.symbols[first] : undefined,
          of,
          other,
        );
      }
    }
    return made[wanted];
  }

  /** What `nameOf` would say of any alternative, without making the expression. */
  endsIn(number: number, name: string): boolean {
    const { rows } = this;
    const first = rows[3 * number + 1] as number;
    const second = rows[3 * number + 2] as number;
    switch (OPS[rows[3 * number] as number]) {
      case 'symbol':
        return this.symbols[first]?.name === name;
      case 'member':
      case 'lookup':
      case 'free':
      case 'starred':
        return this.strings[second] === name;
      case 'module':
        return name === DEFAULT_EXPORT;
      case 'either':
        return this.endsIn(first, name) || this.endsIn(second, name);
      case 'generic':
      case 'fitting':
        return this.endsIn(first, name);
      default:
        return false;
    }
  }
}

/** Throws if the bytes are damaged: zlib carries a checksum. */
export function unpack(packed: Uint8Array): StoredFacts {
  const bytes = withoutSlack(inflateSync(packed));
  const headerEnd = bytes.indexOf(0x0a);
  const { strings, starNames, condition, gap, leftoverLines }: Header = JSON.parse(
    bytes.toString('utf8', 0, headerEnd),
  );
  const input = new NumberReader(bytes, headerEnd + 1);
  const readList = <T>(readItem: () => T): T[] => {
    const list: T[] = [];
    for (let count = input.read(); count > 0; count--) list.push(readItem());
    return list;
  };
  const symbols = readList(() => newSymbol('', 'variable', 0, 1));
  const expressionCount = input.read();
  const expressions = new Expressions(input, expressionCount, strings, symbols);
  const readString = (): string => strings[input.read()] as string;
  const readOptionalExpr = (): Expr | undefined => expressions.at(input.read());
  const readExpr = (): Expr => readOptionalExpr() as Expr;
  const symbolAt = (number: number): SymbolFact | undefined => (number ? symbols[number - 1] : undefined);

  let previous = newSymbol('', 'variable', 0, 1);
  for (const symbol of symbols) {
    symbol.name = readString();
    const kindAndSpace = input.read();
    symbol.kind = DEFINITION_KINDS[kindAndSpace >> 2] as DefinitionKind;
    symbol.space = (kindAndSpace & 3) as Space;
    symbol.flags = input.read();
    symbol.parent = symbolAt(input.read());
    symbol.line = previous.line + input.readSigned();
    if (has(symbol, Flag.member)) symbol.parent?.members.push(symbol);
    if (has(symbol, Flag.definition)) {
      symbol.startLine = symbol.line - input.readSigned();
      symbol.endLine = symbol.line + input.readSigned();
      symbol.signatureStart = previous.signatureStart + input.readSigned();
      symbol.signatureEnd = symbol.signatureStart + input.readSigned();
    }
    symbol.value = readOptionalExpr();
    symbol.returns = readOptionalExpr();
    symbol.forwards = readOptionalExpr();
    symbol.parameters = readOptionalExpr();
    symbol.generics = readOptionalExpr();
    symbol.bases = readList(readExpr);
    symbol.interfaces = readList(readExpr);
    previous = symbol;
  }

  // Four columns: expression, line, space and call, and the definition around.
  const count = input.read();
  const columns = new Int32Array(4 * count);
  for (let at = 0, line = 0; at < columns.length; at++) {
    const isLine = at >= count && at < 2 * count;
    if (isLine) line += input.readSigned();
    columns[at] = isLine ? line : input.read();
  }
  const usesWhere = (isWanted: (expression: number) => boolean): Use[] => {
    const uses: Use[] = [];
    for (let at = 0; at < count; at++) {
      if (!isWanted(columns[at] as number)) continue;
      const spaceAndCall = columns[2 * count + at] as number;
      uses.push({
        expr: expressions.at(columns[at] as number) as Expr,
        line: columns[count + at] as number,
        call: (spaceAndCall & 1) === 1,
        space: (spaceAndCall >> 1) as Space,
        within: symbolAt(columns[3 * count + at] as number),
      });
    }
    return uses;
  };
  const usesByName = new Map<string, Use[]>();
  let all: WeakRef<Use[]> | undefined;

  return {
    symbols,
    get uses(): Use[] {
      const uses = all?.deref() ?? usesWhere(() => true);
      all = new WeakRef(uses);
      return uses;
    },
    usesOf: (name) => remember(usesByName, name, () => usesWhere((number) => expressions.endsIn(number, name))),
    exports: readList(() => ({ name: readString(), expr: readExpr() })),
    stars: readList(readExpr),
    imports: readList(() => ({ specifier: readString(), line: input.read(), name: readString() || undefined })),
    starNames,
    condition,
    gap,
    leftoverLines,
    heapBytes:
      bytes.length +
      BYTES_PER.symbol * symbols.length +
      BYTES_PER.expression * expressionCount +
      BYTES_PER.use * count +
      BYTES_PER.string * (strings.length + 3 * (leftoverLines?.length ?? 0)),
  };
}
