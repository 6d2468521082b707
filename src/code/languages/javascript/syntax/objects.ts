// Object literals. Each is an anonymous owner whose properties are its members.
import type { Node } from 'oxc-parser';
import { memberExpr, symbolExpr, UNKNOWN } from '../../../facts/expressions.ts';
import { type Expr, Flag, has, nameOf, type SymbolFact } from '../../../facts/facts.ts';
import { declareMethod, memberName } from './classes.ts';
import { bodyStart, walkFunction } from './functions.ts';
import { defineAs, isDefinitionValue, kindFor } from './named-values.ts';
import { bare, isFunction } from './nodes.ts';
import type { NodeOf, Visitors, Walker } from './walker.ts';

const MEMBER = Flag.member | Flag.static;

function walkProperty(
  property: NodeOf<'Property'> & { value: Node },
  owner: SymbolFact,
  expected: Expr | undefined,
  walker: Walker,
): void {
  const receiver = { self: symbolExpr(owner) };
  const { value, key } = property;
  if (property.kind !== 'init' && isFunction(value)) {
    const accessor = declareMethod(property, MEMBER | Flag.definition, walker, value.body);
    walker.place(accessor, property, key.start, bodyStart(value));
    walkFunction(value, walker, accessor, receiver);
    return;
  }
  const name = memberName(property, walker);
  const symbol = walker.out.declare(name, kindFor(value, true), MEMBER, key.start);
  walker.expect(value, expected && memberExpr(expected, name));
  defineAs(symbol, { declaration: property, at: key.start, value }, walker, receiver);
  // `{ save }` and `{ save: db.save }` hand out `save` under its own name.
  const handedOut = symbol.value;
  if (handedOut && !isDefinitionValue(value) && nameOf(handedOut) === name) symbol.forwards = handedOut;
}

/** Rows of plain data are many, and nothing can be learnt by looking into them. */
function isPlainData(node: NodeOf<'ObjectExpression'>, { out: { parent } }: Walker): boolean {
  if (parent && has(parent, Flag.definition) && parent.kind === 'variable' && parent.members.length === 0) {
    if (parent.signatureEnd === node.start + 1) return false;
  }
  return node.properties.every(
    (property) => property.type === 'Property' && !property.computed && bare(property.value).type === 'Literal',
  );
}

export const objectVisitors: Visitors = {
  ObjectExpression(node, walker) {
    if (isPlainData(node, walker)) return UNKNOWN;
    const expected = walker.expectedOf(node);
    const owner = walker.out.declare('', 'variable', 0, node.start);
    walker.out.inside(owner, () => {
      for (const property of node.properties) {
        if (property.type === 'Property') {
          walkProperty(property, owner, expected, walker);
          continue;
        }
        walker.visit(property.argument);
        // A spread may replace any property before it.
        for (const member of owner.members) member.flags |= Flag.rebound;
      }
    });
    return symbolExpr(owner);
  },
};
