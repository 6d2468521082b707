// Markdown as elements, built from its tokens. No text is ever taken for HTML, and no image is loaded.
import { Lexer, type MarkedToken, type Token, type Tokens } from 'marked';
import { type ComponentChildren, Fragment, h, type JSX } from 'preact';
import { useMemo } from 'preact/hooks';

/** Longer text is not worth the lexer's time, which crafted text can make grow with its square. */
const MOST_CHARACTERS = 20_000;
const DEEPEST = 20;

const all = (tokens: Token[] | undefined, depth: number): ComponentChildren =>
  h(Fragment, null, ...(tokens ?? []).map((token) => element(token as MarkedToken, depth + 1)));

function table({ header, rows }: Tokens.Table, depth: number): JSX.Element {
  const row = (cells: Tokens.TableCell[], tag: 'th' | 'td'): JSX.Element =>
    h('tr', null, ...cells.map(({ tokens }) => h(tag, null, all(tokens, depth))));
  return h(
    'table',
    null,
    h('thead', null, row(header, 'th')),
    h('tbody', null, ...rows.map((cells) => row(cells, 'td'))),
  );
}

function link({ href, tokens }: Tokens.Link, depth: number): JSX.Element {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return <span title={href}>{all(tokens, depth)}</span>;
  return (
    <a href={href} title={href} target="_blank" rel="noopener noreferrer">
      {all(tokens, depth)}
    </a>
  );
}

function element(token: MarkedToken, depth: number): ComponentChildren {
  if (depth > DEEPEST) return token.raw;
  switch (token.type) {
    case 'space':
      return null;
    case 'paragraph':
      return <p>{all(token.tokens, depth)}</p>;
    case 'heading':
      return h(`h${Math.min(6, token.depth + 2)}`, null, all(token.tokens, depth));
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return h(token.type, null, all(token.tokens, depth));
    case 'br':
    case 'hr':
      return h(token.type, null);
    case 'code':
      return <pre>{token.text}</pre>;
    case 'codespan':
      return <code>{token.text}</code>;
    case 'list': {
      const items = token.items.map(({ tokens }) => h('li', null, all(tokens, depth)));
      return token.ordered ? h('ol', { start: Number(token.start) }, ...items) : h('ul', null, ...items);
    }
    case 'table':
      return table(token, depth);
    case 'link':
      return link(token, depth);
    case 'escape':
      return token.text;
    case 'text':
      return token.tokens ? all(token.tokens, depth) : token.raw;
    default:
      return token.raw;
  }
}

function tokensOf(text: string): Token[] | undefined {
  try {
    return text.length > MOST_CHARACTERS ? undefined : new Lexer({ gfm: true }).lex(text);
  } catch (error) {
    // Nested too deeply. It is shown as it was written.
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

export function Markdown({ text }: { text: string }): JSX.Element {
  const tokens = useMemo(() => tokensOf(text), [text]);
  return <div class="prose">{tokens ? all(tokens, 0) : text}</div>;
}
