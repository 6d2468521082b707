// The longer names by which other files find a definition. A large tree has too many namesakes to open them all.
import type { Language } from '../languages/language.ts';
import { Flag, fullName, has, joinNames, packageOf, type SymbolFact } from './facts.ts';

const isInExtension = ({ parent }: SymbolFact): boolean => !!parent && has(parent, Flag.extension);

/** Its package and name. An extension function may be in its package under its own name, as well as in its receiver. */
export function packagedAs(symbol: SymbolFact, { importsExtensions }: Language): string {
  return importsExtensions && isInExtension(symbol) ? joinNames(packageOf(symbol), symbol.name) : fullName(symbol);
}

/** The name of the type that a member is added to from outside, if it is. */
export function typeExtendedBy(symbol: SymbolFact): string | undefined {
  return has(symbol, Flag.member) && isInExtension(symbol) ? symbol.parent?.name : undefined;
}

/** What a prototype and its body have in common, though either may name more namespaces than the other. */
export function announcedAs(symbol: SymbolFact): string {
  return fullName(symbol).split('.').slice(-2).join('.');
}

/** What is found by its folder needs none. */
export function addressesOf(symbol: SymbolFact, language: Language): string[] {
  const addresses: string[] = [];
  if (has(symbol, Flag.packaged) && !language.foldersAreModules) addresses.push(packagedAs(symbol, language));
  if (has(symbol, Flag.partial)) addresses.push(fullName(symbol));
  if (language.prototypes && !has(symbol, Flag.prototype)) addresses.push(announcedAs(symbol));
  const extended = language.extensions === 'tree' && typeExtendedBy(symbol);
  if (extended) addresses.push(joinNames(extended, symbol.name));
  return addresses;
}
