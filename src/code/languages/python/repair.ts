// tree-sitter recovers well from most errors, but an unclosed bracket, an unfinished header or an unclosed
// docstring can cost it the rest of the file. Those are mended first. Every line keeps its number.
import { balanceBrackets, lineShapes, splice, type Token } from '../brackets.ts';

const LONG_STRING = /"""(?:\\[\s\S]|[^\\])*?(?:"""|$)|'''(?:\\[\s\S]|[^\\])*?(?:'''|$)/;
const TOKEN = new RegExp(
  `(#.*|\\s+)|${LONG_STRING.source}|"(?:\\\\.|[^\\\\"\\n])*"?|'(?:\\\\.|[^\\\\'\\n])*'?|\\w+|[\\s\\S]`,
  'g',
);
const HEADER = /^\s*(async\s+)?(def|class|if|elif|else|for|while|with|try|except|finally)\b/;

function* tokensOf(text: string): Generator<Token> {
  for (const [value, blank] of text.matchAll(TOKEN)) yield { value, isCode: blank === undefined };
}

/** Closes, on its first line, a long string that runs to the end or seems to end where a docstring starts. */
function closeDocstring(text: string): string {
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const quotes = /^("""|''')/.exec(token)?.[0];
    const lineEnd = token.indexOf('\n');
    if (!quotes || lineEnd < 0 || (token.endsWith(quotes) && !/\n\s*(def|class) .*:\s*\n\s*("""|''')$/.test(token)))
      continue;
    return splice(text, index + token.slice(0, lineEnd).trimEnd().length, 0, ` ${quotes}`);
  }
  return text;
}

/** What the last line of a statement lacks. `first` is the statement's first line. */
function missingEnding(first: string, last: string): string {
  const [, , keyword] = HEADER.exec(first) ?? [];
  const hasColon = last.slice(last.lastIndexOf(')') + 1).includes(':');
  if (keyword && !hasColon) return keyword === 'def' && !first.includes('(') ? '():' : ':';
  return /[.=+\-/%&|<>@]$/.test(last) && !last.endsWith('...') ? '_' : '';
}

function finishStatements(lines: string[]): string {
  let depth = 0;
  let first: string | undefined;
  const finished = lineShapes(lines, tokensOf).map(({ startsCode, brackets, codeEnd }, row) => {
    const line = lines[row] as string;
    if (startsCode) first ??= line;
    for (const { bracket } of brackets) depth += '([{'.includes(bracket) ? 1 : -1;
    if (depth > 0 || codeEnd === 0 || line[codeEnd - 1] === '\\') return line;
    const ending = missingEnding(first ?? '', line.slice(0, codeEnd));
    first = undefined;
    return splice(line, codeEnd, 0, ending);
  });
  return finished.join('\n');
}

/** Different guesses at what the text was meant to be. */
export function repairs(text: string): string[] {
  const lines = closeDocstring(text).split('\n');
  const closing = (where: 'block' | 'line'): string =>
    finishStatements(balanceBrackets(lines, lineShapes(lines, tokensOf), where));
  return [...new Set([closing('line'), closing('block'), text])];
}
