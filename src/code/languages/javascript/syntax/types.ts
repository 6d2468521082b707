// Types. Each evaluates to "a value of this type", as far as that helps to find a member.
import type { Node } from 'oxc-parser';
import { BUILTIN, eitherOf, memberExpr, NOTHING, symbolExpr, UNKNOWN, unary } from '../../../facts/expressions.ts';
import { type Expr, Flag, Space } from '../../../facts/facts.ts';
import { type Callable, walkFunction } from './functions.ts';
import { stringOf } from './nodes.ts';
import type { Visitors, Walker } from './walker.ts';

const LISTS = new Set(['Array', 'ReadonlyArray', 'Set', 'ReadonlySet']);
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

function signature(node: Callable, walker: Walker): undefined {
  walkFunction(node, walker, undefined, walker.frame);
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
    const [first = UNKNOWN] = node.typeArguments?.params.map((argument) => walker.visit(argument)) ?? [];
    const instance = unary('instance', type);
    const name = node.typeName.type === 'Identifier' ? node.typeName.name : '';
    // These are the standard library's only if the file has not taken the name by now, as imports do.
    if (!node.typeArguments || walker.scope.lookUp(name, Space.type)) return instance;
    if (name === 'Promise') return unary('promise', first);
    if (LISTS.has(name)) return unary('list', first);
    return TRANSPARENT.has(name) ? first : instance;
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
  TSTypeLiteral(node, walker) {
    const owner = walker.out.declare('', 'interface', Flag.structural, node.start, Space.type);
    walker.out.inside(owner, () => walker.visitAll(node.members));
    return unary('instance', symbolExpr(owner));
  },
  TSUnionType: (node, walker) => eitherOf(node.types.map((type) => walker.visit(type))),
  TSIntersectionType: (node, walker) => eitherOf(node.types.map((type) => walker.visit(type))),
  TSArrayType: (node, walker) => unary('list', walker.visit(node.elementType)),
  TSTupleType(node, walker) {
    walker.visitAll(node.elementTypes);
    return unary('list', UNKNOWN);
  },
  TSNamedTupleMember: (node, walker) => walker.visit(node.elementType),
  TSTypeOperator(node, walker) {
    const operand = walker.visit(node.typeAnnotation);
    return node.operator === 'readonly' ? operand : BUILTIN;
  },
  TSThisType: (_node, walker) => walker.frame.self,
  TSTypeParameter(node, walker) {
    const parameter = walker.declare(node.name, 'type', 0, Space.type);
    parameter.value = walker.visit(node.constraint);
    walker.visit(node.default);
    return undefined;
  },
  TSMappedType: (node, walker) =>
    walker.scoped('block', () => {
      walker.declare(node.key, 'type', 0, Space.type).value = UNKNOWN;
      walker.visitAll([node.constraint, node.nameType, node.typeAnnotation]);
      return undefined;
    }),
  TSConditionalType: scopedType,
  TSTypePredicate(node, walker) {
    walker.visit(node.typeAnnotation);
    return BUILTIN;
  },
  TSIndexSignature(node, walker) {
    walker.visitAll([...node.parameters.map((parameter) => parameter.typeAnnotation), node.typeAnnotation]);
    return undefined;
  },
  TSFunctionType: signature,
  TSConstructorType: signature,
  TSCallSignatureDeclaration: signature,
  TSConstructSignatureDeclaration: signature,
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
