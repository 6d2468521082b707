// Collects facts while an extractor walks a syntax tree. Binding names to symbols is the language's own
// business and happens before `finish`.
import type { Lines } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { DefinitionKind } from '../../protocol/results.ts';
import { either, memberExpr, orElse, symbolExpr, UNKNOWN, unary } from './expressions.ts';
import {
  alternativesOf,
  type Export,
  type Expr,
  type Facts,
  Flag,
  has,
  type Import,
  nameOf,
  newSymbol,
  Space,
  type SymbolFact,
  type Use,
} from './facts.ts';

/** Where a declaration stands, as offsets into the text. */
export interface Extent {
  /** The name. */
  at: number;
  /** Its first character, which is where its doc comment or decorators start. */
  from: number;
  start: number;
  signatureEnd: number;
  end: number;
}

export class FactsBuilder {
  readonly exports: Export[] = [];
  private readonly imports: Import[] = [];
  readonly stars: Expr[] = [];
  starNames: string[] | undefined;
  condition: string | undefined;
  readonly symbols: SymbolFact[] = [];
  /** The innermost symbol whose declaration is being walked. */
  parent: SymbolFact | undefined;
  private readonly uses: Use[] = [];
  private readonly boundNames: NonNullable<Facts['boundNames']> = [];
  private readonly assigned = new Map<string, Expr>();

  constructor(readonly lines: Lines) {}

  /** Adds a symbol whose name stands at `at`. A definition also needs `place`. */
  declare(name: string, kind: DefinitionKind, flags: number, at: number, space: Space = Space.value): SymbolFact {
    const symbol = newSymbol(name, kind, flags, space);
    symbol.line = this.lines.lineAt(at);
    if (this.parent) this.adopt(this.parent, symbol);
    this.symbols.push(symbol);
    return symbol;
  }

  /** Records a place where a variable is named and that is no use, such as an assignment to it. */
  noteBound({ name }: SymbolFact, at: number): void {
    this.boundNames.push({ name, line: this.lines.lineAt(at) });
  }

  import(specifier: string, at: number, name?: string): void {
    this.imports.push({ specifier, line: this.lines.lineAt(at), name });
  }

  adopt(parent: SymbolFact, symbol: SymbolFact): void {
    symbol.parent = parent;
    if (has(symbol, Flag.member)) parent.members.push(symbol);
  }

  /** Placing a symbol again, as for each overload, keeps its first line and moves the rest. */
  place(symbol: SymbolFact, { at, from, start, signatureEnd, end }: Extent): void {
    const line = this.lines.lineAt(at);
    if (line !== symbol.line) this.boundNames.push({ name: symbol.name, line: symbol.line });
    symbol.line = line;
    symbol.startLine ||= this.lines.lineAt(from);
    symbol.endLine = this.lines.lineAt(Math.max(at, end - 1));
    symbol.signatureStart = start;
    // Room for white space, which is folded when the signature is shown.
    symbol.signatureEnd = Math.min(Math.max(start, signatureEnd), start + 4 * LIMITS.lineCharacters);
  }

  /** Runs `walk` with `symbol` as the parent of whatever it declares and uses. */
  inside<T>(symbol: SymbolFact | undefined, walk: () => T): T {
    const outer = this.parent;
    this.parent = symbol ?? outer;
    const result = walk();
    this.parent = outer;
    return result;
  }

  use(expr: Expr, at: number, call: boolean, space: Space = Space.value): Expr {
    this.useOnLine(expr, this.lines.lineAt(at), call, space);
    return expr;
  }

  useOnLine(expr: Expr, line: number, call: boolean, space: Space = Space.value): void {
    this.uses.push({ expr, line, call, space, within: this.parent });
  }

  get useCount(): number {
    return this.uses.length;
  }

  /** Puts the uses since `first` within `symbol`, for a definition that is declared after its value is walked. */
  creditUses(first: number, symbol: SymbolFact): void {
    for (const use of this.uses.slice(first)) if (use.within === symbol.parent) use.within = symbol;
  }

  /** Records that a method makes an instance of its own class, whichever subclass that is. Returns that class. */
  instantiateOwn(owner: SymbolFact, constructorName: string, at: number): Expr {
    const itself = symbolExpr(owner);
    this.use(itself, at, true);
    this.use(memberExpr(unary('instance', itself), constructorName), at, true);
    return unary('subclass', itself);
  }

  /** Records `something.name = value`. Any field of that name in the file may be the one that is assigned. */
  assignMember(name: string, value: Expr): void {
    this.assigned.set(name, either(this.assigned.get(name), value));
  }

  private completeValue(symbol: SymbolFact): void {
    if (has(symbol, Flag.alias)) return;
    const isField = symbol.kind === 'property' && !has(symbol, Flag.annotated);
    const assigned = isField ? this.assigned.get(symbol.name) : undefined;
    if (assigned) symbol.value = either(symbol.value, assigned);
    // Whatever may hold a module, as `fast ? require('./a') : require('./b')` does, may stand for it.
    for (const each of alternativesOf(symbol.value).filter(isImport)) {
      if (!alternativesOf(symbol.forwards).includes(each))
        symbol.forwards = symbol.forwards ? orElse(symbol.forwards, each) : each;
    }
    if (has(symbol, Flag.member)) mark(symbol.forwards, Flag.handedOut);
  }

  finish(): Facts {
    for (const { expr } of this.exports) mark(expr, Flag.exported);
    for (const symbol of this.symbols) this.completeValue(symbol);
    const uses: Use[] = [];
    for (const use of this.uses) {
      if (canBeAskedFor(use)) uses.push(use);
      else this.boundNames.push({ name: nameOf(use.expr) ?? '', line: use.line });
    }
    for (const use of uses) {
      while (use.within && !has(use.within, Flag.definition)) use.within = use.within.parent;
    }
    return {
      symbols: this.symbols,
      uses,
      exports: this.exports,
      imports: this.imports,
      stars: this.stars,
      starNames: this.starNames,
      condition: this.condition,
      boundNames: this.boundNames,
    };
  }
}

export function mark(expr: Expr | undefined, flags: number): void {
  for (const each of alternativesOf(expr)) if (each.op === 'symbol') each.symbol.flags |= flags;
}

/** A variable that is tested for a class may be one of those too, whatever it was declared as. */
export function admitType(variable: Expr, type: Expr): void {
  if (variable.op !== 'symbol' || variable.symbol.kind !== 'variable' || has(variable.symbol, Flag.alias)) return;
  const { symbol } = variable;
  if (symbol.value !== UNKNOWN) symbol.value = either(symbol.value, unary('instance', type));
}

function isImport(expr: Expr): boolean {
  return expr.op === 'member' ? isImport(expr.of) : expr.op === 'module' && expr.name !== '';
}

/** Reads of a plain local are most of a file's uses, and no question is about them. */
function canBeAskedFor({ expr, call }: Use): boolean {
  if (call || expr.op !== 'symbol') return true;
  return has(expr.symbol, Flag.definition | Flag.alias) || expr.symbol.forwards !== undefined;
}
