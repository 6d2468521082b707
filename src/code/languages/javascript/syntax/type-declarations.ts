// What TypeScript declares beyond JavaScript: interfaces, aliases, enums and namespaces.
import type { Node } from 'oxc-parser';
import { BUILTIN, genericExpr, symbolExpr } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, Space, type SymbolFact } from '../../../facts/facts.ts';
import { declareMethod, memberName, receiverOf } from './classes.ts';
import { declareGenerics, walkFunction } from './functions.ts';
import { keyName } from './nodes.ts';
import { annotationOf } from './patterns.ts';
import { typeArguments, typeName } from './types.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

/** Members of an interface or of a type alias are definitions. Those of a type written in place are not. */
function memberFlags({ out: { parent } }: Walker): number {
  const owner = parent?.name === '' ? parent.parent : parent;
  const isNamedType = owner && has(owner, Flag.definition) && (owner.kind === 'interface' || owner.kind === 'type');
  return Flag.member | (isNamedType ? Flag.definition : 0);
}

function namespace(node: NodeOf<'TSModuleDeclaration'>, walker: Walker): Expr | undefined {
  if (node.kind === 'global' || node.id.type === 'Literal') {
    // What these blocks declare is used from anywhere, with no import that leads here.
    const first = walker.out.symbols.length;
    walker.scoped('module', () => walker.visitAll(node.body?.body));
    for (const symbol of walker.out.symbols.slice(first)) if (!symbol.parent) symbol.flags |= Flag.global;
    return undefined;
  }
  const partsOf = (id: Node): NodeOf<'Identifier'>[] =>
    id.type === 'TSQualifiedName' ? [...partsOf(id.left), id.right] : [id as NodeOf<'Identifier'>];
  const open = ([id, ...rest]: NodeOf<'Identifier'>[]): SymbolFact | undefined => {
    if (!id) {
      walker.visitAll(node.body?.body);
      return undefined;
    }
    const symbol = walker.declare(id, 'namespace', Flag.definition, Space.both);
    walker.place(symbol, node, id.start, node.body?.start ?? node.end);
    walker.out.inside(symbol, () => walker.scoped('namespace', () => open(rest)));
    return symbol;
  };
  const outermost = open(partsOf(node.id));
  return outermost && symbolExpr(outermost);
}

export const typeDeclarationVisitors: Visitors = {
  TSInterfaceDeclaration(node, walker) {
    const symbol = walker.declare(node.id, 'interface', Flag.definition | Flag.structural, Space.type);
    walker.place(symbol, node, node.id.start, node.body.start);
    const walk = (): void => {
      symbol.generics = declareGenerics(node.typeParameters, walker);
      symbol.bases = node.extends.map((clause) =>
        genericExpr(typeName(clause.expression, walker), typeArguments(clause.typeArguments, walker)),
      );
      walker.visitAll(node.body.body);
    };
    const frame = { ...receiverOf(symbol, false), returned: [] };
    walker.out.inside(symbol, () => walker.framed(frame, () => walker.scoped('block', walk)));
    return symbolExpr(symbol);
  },
  TSTypeAliasDeclaration(node, walker) {
    const symbol = walker.declare(node.id, 'type', Flag.definition, Space.type);
    const type = node.typeAnnotation;
    walker.place(symbol, node, node.id.start, type.type === 'TSTypeLiteral' ? type.start + 1 : node.end);
    symbol.value = walker.out.inside(symbol, () =>
      walker.scoped('block', () => {
        symbol.generics = declareGenerics(node.typeParameters, walker);
        return walker.visit(type);
      }),
    );
    return symbolExpr(symbol);
  },
  TSMethodSignature(node, walker) {
    const method = declareMethod(node, memberFlags(walker), walker);
    walker.place(method, node, node.key.start, node.end);
    walkFunction(node, walker, method, walker.frame);
    return undefined;
  },
  TSPropertySignature(node, walker) {
    const flags = memberFlags(walker) | Flag.annotated;
    const property = walker.out.declare(memberName(node, walker), 'property', flags, node.key.start);
    walker.place(property, node, node.key.start, node.end);
    const type = node.typeAnnotation?.typeAnnotation;
    if (type?.type === 'TSFunctionType') walkFunction(type, walker, property, walker.frame);
    else property.value = walker.out.inside(property, () => annotationOf(node, walker));
    return undefined;
  },
  TSEnumDeclaration(node, walker) {
    const symbol = walker.declare(node.id, 'enum', Flag.definition, Space.both);
    walker.place(symbol, node, node.id.start, node.body.start);
    walker.out.inside(symbol, () =>
      walker.scoped('namespace', () => {
        for (const member of node.body.members) {
          const id = { name: keyName(member.id, false) ?? '', start: member.start };
          const constant = walker.declare(id, 'property', Flag.definition, Space.both);
          constant.value = BUILTIN;
          walker.place(constant, member, member.start, member.end);
          walker.visit(member.initializer);
        }
      }),
    );
    return symbolExpr(symbol);
  },
  TSModuleDeclaration: namespace,
};
