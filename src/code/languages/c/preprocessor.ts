// Takes comments, the insides of strings and all directives out of a text, keeping every offset. The grammars accept
// a directive only between whole declarations, and real code puts them anywhere.

/** A part of the text that the grammar is not shown. `doubtful` code was cut from its context. */
export interface Aside {
  is: 'directive' | 'macro' | 'doubtful';
  start: number;
  end: number;
}

/** A text as the grammar gets it, and what was taken out. */
export interface Prepared {
  code: string;
  asides: Aside[];
}

const COMMENT_OR_LITERAL =
  /\/\/(?:\\\r?\n|.)*|\/\*[\s\S]*?(?:\*\/|$)|\b(?:u8|[uUL])?R"([^\s()\\]{0,16})\([\s\S]*?\)\1"|"(?:\\\r?[\s\S]|[^"\\\n])*"|\b\d[\w']*|'(?:\\.|[^'\\\n])+'/g;
const DIRECTIVE = /#(?<=^[ \t\f\ufeff]*#)[ \t]*(\w*)(?:\\\r?\n|.)*/gm;

export const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');

/** Blanks ranges, which may overlap. */
export function blankOut(code: string, ranges: { start: number; end: number }[]): string {
  let result = '';
  for (const { start, end } of ranges.toSorted((a, b) => a.start - b.start)) {
    const from = Math.max(start, result.length);
    result += code.slice(result.length, from) + blank(code.slice(from, end));
  }
  return result + code.slice(result.length);
}

function mask(token: string): string {
  if (/^\d/.test(token)) return token;
  if (token.startsWith("'")) return "'x'".padEnd(token.length);
  // A directive goes on after a line break in a comment or a string.
  const blanked = blank(token).replace(/ (?=\r?\n)/g, '\\');
  return token.startsWith('/') ? blanked : token.includes('\n') ? `""${blanked.slice(2)}` : `"${blanked.slice(2)}"`;
}

function isBalanced(code: string): boolean {
  const count = (pattern: RegExp): number => code.match(pattern)?.length ?? 0;
  return count(/\{/g) === count(/\}/g) && count(/\(/g) === count(/\)/g);
}

interface Branch extends Aside {
  isNever: boolean;
}

/** Branches that hold whole declarations or statements can all be parsed, one after another. Of others, only one can. */
function unparsable(branches: Branch[], textOf: (branch: Branch) => string): Branch[] {
  const live = branches.filter(({ isNever }) => !isNever);
  const isWhole = (text: string): boolean => isBalanced(text) && /(^|[;},]|^\s*[A-Z_]\w*)$/.test(text.trimEnd());
  const kept = live.length < 2 || live.map(textOf).every(isWhole) ? live : live.slice(0, 1);
  return branches.filter((branch) => !kept.includes(branch));
}

export function preprocess(text: string): Prepared {
  const masked = text.replace(COMMENT_OR_LITERAL, mask);
  const asides: Aside[] = [];
  const open: Branch[][] = [];
  const textOf = ({ start, end }: Aside): string => {
    const inner = asides.slice(asides.findLastIndex((each) => each.end <= start) + 1);
    const ranges = inner
      .filter((each) => each.start < end)
      .map((each) => ({ start: each.start - start, end: each.end - start }));
    return blankOut(masked.slice(start, end), ranges).replaceAll('\\', ' ');
  };
  for (const { 0: line, 1: word = '', index: start } of masked.matchAll(DIRECTIVE)) {
    const end = start + line.length;
    const previous = /^(el|endif)/.test(word) ? open.at(-1)?.at(-1) : undefined;
    if (previous) previous.end = start;
    if (word.startsWith('if')) open.push([]);
    if (word === 'endif') asides.push(...unparsable(open.pop() ?? [], textOf));
    else if (/^(if|el)/.test(word))
      open.at(-1)?.push({ is: 'doubtful', start: end, end, isNever: /if\s+0\s*$/.test(line) });
    asides.push({ is: 'directive', start, end });
  }
  return { code: blankOut(masked, asides).replace(/\\(?=\r?\n)|^\ufeff/g, ' '), asides };
}
