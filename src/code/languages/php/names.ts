// What a name means. A file's own text settles that, but for the fallback of functions and constants.
import { remember } from '../../../platform/collections.ts';
import { listExpr, lookupExpr, memberExpr, packageExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, joinNames, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Usage, Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';

export type NameKind = 'class' | 'function' | 'const';

interface Namespace {
  symbol: SymbolFact;
  /** Full names, with dots, by `importKey`. */
  imports: Map<string, string>;
  /** Where an unqualified function or constant is looked for. */
  fallback: Expr;
}

const namespaces = new WeakMap<Walker, Namespace>();

/** What each class extends. Its `bases` have its traits too. */
export const superclasses = new WeakMap<SymbolFact, Expr>();
export const traits = new WeakSet<SymbolFact>();

export const dotted = (written: string): string => written.replace(/\s/g, '').replace(/\\+/g, '.').replace(/^\./, '');
export const isName = (node: SyntaxNode | undefined): boolean =>
  /^((qualified_|relative_)?name|relative_scope)$/.test(node?.type ?? '');

const importKey = (kind: NameKind, name: string): string => `${kind} ${kind === 'const' ? name : name.toLowerCase()}`;

export function enterNamespace(name: string, at: number, walker: Walker): Namespace {
  const fallback = listExpr([...new Set([name, ''])].map((each) => packageExpr(each)));
  const namespace = { symbol: walker.package(name, at), imports: new Map(), fallback };
  namespaces.set(walker, namespace);
  walker.out.parent = namespace.symbol;
  return namespace;
}

const namespaceOf = (walker: Walker): Namespace => remember(namespaces, walker, () => enterNamespace('', 0, walker));

export function addImport(kind: NameKind, name: string, fullName: string, walker: Walker): void {
  namespaceOf(walker).imports.set(importKey(kind, name), fullName);
}

export function importedAs(kind: NameKind, name: string, walker: Walker): string | undefined {
  return namespaceOf(walker).imports.get(importKey(kind, name));
}

export function absolute(fullName: string): Expr {
  const dot = fullName.lastIndexOf('.');
  return memberExpr(packageExpr(fullName.slice(0, Math.max(0, dot))), fullName.slice(dot + 1));
}

export function meaningOf(written: string, kind: NameKind, walker: Walker): Expr {
  if (written.startsWith('\\')) return absolute(dotted(written));
  const { symbol, fallback } = namespaceOf(walker);
  const [first = '', ...rest] = dotted(written).split('.');
  const isRelative = rest.length > 0 && first.toLowerCase() === 'namespace';
  const start = isRelative ? symbol.name : importedAs(rest.length > 0 ? 'class' : kind, first, walker);
  if (start === undefined && rest.length === 0 && kind !== 'class') return lookupExpr(fallback, first);
  return absolute(rest.reduce(joinNames, start ?? joinNames(symbol.name, first)));
}

export function classNamed(written: string, walker: Walker): Expr {
  const { owner } = walker.frame;
  const keyword = written.toLowerCase();
  if (!/^(self|static|parent)$/.test(keyword)) return meaningOf(written, 'class', walker);
  if (!owner) return UNKNOWN;
  if (keyword === 'parent') return superclasses.get(owner) ?? UNKNOWN;
  const isExact = keyword === 'self' && !traits.has(owner);
  return isExact ? symbolExpr(owner) : unary('subclass', symbolExpr(owner));
}

/** Records the use of a class by its name, and returns the class. Anything else is walked as a value. */
export function usedClass(node: SyntaxNode | undefined, walker: Walker, usage?: Usage): Expr {
  if (!node || !isName(node)) return walker.visit(node);
  const written = walker.text(node);
  const meaning = classNamed(written, walker);
  const isKeyword = /^(self|static|parent)$/i.test(written);
  const named = meaning.op === 'subclass' ? meaning.of : meaning;
  if (named !== UNKNOWN && (!isKeyword || usage?.call)) walker.use(named, node, { space: Space.type, ...usage });
  return meaning;
}

/** Declares a function, a class or a constant, which belongs to the namespace wherever it stands. */
export function inNamespace<Result>(walker: Walker, declare: () => Result): Result {
  return walker.out.inside(namespaceOf(walker).symbol, declare);
}

/** The content of a string in which nothing is interpolated. */
export function literalOf(node: SyntaxNode | undefined, walker: Walker): string | undefined {
  const isPlain = (part: SyntaxNode): boolean => part.type === 'string_content' || part.type === 'escape_sequence';
  const isString = node?.type === 'string' || (node?.type === 'encapsed_string' && node.children.every(isPlain));
  return isString ? walker.text(node).slice(1, -1) : undefined;
}
