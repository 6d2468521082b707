// The state of one pass over a syntax tree. What each kind of node means is in the visitors beside this file.
import { type Node, type Program, type Span, visitorKeys } from 'oxc-parser';
import type { Lines } from '../../../../platform/text.ts';
import type { DefinitionKind } from '../../../../protocol/results.ts';
import { FactsBuilder } from '../../../facts/builder.ts';
import { bindInPlace, freeExpr, moduleExpr, symbolExpr, UNKNOWN } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import type { Extraction } from '../../language.ts';
import { Narrowings } from './narrowings.ts';
import { bare } from './nodes.ts';
import { Scope, type ScopeKind } from './scope.ts';

export type NodeOf<Type extends Node['type']> = Node extends infer Each
  ? Each extends { type: infer Types }
    ? Type extends Types
      ? Each
      : never
    : never
  : never;

/** A visitor records a node's declarations and uses, and returns its value. A type returns a value of that type. */
export type Visitors = { [Type in Node['type']]?: (node: NodeOf<Type>, walker: Walker) => Expr | undefined };

/** What `this`, `super` and `return` mean in the function being walked. */
export interface Frame {
  self: Expr;
  /** The class whose member this is. */
  owner?: SymbolFact;
  isStatic?: boolean;
  returned: Expr[];
  /** The type that it is known to return. */
  returns?: Expr;
}

export class Walker {
  readonly out: FactsBuilder;
  readonly module = new Scope('module');
  scope = this.module;
  frame: Frame = { self: UNKNOWN, returned: [] };
  /** The `export` or variable statement whose start is the start of the next declaration. */
  statement: { declaration: Span; start: number } | undefined;
  /** False for a script, whose top-level names are global. */
  isModule = false;

  readonly narrowings = new Narrowings();

  private expected: { node: Node; type: Expr } | undefined;
  private readonly specifiers = new Set<string>();
  private readonly unbound: { expr: Expr; name: string; scope: Scope; space: Space }[] = [];
  private readonly afterBinding: (() => void)[] = [];
  private readonly commentsByEndLine = new Map<number, Span>();
  private readonly visitors: Map<string, (node: Node, walker: Walker) => Expr | undefined>;

  constructor(
    visitors: Visitors,
    lines: Lines,
    comments: Span[],
    readonly isTypeScript: boolean,
  ) {
    this.visitors = new Map(Object.entries(visitors)) as Walker['visitors'];
    this.out = new FactsBuilder(lines);
    for (const comment of comments) this.commentsByEndLine.set(lines.lineAt(comment.end - 1), comment);
  }

  run(program: Program): Extraction {
    this.visitAll(program.body);
    for (const { expr, name, scope, space } of this.unbound) {
      const symbol = scope.lookUp(name, space);
      if (symbol) bindInPlace(expr, symbolExpr(symbol));
    }
    for (const step of this.afterBinding) step();
    if (!this.isModule) {
      for (const symbol of this.out.symbols) {
        if (this.module.own(symbol.name).includes(symbol)) symbol.flags |= Flag.global;
      }
    }
    return { facts: this.out.finish(), specifiers: [...this.specifiers] };
  }

  visit(node: Node | null | undefined): Expr {
    if (!node) return UNKNOWN;
    const visitor = this.visitors.get(node.type);
    if (visitor) return visitor(node, this) ?? UNKNOWN;
    this.visitChildren(node);
    return UNKNOWN;
  }

  /** Says what type the next node must have, which a function in it takes its parameters from. */
  expect<Given extends Node | null | undefined>(node: Given, type: Expr | undefined): Given {
    const inner = node && type && type !== UNKNOWN ? bare(node) : undefined;
    this.expected = inner && type ? { node: inner, type } : undefined;
    return node;
  }

  expectedOf(node: object): Expr | undefined {
    return this.expected?.node === node ? this.expected.type : undefined;
  }

  visitAll(nodes: readonly (Node | null)[] | undefined): void {
    if (nodes) for (const node of nodes) this.visit(node);
  }

  visitChildren(node: Node): undefined {
    for (const key of visitorKeys[node.type] ?? []) {
      const child = (node as unknown as Record<string, Node | Node[] | null | undefined>)[key];
      if (Array.isArray(child)) this.visitAll(child);
      else this.visit(child);
    }
  }

  scoped<T>(kind: ScopeKind, walk: () => T): T {
    const outer = this.scope;
    this.scope = new Scope(kind, outer);
    const result = this.narrowings.within(undefined, walk);
    this.scope = outer;
    return result;
  }

  framed<T>(frame: Frame, walk: () => T): T {
    const outer = this.frame;
    this.frame = frame;
    const result = walk();
    this.frame = outer;
    return result;
  }

  /** A name in the current scope. Declarations are hoisted, so it is bound only when the walk is over. */
  name(name: string, space: Space = Space.value): Expr {
    const expr = freeExpr(name);
    this.unbound.push({ expr, name, scope: this.scope, space });
    return expr;
  }

  /** Runs a step that needs to know what names mean. */
  whenBound(step: () => void): void {
    this.afterBinding.push(step);
  }

  importOf(specifier: string, { start }: Span): Expr {
    this.out.import(specifier, start);
    this.specifiers.add(specifier);
    return moduleExpr(specifier);
  }

  export(name: string, expr: Expr): void {
    this.isModule = true;
    this.out.exports.push({ name, expr });
  }

  /** Declares a name in a scope. In a namespace, it is also a member. */
  declare(
    id: { name: string; start: number },
    kind: DefinitionKind,
    flags: number,
    space: Space = Space.value,
    scope: Scope = this.scope,
  ): SymbolFact {
    const membership = scope.kind === 'namespace' ? Flag.member | Flag.static : 0;
    const symbol = this.out.declare(id.name, kind, flags | membership, id.start, space);
    const merged = scope.own(id.name).filter((other) => other.space & space && !has(other, Flag.alias));
    for (const part of merged.length > 0 ? [...merged, symbol] : []) part.flags |= Flag.merges;
    scope.bind(symbol);
    return symbol;
  }

  /** Gives a definition its lines: those of `node`, its statement, its decorators and its doc comment. */
  place(symbol: SymbolFact, node: Span & { decorators?: Span[] }, at: number, signatureEnd: number): void {
    if (!has(symbol, Flag.definition)) return;
    const outer = this.statement?.declaration === node ? this.statement.start : node.start;
    const { decorators = [] } = node;
    const from = this.commentStart(Math.min(outer, decorators[0]?.start ?? outer));
    this.out.place(symbol, {
      at,
      from,
      start: Math.max(outer, decorators.at(-1)?.end ?? 0),
      signatureEnd,
      end: node.end,
    });
  }

  /** Where the comments directly above `offset` start. One that follows other code on its line is that code's. */
  private commentStart(offset: number): number {
    const { lines } = this.out;
    for (let start = offset; ; ) {
      const comment = this.commentsByEndLine.get(lines.lineAt(start) - 1);
      if (!comment || lines.text.slice(comment.end, start).trim() !== '') return start;
      const before = lines.text.slice(lines.startOf(lines.lineAt(comment.start)), comment.start);
      if (before.trim() !== '' || lines.text.startsWith('#!', comment.start)) return start;
      start = comment.start;
      // A doc block is whole by itself; what stands above it is about something else.
      if (lines.text.startsWith('/**', start)) return start;
    }
  }
}
