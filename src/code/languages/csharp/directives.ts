// Every branch of an `#if` is read, because the build's symbols are not known.
import type { SyntaxNode } from '../tree-sitter.ts';

const DIRECTIVE = /^[ \t\ufeff]*#[ \t]*(if|elif|else|endif|region|endregion|pragma|nullable|define|undef|r|load)\b.*/gm;
/** Branches that each go on with a list, a chain, a condition, accessors or handlers can be read one after the other. */
const CONTINUATION = /^\s*([,.]|&&|\|\||(get|set|catch)\b)/;

/** The grammar allows `#if` in few places. Only one with rival branches needs to be seen at all. */
export function hideDirectives(text: string): string {
  const kept = new Set<number>();
  const unclosed: number[][] = [];
  for (const { 0: line, 1: word, index } of text.matchAll(DIRECTIVE)) {
    if (word === 'if') unclosed.push([]);
    const continues = CONTINUATION.test(text.slice(index + line.length, index + line.length + 100));
    if (/^(if|elif|else)$/.test(word ?? '') && !continues) unclosed.at(-1)?.push(index);
    const branches = (word === 'endif' && unclosed.pop()) || [];
    if (branches.length > 1) for (const at of [...branches, index]) kept.add(at);
  }
  return text.replace(DIRECTIVE, (line: string, _, at: number) => (kept.has(at) ? line : ' '.repeat(line.length)));
}

const isBranch = ({ type }: SyntaxNode): boolean => /^preproc_(if|elif|else)/.test(type);

/** A node's children, with those of any `#if` among them in its place. */
export function partsOf(node: SyntaxNode | undefined): SyntaxNode[] {
  const parts = node?.children.filter(({ field }) => field !== 'condition' || !isBranch(node)) ?? [];
  return parts.flatMap((part) => (isBranch(part) ? partsOf(part) : part));
}
