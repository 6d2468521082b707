// Structs, unions, classes and enums, and the other names that types are given.
import { symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { type Expr, Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../tree-sitter.ts';
import { atHomeOf, define } from './definitions.ts';
import { fileOf, inNamespace, withState } from './file.ts';
import { AS_TYPE, pathOf, usePath, visitArguments } from './names.ts';
import { applyLayers, isNamedType, namedType, takeApart } from './types.ts';

const AS_BOTH = { flags: Flag.included, space: Space.both };

export const isRecord = (node: SyntaxNode | undefined): boolean =>
  /^(struct|union|class|enum)_specifier$/.test(node?.type ?? '');

function kindOf({ type }: SyntaxNode): 'class' | 'enum' | 'struct' {
  return type === 'class_specifier' ? 'class' : type === 'enum_specifier' ? 'enum' : 'struct';
}

/** Records that a type of this name exists, wherever its body is. Outside a class that is no definition, but an export. */
export function announce(node: SyntaxNode, walker: Walker): undefined {
  const id = child(node, 'name');
  if (id?.type !== 'type_identifier') return void record(node, walker);
  if (fileOf(walker).place === 'class') {
    define(id, node, kindOf(node), { flags: Flag.prototype, space: Space.both }, walker);
    return;
  }
  const symbol = walker.out.declare(walker.text(id), kindOf(node), Flag.prototype, id.start, Space.type);
  walker.out.exports.push({ name: symbol.name, expr: symbolExpr(symbol) });
  namedType(id, walker);
}

function walkEnumerators(node: SyntaxNode, owner: SymbolFact, walker: Walker): void {
  const isScoped = /^enum\s+(class|struct)\b/.test(walker.text(node));
  const walkAll = (): void => {
    for (const each of child(node, 'body')?.children ?? []) {
      const id = child(each, 'name');
      if (!id) continue;
      const symbol = define(id, each, 'variable', { flags: Flag.included | Flag.annotated }, walker);
      symbol.value = unary('instance', symbolExpr(owner));
      walker.out.inside(symbol, () => walker.visit(child(each, 'value')));
      // C++ also lets a plain enum's name qualify its values.
      if (!isScoped && owner.name) walker.out.inside(owner, () => walker.alias(id, symbolExpr(symbol), Flag.member));
    }
  };
  if (isScoped) inBodyOf(owner, walker, walkAll);
  else walkAll();
}

function inBodyOf(owner: SymbolFact, walker: Walker, walk: () => void): void {
  const self = unary('this', symbolExpr(owner));
  walker.within(owner, { owner, self }, () => {
    if (fileOf(walker).isCpp) walker.addLevel(self);
    withState(walker, { place: 'class' }, walk);
  });
}

function declareRecord(node: SyntaxNode, typedefName: SyntaxNode | undefined, walker: Walker): Expr {
  const name = child(node, 'name') ?? typedefName;
  const path = name && pathOf(name);
  // In C, a tag is not in the way of a function or a variable of the same name.
  const space = fileOf(walker).isCpp || typedefName ? Space.both : Space.type;
  // A name that follows the body counts as standing before it.
  const id = path && { name: walker.text(path.id), start: name === typedefName ? node.start : path.id.start };
  const symbol = id
    ? define(id, node, kindOf(node), { flags: Flag.included, space, body: child(node, 'body') }, walker)
    : walker.out.declare('', kindOf(node), 0, node.start, Space.both);
  if (path?.typeArguments) {
    // A specialisation stands beside its template as an overload does, and does not hide it.
    symbol.parameters = UNKNOWN;
    visitArguments(path, walker);
  }
  walker.out.inside(symbol, () => {
    walker.visit(child(node, 'base'));
    const bases = childOfType(node, 'base_class_clause')?.children.filter(isNamedType) ?? [];
    symbol.bases = bases.map((base) => usePath(pathOf(base), AS_TYPE, walker));
  });
  if (symbol.kind === 'enum') walkEnumerators(node, symbol, walker);
  else inBodyOf(symbol, walker, () => walker.visit(child(node, 'body')));
  return unary('instance', symbolExpr(symbol));
}

function record(node: SyntaxNode, walker: Walker, typedefName?: SyntaxNode): Expr {
  const name = child(node, 'name');
  if (!child(node, 'body')) return name ? namedType(name, walker) : UNKNOWN;
  const { isCpp, place, namespace } = fileOf(walker);
  const declare = (): Expr => declareRecord(node, typedefName, walker);
  // C has no nested types.
  if (!isCpp && place === 'class' && (name || kindOf(node) === 'enum')) return inNamespace(walker, namespace, declare);
  return name ? atHomeOf(pathOf(name), walker, declare) : declare();
}

/** `typedef struct {…} item` and `typedef struct item {…} item` define one thing. `typedef struct item item` announces it. */
function typedef(node: SyntaxNode, walker: Walker): undefined {
  const type = child(node, 'type');
  const declarators = children(node, 'declarator').map(takeApart);
  const tag = walker.text(child(type, 'name'));
  const same = isRecord(type)
    ? declarators.find(({ id, layers }) => layers.length === 0 && (tag === '' || tag === walker.text(id)))
    : undefined;
  const hasBody = child(type, 'body') !== undefined;
  if (type && isRecord(type) && !hasBody && fileOf(walker).place === 'namespace') announce(type, walker);
  const base =
    type && same && hasBody
      ? record({ ...type, start: node.start, end: node.end }, walker, same.id)
      : walker.visit(type);
  for (const each of declarators) {
    if (!each.id || (each === same && hasBody)) continue;
    const details = each === same ? { flags: Flag.included | Flag.prototype, space: Space.type } : AS_BOTH;
    const symbol = define(each.id, node, 'type', { ...details, body: child(type, 'body') }, walker);
    symbol.value = each === same ? UNKNOWN : walker.out.inside(symbol, () => applyLayers(base, each.layers, walker));
  }
}

const specifier: Visitor = (node, walker) =>
  child(node, 'body') || node.field ? record(node, walker) : announce(node, walker);

export const recordVisitors: Visitors = {
  struct_specifier: specifier,
  union_specifier: specifier,
  class_specifier: specifier,
  enum_specifier: specifier,
  type_definition: typedef,
  alias_declaration(node, walker) {
    const id = child(node, 'name');
    if (!id) return walker.visitChildren(node);
    const symbol = define(id, node, 'type', AS_BOTH, walker);
    symbol.value = walker.out.inside(symbol, () => walker.visit(child(node, 'type')));
    return undefined;
  },
};
