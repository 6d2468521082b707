// Types. Each evaluates to "a value of this type", as far as that helps to find a member.
import type { Node } from 'oxc-parser';
import {
  BUILTIN,
  binary,
  callExpr,
  eitherOf,
  genericExpr,
  listExpr,
  memberExpr,
  NOTHING,
  symbolExpr,
  UNKNOWN,
  unary,
} from '../../../facts/expressions.ts';
import { type Expr, Flag, Space, type SymbolFact, UNNAMED } from '../../../facts/facts.ts';
import { type Callable, walkFunction } from './functions.ts';
import { stringOf } from './nodes.ts';
import type { Visitors, Walker } from './walker.ts';

const LISTS = new Set(['Array', 'ReadonlyArray', 'Set', 'ReadonlySet', 'WeakSet', 'ArrayLike']);
const ITERABLES = /^(Async)?(Iterable|IterableIterator|Generator)$/;
const MAPS = new Set(['Map', 'ReadonlyMap', 'WeakMap']);
/** Wrappers whose members are those of their first argument. */
const TRANSPARENT = new Set(['Readonly', 'Required', 'Partial', 'NonNullable', 'Pick', 'Omit']);

/** Walks a possibly dotted name. `root` is what its first part is a member of, if anything. */
export function typeName(node: Node, walker: Walker, space: Space = Space.type, root?: Expr): Expr {
  const dotted = (left: Node, right: { name: string; start: number }): Expr =>
    walker.out.use(memberExpr(typeName(left, walker, space, root), right.name), right.start, false, space);
  if (node.type === 'TSQualifiedName') return dotted(node.left, node.right);
  if (node.type === 'MemberExpression' && node.property.type === 'Identifier')
    return dotted(node.object, node.property);
  if (node.type !== 'Identifier') return walker.visit(node);
  if (node.name === 'this') return walker.frame.self;
  return walker.out.use(root ? memberExpr(root, node.name) : walker.name(node.name, space), node.start, false, space);
}

/** What a generic type of the standard library holds, unless the file has taken its name by now, as imports do. */
export function standardType(id: Node, [first = UNKNOWN, second = UNKNOWN]: Expr[], walker: Walker): Expr | undefined {
  if (id.type !== 'Identifier' || walker.scope.lookUp(id.name, Space.type)) return undefined;
  const { name } = id;
  if (name === 'Promise') return unary('promise', first);
  if (name === 'Awaited') return unary('await', first);
  if (name === 'ReturnType') return callExpr(first);
  if (name === 'InstanceType') return callExpr(first, UNKNOWN, 'new');
  if (name === 'Record') return binary('record', first, second);
  if (MAPS.has(name)) return binary('map', first, second);
  if (LISTS.has(name)) return unary('list', first);
  if (ITERABLES.test(name)) return unary('iterable', first);
  return TRANSPARENT.has(name) ? first : undefined;
}

export function typeArguments(node: { params: Node[] } | null | undefined, walker: Walker): Expr[] {
  return node?.params.map((argument) => walker.visit(argument)) ?? [];
}

/** Declares a member of the type being walked that has no name. */
function unnamedMember(name: string, kind: 'method' | 'property', node: Node, walker: Walker): SymbolFact {
  return walker.out.declare(name, kind, Flag.member | Flag.annotated, node.start);
}

function callSignature(name: string): (node: Node & Callable, walker: Walker) => undefined {
  return (node, walker) => void walkFunction(node, walker, unnamedMember(name, 'method', node, walker), walker.frame);
}

function anonymousType(node: Node, walker: Walker, walkMembers: () => void): Expr {
  const owner = walker.out.declare('', 'interface', Flag.structural, node.start, Space.type);
  walker.out.inside(owner, walkMembers);
  return unary('instance', symbolExpr(owner));
}

function scopedType(node: Node, walker: Walker): undefined {
  return walker.scoped('block', () => walker.visitChildren(node));
}

const primitive = (): Expr => BUILTIN;
const nothing = (): Expr => NOTHING;

export const typeVisitors: Visitors = {
  TSTypeAnnotation: (node, walker) => walker.visit(node.typeAnnotation),
  TSTypeReference(node, walker) {
    const type = typeName(node.typeName, walker);
    if (!node.typeArguments) return unary('instance', type);
    const args = typeArguments(node.typeArguments, walker);
    return standardType(node.typeName, args, walker) ?? unary('instance', genericExpr(type, args));
  },
  TSTypeQuery(node, walker) {
    walker.visit(node.typeArguments);
    return typeName(node.exprName, walker, Space.value);
  },
  TSImportType(node, walker) {
    walker.visit(node.typeArguments);
    const module = walker.importOf(stringOf(node.source) ?? '', node);
    return node.qualifier ? unary('instance', typeName(node.qualifier, walker, Space.both, module)) : module;
  },
  TSTypeLiteral: (node, walker) => anonymousType(node, walker, () => walker.visitAll(node.members)),
  TSIndexedAccessType({ objectType, indexType }, walker) {
    const object = walker.visit(objectType);
    const key = indexType.type === 'TSLiteralType' ? stringOf(indexType.literal) : undefined;
    walker.visit(indexType);
    if (key !== undefined) return memberExpr(object, key);
    return indexType.type === 'TSNumberKeyword' || indexType.type === 'TSStringKeyword'
      ? unary('element', object)
      : UNKNOWN;
  },
  TSUnionType: (node, walker) => eitherOf(node.types.map((type) => walker.visit(type))),
  TSIntersectionType: (node, walker) => eitherOf(node.types.map((type) => walker.visit(type))),
  TSArrayType: (node, walker) => unary('list', walker.visit(node.elementType)),
  TSTupleType({ elementTypes }, walker) {
    const items = elementTypes.map((each) => walker.visit(each));
    const isFixed = elementTypes.every(({ type }) => type !== 'TSRestType');
    return isFixed ? unary('tuple', listExpr(items)) : unary('list', UNKNOWN);
  },
  TSOptionalType: (node, walker) => walker.visit(node.typeAnnotation),
  TSNamedTupleMember: (node, walker) => walker.visit(node.elementType),
  TSTypeOperator(node, walker) {
    const operand = walker.visit(node.typeAnnotation);
    return node.operator === 'readonly' ? operand : BUILTIN;
  },
  TSThisType: (_node, walker) => walker.frame.self,
  TSTypeParameter(node, walker) {
    const parameter = walker.declare(node.name, 'type', Flag.typeParameter, Space.type);
    parameter.value = walker.visit(node.constraint);
    walker.visit(node.default);
    return symbolExpr(parameter);
  },
  TSMappedType: (node, walker) =>
    walker.scoped('block', () => {
      walker.declare(node.key, 'type', 0, Space.type).value = UNKNOWN;
      walker.visitAll([node.constraint, node.nameType]);
      return binary('record', BUILTIN, walker.visit(node.typeAnnotation));
    }),
  TSConditionalType: scopedType,
  TSTypePredicate(node, walker) {
    const type = walker.visit(node.typeAnnotation);
    return type === UNKNOWN || node.parameterName.type !== 'Identifier' ? BUILTIN : unary('predicate', type);
  },
  TSIndexSignature(node, walker) {
    walker.visitAll(node.parameters.map((parameter) => parameter.typeAnnotation));
    unnamedMember(UNNAMED.index, 'property', node, walker).value = walker.visit(node.typeAnnotation);
    return undefined;
  },
  TSFunctionType: (node, walker) => walkFunction(node, walker, undefined, walker.frame),
  TSConstructorType: (node, walker) =>
    anonymousType(node, walker, () => callSignature(UNNAMED.construct)(node, walker)),
  TSCallSignatureDeclaration: callSignature(UNNAMED.call),
  TSConstructSignatureDeclaration: callSignature(UNNAMED.construct),
  TSStringKeyword: primitive,
  TSNumberKeyword: primitive,
  TSBooleanKeyword: primitive,
  TSBigIntKeyword: primitive,
  TSSymbolKeyword: primitive,
  TSLiteralType: primitive,
  TSNullKeyword: nothing,
  TSUndefinedKeyword: nothing,
  TSVoidKeyword: nothing,
  TSNeverKeyword: nothing,
};
