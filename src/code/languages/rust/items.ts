// Functions, types, traits, `impl` blocks and constants.

import type { DefinitionKind } from '../../../protocol/results.ts';
import { BUILTIN, listExpr, symbolExpr, UNKNOWN, unary } from '../../facts/expressions.ts';
import { Flag, Space, type SymbolFact } from '../../facts/facts.ts';
import type { Visitor, Visitors, Walker } from '../common/walker.ts';
import { child, childOfType, children, type SyntaxNode } from '../tree-sitter.ts';
import { own } from './imports.ts';
import { bindPattern } from './patterns.ts';
import { declareGenerics, namedType } from './types.ts';

type Walk = (node: SyntaxNode, symbol: SymbolFact, walker: Walker) => void;

const NAMED_TYPE = /^(type_identifier|scoped_type_identifier|generic_type)$/;

/** Makes a visitor that defines an item, and then walks it with its type parameters in scope. */
function item(kind: DefinitionKind, extraFlags: number, walk: Walk): Visitor {
  return (node, walker) => {
    const id = child(node, 'name');
    if (!id) return walker.visitChildren(node);
    const { parent } = walker.out;
    const isMethod = kind === 'function' && parent !== undefined && parent.kind !== 'namespace';
    const isPrivate = !parent && !childOfType(node, 'visibility_modifier');
    const space = kind === 'function' || kind === 'variable' ? Space.value : Space.both;
    const symbol = own(walker, (flags) =>
      walker.define(id, node, isMethod ? 'method' : kind, flags | extraFlags | (isPrivate ? Flag.included : 0), {
        space,
      }),
    );
    const isType = kind === 'struct' || kind === 'enum' || kind === 'interface';
    walker.within(symbol, isType ? { owner: symbol, self: unary('this', symbolExpr(symbol)) } : {}, () => {
      symbol.generics = declareGenerics(node, walker);
      walk(node, symbol, walker);
    });
    return undefined;
  };
}

const walkFunction: Walk = (node, symbol, walker) => {
  const parameters = child(node, 'parameters')?.children.filter(({ type }) => type === 'parameter') ?? [];
  const types = parameters.flatMap((parameter) => {
    const [pattern, type] = [child(parameter, 'pattern'), walker.visit(parameter)];
    bindPattern(pattern, type, walker);
    return pattern?.type === 'self' ? [] : type;
  });
  symbol.parameters = listExpr(types);
  const returned = child(node, 'return_type') ? walker.visit(child(node, 'return_type')) : BUILTIN;
  const isAsync = /\basync\b/.test(walker.text(childOfType(node, 'function_modifiers')));
  symbol.returns = isAsync ? unary('promise', returned) : returned;
  walker.visit(child(node, 'body'));
};

/** The fields of a tuple struct are members under their positions, but no definitions. */
const walkFields: Walk = (node, _, walker) => {
  const [body, flags] = [child(node, 'body'), Flag.member | Flag.annotated];
  children(body, 'type').forEach((type, at) => {
    walker.out.declare(String(at), 'property', flags, type.start).value = walker.visit(type);
  });
  for (const field of body?.children.filter((each) => each.field !== 'type') ?? []) {
    const id = child(field, 'name');
    const symbol = id && walker.define(id, field, 'property', flags, { space: Space.value });
    const value = walker.out.inside(symbol, () => walker.visit(child(field, 'type') ?? field));
    if (symbol) symbol.value = value;
  }
};

/** A variant with fields is a struct that inherits from its enum. `use Enum::*` can put any variant in scope. */
function variant(node: SyntaxNode, walker: Walker): undefined {
  const [id, owner] = [child(node, 'name'), walker.out.parent];
  if (!id || !owner) return walker.visitChildren(node);
  const flags = Flag.member | Flag.static | Flag.exported;
  const hasFields = child(node, 'body') !== undefined;
  const symbol = walker.define(id, node, hasFields ? 'struct' : 'variable', flags | (hasFields ? Flag.final : 0));
  if (hasFields) symbol.bases = [symbolExpr(owner)];
  else symbol.value = unary('instance', symbolExpr(owner));
  walker.out.inside(symbol, () => {
    walkFields(node, symbol, walker);
    walker.visit(child(node, 'value'));
  });
}

const walkBody: Walk = (node, _, walker) => walker.visitChildren(child(node, 'body'));

const walkTrait: Walk = (node, symbol, walker) => {
  for (const bound of child(node, 'bounds')?.children ?? []) {
    if (NAMED_TYPE.test(bound.type)) symbol.bases.push(namedType(bound, walker).name);
    else walker.visit(bound);
  }
  walkBody(node, symbol, walker);
};

const walkValue: Walk = (node, symbol, walker) => {
  symbol.value = walker.visit(child(node, 'type') ?? child(node, 'bounds'));
  walker.visit(child(node, 'value'));
};

function implementation(node: SyntaxNode, walker: Walker): undefined {
  let type = child(node, 'type');
  while (type?.type === 'reference_type' || type?.type === 'dynamic_type') type = type.children.at(-1);
  if (!type) return walker.visitChildren(node);
  const plain = type.type === 'generic_type' ? (child(type, 'type') ?? type) : type;
  const owner = walker.extension(child(plain, 'name') ?? plain, UNKNOWN);
  const trait = child(node, 'trait');
  walker.within(owner, { owner }, () => {
    owner.generics = declareGenerics(node, walker);
    const self = NAMED_TYPE.test(type.type) ? namedType(type, walker) : { name: UNKNOWN, value: walker.visit(type) };
    owner.bases = [self.name];
    walker.frame.self = self.value;
    if (trait) owner.interfaces = [namedType(trait, walker).name];
    walkBody(node, owner, walker);
  });
}

export const itemVisitors: Visitors = {
  function_item: item('function', 0, walkFunction),
  function_signature_item: item('function', 0, walkFunction),
  struct_item: item('struct', Flag.final, walkFields),
  union_item: item('struct', Flag.final, walkFields),
  enum_item: item('enum', Flag.final, walkBody),
  enum_variant: variant,
  trait_item: item('interface', 0, walkTrait),
  type_item: item('type', 0, walkValue),
  associated_type: item('type', 0, walkValue),
  const_item: item('variable', Flag.annotated, walkValue),
  static_item: item('variable', Flag.annotated, walkValue),
  impl_item: implementation,
};
