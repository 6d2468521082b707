// Uses in code that a grammar leaves as tokens, such as the body or the arguments of a macro. It reads chains of
// names, members and calls, and nothing else.
import { callExpr, UNKNOWN } from '../../facts/expressions.ts';
import type { Expr } from '../../facts/facts.ts';
import type { Usage, Walker } from './walker.ts';

const TOKEN =
  /\/\/.*|\/\*[\s\S]*?\*\/|b?r(?<hashes>#+)"[\s\S]*?"\k<hashes>|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'|\d[\w]*|(?<word>[\p{ID_Start}_$][\p{ID_Continue}$]*)|\.\.+=?|->|::|\S/gu;

export interface Word {
  name: string;
  start: number;
}

export interface LooseCode {
  start: number;
  end: number;
  /** Records the use of a name that starts a chain, and returns its value. `next` is the token after it. */
  head(word: Word, usage: Usage, next: string): Expr;
  /** The same for a name after `.`, `->` or `::`, where that is not just a member of the chain. */
  member?(chain: Expr, separator: string, word: Word, usage: Usage, next: string): Expr;
}

export function walkLooseCode({ start, end, head, member }: LooseCode, walker: Walker): void {
  const tokens = [...walker.out.lines.text.slice(start, end).matchAll(TOKEN)].filter(([text]) => !/^\/[/*]/.test(text));
  /** For each open bracket, what the chain will hold when it closes. */
  const afterClosing: Expr[] = [];
  let chain = UNKNOWN;
  for (const [at, { 0: text, index, groups }] of tokens.entries()) {
    const [previous = '', next = ''] = [tokens[at - 1]?.[0], tokens[at + 1]?.[0]];
    if (groups?.word) {
      const word = { name: text, start: start + index };
      const isCall = next === '(' || (next === '::' && tokens[at + 2]?.[0] === '<');
      const usage = isCall ? { call: true, args: UNKNOWN } : {};
      if (!/^(\.|->|::)$/.test(previous)) chain = head(word, usage, next);
      else chain = member ? member(chain, previous, word, usage, next) : walker.member(chain, word, usage);
    } else if (/^[([{]$/.test(text)) {
      afterClosing.push(text === '(' ? callExpr(chain) : UNKNOWN);
      chain = UNKNOWN;
    } else if (/^[)\]}]$/.test(text)) {
      chain = afterClosing.pop() ?? UNKNOWN;
    } else if (!/^(\.|->|::)$/.test(text)) {
      chain = UNKNOWN;
    }
  }
}
