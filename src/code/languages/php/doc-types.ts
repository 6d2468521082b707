// The types in `@var`, `@param` and `@return`.
import { binary, eitherOf, NOTHING, UNKNOWN, unary } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Walker } from '../common/walker.ts';
import type { SyntaxNode } from '../tree-sitter.ts';
import { classNamed, importedAs } from './names.ts';
import { keywordType } from './types.ts';

const TAG = /@(var|param|return)[ \t]+((?:[^\s<*]|<[^\n]*>)+)(?:[ \t]+&?(?:\.\.\.)?(\$\w+))?/g;
const COLLECTION = /^(?:non-empty-)?(?:array|list|iterable)<(?:[\w|-]+,\s*)?(.*)>$/;
const LONGEST_TYPE = 300;

/** The doc comment that stands directly before a node. */
export function docBefore({ start }: SyntaxNode, { out: { lines } }: Walker): string {
  let end = start;
  while (/\s/.test(lines.text[end - 1] ?? '')) end--;
  if (!lines.text.endsWith('*/', end)) return '';
  const comment = lines.text.slice(lines.text.lastIndexOf('/*', end - 3), end);
  return comment.startsWith('/**') ? comment : '';
}

/** Splits at each `|` that is in no brackets. */
function alternativesIn(type: string): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of type) {
    depth += Number('<({'.includes(character)) - Number('>)}'.includes(character));
    if (character === '|' && depth === 0) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts;
}

function parse(type: string, walker: Walker): Expr {
  const parts = alternativesIn(type.replace(/^\?/, '').trim());
  if (parts.length > 1) return eitherOf(parts.map((part) => parse(part, walker)));
  const [only = ''] = parts;
  const item = only.endsWith('[]') ? only.slice(0, -2) : COLLECTION.exec(only)?.[1];
  if (item) return unary('list', parse(item, walker));
  const name = /^(\$this|[\w\\]+)(?:<.*>)?$/.exec(only)?.[1];
  if (!name) return UNKNOWN;
  const keyword = keywordType(name, walker);
  if (keyword) return keyword;
  const meaning = classNamed(name, walker);
  // A bare name that the tree lacks may be a `@template`. With type arguments, an outside type is taken as unknown.
  const isSurelyClass = name.includes('\\') || importedAs('class', name, walker);
  return unary('instance', isSurelyClass ? meaning : binary('generic', meaning, NOTHING));
}

/** A `@var` that names no variable is about whichever follows. */
export function docType(
  doc: string,
  tag: 'var' | 'param' | 'return',
  variable: string,
  walker: Walker,
): Expr | undefined {
  for (const [, found, type = '', about] of doc.matchAll(TAG)) {
    const isAbout = tag === 'return' || about === variable || (tag === 'var' && !about);
    if (found === tag && isAbout) return type.length > LONGEST_TYPE ? UNKNOWN : parse(type, walker);
  }
  return undefined;
}
