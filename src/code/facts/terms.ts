// The search terms under which a file's facts are filed. A term only nominates files: every hit is confirmed
// from the facts, so two names may share a term, but a file must never lack one.
import type { Language } from '../languages/language.ts';
import { addressesOf } from './addresses.ts';
import { alternativesOf, DEFAULT_EXPORT, type Facts, Flag, has, nameOf } from './facts.ts';

/** `mentions` are the names that the facts use. `leftovers` and `comments` are the words that they do not explain. */
export type TermKind = 'mentions' | 'defines' | 'imports' | 'addresses' | 'leftovers' | 'comments';

export const TERM_PREFIXES: Record<TermKind, string> = {
  mentions: '',
  defines: '+',
  imports: '@',
  addresses: '@@',
  leftovers: '@+',
  comments: '@#',
};
/** The punctuation that may stand inside a term. */
export const TERM_PUNCTUATION = '_$#+@';

const LONGEST_TERM = 100;
const NOT_IN_A_TERM = /[^\w$#\u0080-\ud7ff\ue000-\uffff]/g;
const PLAIN = /^\w{1,100}$/;
const WORD = /#?[\p{ID_Start}_$][\p{ID_Continue}$]*/gu;

export function term(kind: TermKind, name: string): string {
  if (PLAIN.test(name)) return TERM_PREFIXES[kind] + name;
  return TERM_PREFIXES[kind] + (name.slice(0, LONGEST_TERM).replace(NOT_IN_A_TERM, '_') || '_');
}

/**
 * What a specifier is filed under: its last word, without the extension. `./ui/date-picker.js` gives
 * `picker`, as does the path of the file that it names. `..` gives the empty key.
 */
export function importKey(specifier: string): string {
  const last =
    specifier
      .replace(/\?.*|\/+$/g, '')
      .split('/')
      .at(-1) ?? '';
  return /[\p{L}\p{N}]*$/u.exec(last.replace(/(?<=.)(\.d)?\.([cm]?[jt]sx?|vue|svelte)$/i, ''))?.[0] ?? '';
}

/** An address that is only the name needs no term of its own. */
export const kindOfAddress = (address: string, name: string): TermKind => (address === name ? 'defines' : 'addresses');

/** A file with a gap is filed under every word in it, because its facts may have missed any of them. */
export function termsOf(facts: Facts, specifiers: string[], text: string, language?: Language): string {
  const mentioned = new Set<string | undefined>();
  const defined = new Set<string>();
  for (const { expr } of facts.uses) {
    if (expr.op === 'either') for (const each of alternativesOf(expr)) mentioned.add(nameOf(each));
    else mentioned.add(nameOf(expr));
  }
  for (const { name, expr } of facts.exports) mentioned.add(name).add(nameOf(expr));
  for (const symbol of facts.symbols) {
    if (has(symbol, Flag.definition)) defined.add(symbol.name);
    if (has(symbol, Flag.alias) && symbol.value) mentioned.add(nameOf(symbol.value));
  }
  if (facts.gap) for (const word of new Set(text.match(WORD))) mentioned.add(word).add(word.replace(/^[#$]/, ''));

  const terms = specifiers.map((specifier) => term('imports', importKey(specifier)));
  for (const name of defined) terms.push(term('defines', name));
  for (const symbol of facts.symbols) {
    if (!language || !defined.has(symbol.name)) continue;
    for (const address of addressesOf(symbol, language))
      if (kindOfAddress(address, symbol.name) === 'addresses') terms.push(term('addresses', address));
  }
  for (const name of mentioned) if (name) terms.push(term('mentions', name));
  return terms.join(' ');
}

/** C# lets `[Route]` stand for `RouteAttribute`, and `module.exports = …` defines `default`. */
export function writtenAs(name: string): string[] {
  if (name === DEFAULT_EXPORT) return [name, 'exports'];
  return /.Attribute$/.test(name) ? [name, name.slice(0, -'Attribute'.length)] : [name];
}

/** Matches text in which any of the names could stand as a word. It errs towards matching. */
export function wordPattern(names: string[], { withEscapes = false } = {}): RegExp {
  const escaped = names.flatMap(writtenAs).map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  // A name may be spelled with escapes, as `s\u0061ve` is.
  const spelledOut = names.some((name) => /\P{ASCII}/u.test(name)) ? '\\\\u' : '\\\\u(?:00[4-7]|\\{)';
  return new RegExp(`(?<![A-Za-z])(?:${escaped.join('|')})(?![A-Za-z])${withEscapes ? `|${spelledOut}` : ''}`);
}
