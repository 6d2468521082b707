// A file's imports, functions, methods, types and variables.
import { moduleExpr, UNKNOWN } from '../../facts/expressions.ts';
import { type Expr, Flag, has, type SymbolFact } from '../../facts/facts.ts';
import type { Visitors, Walker } from '../common/walker.ts';
import { child, children, type SyntaxNode } from '../tree-sitter.ts';
import { spread } from './statements.ts';
import { declareGenerics, walkMembers, walkSignature } from './types.ts';

export function walkFile(root: SyntaxNode, walker: Walker): void {
  const { out } = walker;
  const clause = root.children.find(({ type }) => type === 'package_clause');
  out.condition = /^\/\/go:build (.*\S)/m.exec(out.lines.text.slice(0, clause?.start))?.[1];
  walker.addLevel(moduleExpr('.'));
  out.inside(walker.package(walker.text(clause?.children[0]), 0), () => walker.visitChildren(root));
}

/** A package's name is in its own files. By custom it is the last part of its path, less any version or `go`. */
function likelyName(path: string): string {
  const last =
    path
      .replace(/[/.]v\d+$/, '')
      .split('/')
      .at(-1) ?? '';
  return last.replace(/^go-|[-.]go$/, '').replaceAll('-', '');
}

const isTopLevel = ({ out: { parent } }: Walker): boolean => parent !== undefined && has(parent, Flag.package);

function walkFunction(node: SyntaxNode, symbol: SymbolFact, walker: Walker, receive?: () => void): undefined {
  walker.within(symbol, {}, () => {
    receive?.();
    symbol.generics = declareGenerics(node, walker);
    walkSignature(node, symbol, walker);
    walker.visitChildren(child(node, 'body'));
  });
}

function method(node: SyntaxNode, walker: Walker): undefined {
  const receiver = child(node, 'receiver')?.children[0];
  let type = child(receiver, 'type');
  while (type && /^(pointer|parenthesized)_type$/.test(type.type)) type = type.children[0];
  const [id, typeName] = [child(node, 'name'), type?.type === 'generic_type' ? child(type, 'type') : type];
  if (!id || !typeName) return walker.visitChildren(node);
  const owner = walker.extension(typeName, walker.meaning(walker.text(typeName)));
  walker.within(owner, {}, () => {
    // The receiver declares its own names for the type's parameters.
    for (const {
      children: [name],
    } of child(type, 'type_arguments')?.children ?? [])
      if (name) walker.typeParameter(name);
    const symbol = walker.define(id, node, 'method', Flag.member);
    walkFunction(node, symbol, walker, () => {
      const [self, name] = [walker.visit(type), child(receiver, 'name')];
      if (self.op === 'instance') owner.bases = [self.of];
      if (name) walker.local(name, self);
    });
  });
}

function typeSpec(node: SyntaxNode, walker: Walker): undefined {
  const [id, type] = [child(node, 'name'), child(node, 'type')];
  if (!id || !type) return walker.visitChildren(node);
  const isAlias = node.type === 'type_alias';
  const kind = isAlias
    ? 'type'
    : type.type === 'struct_type'
      ? 'struct'
      : type.type === 'interface_type'
        ? 'interface'
        : 'type';
  const flags =
    (isTopLevel(walker) ? Flag.packaged : 0) | (kind === 'interface' ? Flag.structural : isAlias ? 0 : Flag.final);
  const body = kind === 'type' ? undefined : { start: walker.out.lines.text.indexOf('{', type.start) };
  const symbol = walker.define(id, withKeyword(node, walker), kind, flags, { body });
  if (!isTopLevel(walker)) walker.bind(symbol);
  walker.within(symbol, {}, () => {
    symbol.generics = declareGenerics(node, walker);
    if (kind !== 'type') return walkMembers(type, symbol, walker);
    symbol.value = walker.visit(type);
    // It has the fields of the type that it is made from, or the methods if that is an interface.
    if (!isAlias && symbol.value.op === 'instance') symbol.bases = [symbol.value.of];
  });
}

/** A declaration of one thing starts at its keyword. */
function withKeyword(spec: SyntaxNode, { out: { lines } }: Walker): SyntaxNode {
  const before = lines.text.slice(lines.startOf(lines.lineAt(spec.start)), spec.start);
  return { ...spec, start: spec.start - (/\b(type|var|const)\s+$/.exec(before)?.[0].length ?? 0) };
}

/** `implied` is the value of a constant that repeats the one before it. Returns the value of the first name. */
function valueSpec(node: SyntaxNode, walker: Walker, implied: Expr = UNKNOWN): Expr {
  const ids = children(node, 'name').filter(({ type }) => type === 'identifier');
  const symbols = isTopLevel(walker)
    ? ids.map((id) => walker.define(id, withKeyword(node, walker), 'variable', Flag.packaged | Flag.annotated))
    : [];
  const values = walker.out.inside(symbols[0], () => {
    const [type, given] = [child(node, 'type'), child(node, 'value')];
    const declared = type && walker.visit(type);
    const initial = given ? spread(given, ids.length, walker) : [];
    return ids.map((_, at) => declared ?? initial[at] ?? implied);
  });
  ids.forEach((id, at) => {
    (symbols[at] ?? walker.local(id, UNKNOWN)).value = values[at];
  });
  return values[0] ?? UNKNOWN;
}

export const declarationVisitors: Visitors = {
  import_spec(node, walker) {
    const path = walker.text(child(node, 'path')).slice(1, -1);
    const name = walker.text(child(node, 'name')) || likelyName(path);
    walker.out.import(path, node.start);
    if (name === '.') walker.addLevel(moduleExpr(path));
    else walker.bind(walker.alias({ name, start: node.start }, moduleExpr(path)));
    return undefined;
  },
  function_declaration(node, walker) {
    const id = child(node, 'name');
    return id
      ? walkFunction(node, walker.define(id, node, 'function', Flag.packaged), walker)
      : walker.visitChildren(node);
  },
  method_declaration: method,
  type_spec: typeSpec,
  type_alias: typeSpec,
  var_spec: (node, walker) => valueSpec(node, walker),
  const_declaration: (node, walker) =>
    node.children.reduce((implied, spec) => valueSpec(spec, walker, implied), UNKNOWN),
};
