// The state of one pass over a syntax tree. What each kind of node means is in the visitors beside this file.
import type { Lines } from '../../../../platform/text.ts';
import type { DefinitionKind } from '../../../../protocol/results.ts';
import { FactsBuilder } from '../../../facts/builder.ts';
import { bindInPlace, freeExpr, UNKNOWN } from '../../../facts/expressions.ts';
import { type Expr, type Facts, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import type { SyntaxNode } from '../../tree-sitter.ts';
import { Scope } from './scope.ts';

/** A visitor records a node's declarations and uses, and returns its value. */
export type Visitor = (node: SyntaxNode, walker: Walker) => Expr | undefined;

export interface Frame {
  /** The class whose method is being walked. */
  owner?: SymbolFact;
  /** Its `self` or `cls`. */
  receiver?: SymbolFact;
  returned: Expr[];
}

export class Walker {
  readonly out: FactsBuilder;
  readonly module = new Scope('module');
  scope = this.module;
  frame: Frame = { returned: [] };
  /** The class of each `self` and `cls` parameter. */
  readonly receivers = new Map<SymbolFact, SymbolFact>();

  private readonly unbound: { expr: Expr; name: string; scope: Scope; at: number }[] = [];
  private readonly afterBinding: (() => void)[] = [];

  constructor(
    private readonly visitors: ReadonlyMap<string, Visitor>,
    lines: Lines,
  ) {
    this.out = new FactsBuilder(lines);
  }

  run(root: SyntaxNode): Facts {
    this.visit(root);
    for (const { expr, name, scope, at } of this.unbound) {
      const meaning = scope.lookUp(name, at);
      if (meaning) bindInPlace(expr, meaning);
    }
    for (const step of this.afterBinding) step();
    for (const name of this.module.bindings.keys()) {
      this.out.exports.push({ name, expr: this.module.lookUp(name, Number.POSITIVE_INFINITY) ?? UNKNOWN });
    }
    return this.out.finish();
  }

  visit(node: SyntaxNode | undefined): Expr {
    if (!node) return UNKNOWN;
    const visitor = this.visitors.get(node.type);
    return (visitor ? visitor(node, this) : this.visitChildren(node)) ?? UNKNOWN;
  }

  visitChildren(node: SyntaxNode): undefined {
    for (const child of node.children) this.visit(child);
  }

  text(node: SyntaxNode | undefined): string {
    return node ? this.out.lines.text.slice(node.start, node.end) : '';
  }

  scoped<T>(scope: Scope, walk: () => T): T {
    const outer = this.scope;
    this.scope = scope;
    const result = walk();
    this.scope = outer;
    return result;
  }

  /** Walks code that may not run. */
  conditionally(walk: () => void): undefined {
    this.scope.conditions++;
    walk();
    this.scope.conditions--;
  }

  /** A name as seen from an offset in the current scope. It is bound when the walk is over. */
  name(name: string, at: number): Expr {
    const expr = freeExpr(name);
    this.unbound.push({ expr, name, scope: this.scope, at });
    return expr;
  }

  /** Runs a step that needs to know what names mean. */
  whenBound(step: () => void): void {
    this.afterBinding.push(step);
  }

  /** Makes a symbol for a name in `scope`. The caller binds it. */
  declare(name: string, at: number, kind: DefinitionKind, flags: number, scope: Scope = this.scope): SymbolFact {
    const { parent } = this.out;
    if (scope.kind === 'module') this.out.parent = undefined;
    const symbol = this.out.declare(name, kind, flags | (scope.kind === 'class' ? Flag.member : 0), at, Space.both);
    this.out.parent = parent;
    return symbol;
  }

  /** Gives a definition the lines of `node`, with the comments directly above it. */
  place(symbol: SymbolFact, node: SyntaxNode, at: number, signature: { start: number; end: number }): void {
    if (!has(symbol, Flag.definition)) return;
    const { lines } = this.out;
    let line = lines.lineAt(node.start);
    while (line > 1 && /^\s*#(?!!)/.test(lines.slice(line - 1))) line--;
    const extent = {
      at,
      from: lines.startOf(line),
      start: signature.start,
      signatureEnd: signature.end,
      end: codeEnd(node),
    };
    this.out.place(symbol, extent);
  }
}

/** A block's node runs on over the comments that follow its last statement. */
function codeEnd(node: SyntaxNode): number {
  const last = node.children.at(-1);
  const endsInBlock = node.type === 'block' || /^block$|_(clause|definition)$/.test(last?.type ?? '');
  return last && endsInBlock ? codeEnd(last) : node.end;
}
