// tree-sitter recovers well from most errors, but an unclosed bracket or an unfinished header can cost it
// the rest of the file. Those two are mended first. Every line keeps its number.
import { balanceBrackets, lineShapes, splice, type Token } from '../brackets.ts';

const TOKEN =
  /(#.*|\s+)|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"?|'(?:\\.|[^\\'\n])*'?|\w+|[\s\S]/g;
const HEADER = /^\s*(async\s+)?(def|class|if|elif|else|for|while|with|try|except|finally)\b/;

function* tokensOf(text: string): Generator<Token> {
  for (const [value, blank] of text.matchAll(TOKEN)) yield { value, isCode: blank === undefined };
}

export function repair(text: string): string {
  const original = text.split('\n');
  const lines = balanceBrackets(original, lineShapes(original, tokensOf));
  let depth = 0;
  let first: string | undefined;
  lineShapes(lines, tokensOf).forEach(({ startsCode, brackets, codeEnd }, row) => {
    const line = lines[row] as string;
    if (startsCode) first ??= line;
    for (const { bracket } of brackets) depth += '([{'.includes(bracket) ? 1 : -1;
    const last = line[codeEnd - 1];
    if (depth > 0 || last === undefined || last === '\\') return;
    const [, , keyword] = HEADER.exec(first ?? '') ?? [];
    const lacksColon =
      keyword !== undefined && last !== ':' && !/:\s*\S/.test(line.slice(line.lastIndexOf(')') + 1, codeEnd));
    const lacksParameters = keyword === 'def' && !first?.includes('(');
    const ending = lacksColon
      ? `${lacksParameters ? '()' : ''}:`
      : /[.=+\-/%&|<>@]/.test(last) && !line.includes('...')
        ? '_'
        : '';
    lines[row] = splice(line, codeEnd, 0, ending);
    first = undefined;
  });
  return lines.join('\n');
}
