// One pass over a syntax tree, for languages in which a local is declared before it is used and any other name is
// looked up in the classes, modules and packages around it. What each kind of node means is in the language's visitors.
import type { Lines } from '../../../platform/text.ts';
import type { DefinitionKind } from '../../../protocol/results.ts';
import { FactsBuilder } from '../../facts/builder.ts';
import { binary, either, lookupExpr, memberExpr, NOTHING, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../facts/facts.ts';
import { child, type SyntaxNode } from '../tree-sitter.ts';

/** A visitor records a node's declarations and uses, and returns its value. A type returns a value of that type. */
export type Visitor = (node: SyntaxNode, walker: Walker) => Expr | undefined;
export type Visitors = Record<string, Visitor>;

/** What `this` and `return` mean in the function being walked. */
export interface Frame {
  self: Expr;
  /** The class or extension whose member this is. */
  owner?: SymbolFact;
  returned: Expr[];
}

/** How a name is used. `args` is the list of arguments, where they tell overloads or a field and a method apart. */
export interface Usage {
  call?: boolean;
  args?: Expr;
  space?: Space;
}

/** A name: a node, or a word that no node stands for. */
export type Name = SyntaxNode | { start: number; name: string };

interface Scope {
  names: Map<string, SymbolFact> | undefined;
  parent: Scope | undefined;
}

export class Walker {
  readonly out: FactsBuilder;
  frame: Frame = { self: UNKNOWN, returned: [] };
  /** The list of receivers in which a name that is no local is looked up, innermost first. */
  levels: Expr = NOTHING;
  private scope: Scope = { names: undefined, parent: undefined };

  constructor(
    private readonly visitors: ReadonlyMap<string, Visitor>,
    lines: Lines,
    /** Matches a line that belongs to the definition below it, such as a comment or an attribute. */
    private readonly preamble: RegExp,
  ) {
    this.out = new FactsBuilder(lines);
  }

  visit(node: SyntaxNode | undefined): Expr {
    if (!node) return UNKNOWN;
    const visitor = this.visitors.get(node.type);
    return (visitor ? visitor(node, this) : this.visitChildren(node)) ?? UNKNOWN;
  }

  visitChildren(node: SyntaxNode | undefined): undefined {
    if (node) for (const each of node.children) this.visit(each);
  }

  text(node: Name | undefined): string {
    if (!node) return '';
    return 'name' in node ? node.name : this.out.lines.text.slice(node.start, node.end);
  }

  /** Walks a block. The locals and levels that it adds end with it. An `isolated` one sees no outer local. */
  block<Result>(walk: () => Result, { isolated = false } = {}): Result {
    const { scope, levels } = this;
    this.scope = { names: undefined, parent: isolated ? undefined : scope };
    const result = walk();
    this.scope = scope;
    this.levels = levels;
    return result;
  }

  /** Walks a function or a class as a block, with `symbol` as the parent of what it declares and uses. */
  within<Result>(symbol: SymbolFact | undefined, frame: Partial<Frame>, walk: () => Result): Result {
    const outer = this.frame;
    this.frame = { self: frame.self ?? outer.self, owner: frame.owner ?? outer.owner, returned: [] };
    const result = this.out.inside(symbol, () => this.block(walk));
    this.frame = outer;
    return result;
  }

  /** Makes the members of `receiver` visible by their bare names, before all others, until the block ends. */
  addLevel(receiver: Expr): void {
    this.levels = binary('pair', receiver, this.levels);
  }

  bind(symbol: SymbolFact, name: string = symbol.name): SymbolFact {
    this.scope.names ??= new Map();
    this.scope.names.set(name, symbol);
    return symbol;
  }

  /** With `inThisBlock`, outer ones do not count. */
  localNamed(name: string, { inThisBlock = false } = {}): SymbolFact | undefined {
    for (let scope: Scope | undefined = this.scope; scope; scope = inThisBlock ? undefined : scope.parent) {
      const symbol = scope.names?.get(name);
      if (symbol) return symbol;
    }
    return undefined;
  }

  /** Declares a variable whose type is fixed. Use `assign` where an assignment may change it. */
  local(id: Name, value: Expr, flags: number = Flag.annotated): SymbolFact {
    const symbol = this.out.declare(this.text(id), 'variable', flags, id.start);
    symbol.value = value;
    return this.bind(symbol);
  }

  /** Assigns to a variable that needs no declaration. It may then hold any of what it is ever given. */
  assign(id: Name, value: Expr): SymbolFact {
    const symbol = this.localNamed(this.text(id));
    if (!symbol) return this.local(id, value, 0);
    this.out.noteBound(symbol, id.start);
    if (!has(symbol, Flag.annotated)) symbol.value = either(symbol.value, value);
    return symbol;
  }

  typeParameter(id: Name, bound: Expr = UNKNOWN): SymbolFact {
    const symbol = this.out.declare(this.text(id), 'type', Flag.typeParameter, id.start, Space.both);
    symbol.value = bound;
    return this.bind(symbol);
  }

  /** Declares another name for something, as an import does. The caller binds it or gives it an owner. */
  alias(id: Name, value: Expr, flags = 0): SymbolFact {
    const symbol = this.out.declare(this.text(id), 'variable', Flag.alias | flags, id.start, Space.both);
    symbol.value = value;
    return symbol;
  }

  /** Declares the package that definitions are in, while it is their parent. Its name has dots between its parts. */
  package(name: string, at: number): SymbolFact {
    const symbol = this.out.declare(name, 'namespace', Flag.package, at, Space.both);
    symbol.parent = undefined;
    return symbol;
  }

  /** Declares a block that adds members to a type, which is called `name` where it is declared. */
  extension(name: Name, type: Expr): SymbolFact {
    const symbol = this.out.declare(this.text(name), 'class', Flag.extension, name.start, Space.both);
    symbol.bases = [type];
    return symbol;
  }

  /** Declares a definition over the lines of `node`. Its signature ends where its `body` starts, or with its first line. */
  define(
    id: Name,
    node: SyntaxNode,
    kind: DefinitionKind,
    flags: number,
    { space = Space.both, body = child(node, 'body') }: { space?: Space; body?: { start: number } } = {},
  ): SymbolFact {
    const { lines } = this.out;
    const symbol = this.out.declare(this.text(id), kind, flags | Flag.definition, id.start, space);
    const first = lines.lineAt(node.start);
    let line = first;
    if (lines.text.slice(lines.startOf(line), node.start).trim() === '')
      while (line > 1 && this.preamble.test(lines.slice(line - 1))) line--;
    // Annotations on lines of their own are not part of the signature.
    let signatureLine = first;
    while (signatureLine < symbol.line && this.preamble.test(lines.slice(signatureLine))) signatureLine++;
    const start = Math.max(node.start, lines.startOf(signatureLine));
    const isShort = body === undefined && /^(variable|property|macro)$/.test(kind);
    const signatureEnd = body?.start ?? (isShort ? Math.min(node.end, lines.startOf(symbol.line + 1)) : node.end);
    this.out.place(symbol, { at: id.start, from: lines.startOf(line), start, signatureEnd, end: node.end });
    return symbol;
  }

  /** What a bare name means here, without recording a use. */
  meaning(name: string): Expr {
    const local = this.localNamed(name);
    return local ? symbolExpr(local) : lookupExpr(this.levels, name);
  }

  name(id: Name, usage?: Usage): Expr {
    return this.use(this.meaning(this.text(id)), id, usage);
  }

  member(receiver: Expr, id: Name | undefined, usage?: Usage): Expr {
    return id ? this.use(memberExpr(receiver, this.text(id)), id, usage) : UNKNOWN;
  }

  use(expr: Expr, { start }: { start: number }, { call = false, args, space = Space.value }: Usage = {}): Expr {
    return this.out.use(args ? binary('fitting', expr, args) : expr, start, call, space);
  }
}
