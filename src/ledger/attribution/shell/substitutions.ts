// The `s/old/new/` commands of a sed or Perl script that replace one fixed text with another.

const SUBSTITUTION = /[\s;]*s([^\w\s\\])((?:\\.|(?!\1)[^\\\n])+)\1((?:\\.|(?!\1)[^\\\n])*)\1g?(?=\s*(?:;|\n|$))/gy;

/** A dot is not among these: in a pattern that names code, it nearly always means a dot. */
const BASIC_OPERATORS = /[*[^$]/;
const EXTENDED_OPERATORS = /[*[^$+?(){|]/;

/** The text that a pattern matches, if there is only one. */
function textOfPattern(pattern: string, isExtended: boolean): string | undefined {
  const bare = pattern.replace(/\\[b<>]/g, '');
  const escaped = [...bare.matchAll(/\\(.)/g)].map(([, character]) => character).join('');
  const hasOperator = (isExtended ? EXTENDED_OPERATORS : BASIC_OPERATORS).test(bare.replace(/\\./g, ''));
  const hasEscapedOperator = (isExtended ? /\w/ : /[\w+?(){|]/).test(escaped);
  return hasOperator || hasEscapedOperator ? undefined : bare.replace(/\\(.)/g, '$1');
}

/** Reading stops at the first command of another kind. */
export function replacementsIn(script: string, isExtended: boolean): [old: string, now: string][] {
  return [...script.matchAll(SUBSTITUTION)].flatMap(([, , pattern = '', replacement = '']) => {
    const old = textOfPattern(pattern, isExtended);
    if (!old || /\\\w/.test(replacement)) return [];
    return [[old, replacement.replace(/\\(.)|&/g, (_, character) => character ?? old)]];
  });
}
