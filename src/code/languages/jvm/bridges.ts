// Java sees a Kotlin property as a getter and a setter, and Kotlin sees those as a property. Each gets a member under
// the other name, which is not a definition and which only the other language can reach.
import { listExpr, NOTHING, orElse, symbolExpr, UNKNOWN } from '../../facts/expressions.ts';
import { Flag, has, itemsOf, type SymbolFact } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';

function bridge(name: string, kind: 'method' | 'property', target: SymbolFact, { out }: Walker): SymbolFact {
  const symbol = out.declare(name, kind, Flag.member | Flag.annotated, 0);
  symbol.line = target.line;
  symbol.forwards = symbolExpr(target);
  return symbol;
}

export function bridgeAccessors(owner: SymbolFact, walker: Walker): void {
  const properties = new Map<string, SymbolFact>();
  for (const method of owner.members.filter((each) => each.kind === 'method' && !has(each, Flag.included))) {
    const [, verb, word = ''] = /^(get|set)(\p{Lu}.*)/u.exec(method.name) ?? [];
    if (!verb || itemsOf(method.parameters)?.length !== (verb === 'get' ? 0 : 1)) continue;
    const name = word.replace(/^\p{Lu}+(?!\p{Ll})|^\p{Lu}/u, (capitals) => capitals.toLowerCase());
    const known = properties.get(name);
    if (known?.forwards) known.forwards = orElse(known.forwards, symbolExpr(method));
    const property = known ?? bridge(name, 'property', method, walker);
    if (verb === 'get') property.value = method.returns;
    properties.set(name, property);
  }
}

export function bridgeProperty(property: SymbolFact, isMutable: boolean, walker: Walker): void {
  if (!has(property, Flag.member) || has(property, Flag.included | Flag.packaged)) return;
  const isTest = /^is\P{Ll}/u.test(property.name);
  const word = isTest ? property.name.slice(2) : property.name.replace(/^./, (first) => first.toUpperCase());
  const getter = bridge(isTest ? property.name : `get${word}`, 'method', property, walker);
  getter.parameters = NOTHING;
  getter.returns = property.value;
  if (isMutable) bridge(`set${word}`, 'method', property, walker).parameters = listExpr([UNKNOWN]);
}
