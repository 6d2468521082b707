// TOML, in which a table may be spelled with a header, with dotted keys or inline. Each spelling is edited as it is.

import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { isRecord } from '../../../platform/records.ts';
import { endOfLine, indentAt, type Keys, lineEndOf, type Syntax, splice, startOfLine } from './syntax.ts';

type Holder = AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable;

interface Placed<Node> {
  node: Node;
  keys: readonly (string | number)[];
}

function treeOf(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' });
  } catch (error) {
    throw error instanceof ParseError ? new Error(`${error.message} at line ${error.lineNumber}`) : error;
  }
}

/** Every table that is written out and every pair, outer ones first, each with its whole key. */
function outline(text: string): { holders: Placed<Holder>[]; pairs: Placed<AST.TOMLKeyValue>[] } {
  const holders: Placed<Holder>[] = [{ node: treeOf(text).body[0], keys: [] }];
  const pairs: Placed<AST.TOMLKeyValue>[] = [];
  for (const holder of holders) {
    for (const node of holder.node.body) {
      if (node.type === 'TOMLTable') {
        holders.push({ node, keys: node.resolvedKey });
        continue;
      }
      const keys = [...holder.keys, ...getStaticTOMLValue(node.key)];
      pairs.push({ node, keys });
      if (node.value.type === 'TOMLInlineTable') holders.push({ node: node.value, keys });
    }
  }
  return { holders, pairs };
}

const startsWith = (keys: Placed<unknown>['keys'], start: Placed<unknown>['keys']): boolean =>
  start.every((key, at) => keys[at] === key);

/** Only for the keys that `setup` writes, which need no quotes. */
const pairOf = (keys: Keys, value: unknown): string => `${keys.join('.')} = ${spelled(value)}`;

const pairsOf = (table: object): string[] => Object.entries(table).map(([key, value]) => pairOf([key], value));

function spelled(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(spelled).join(', ')}]`;
  return isRecord(value) ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function set(text: string, keys: Keys, value: unknown): string {
  const { holders, pairs } = outline(text);
  const present = pairs.find((pair) => pair.keys.length === keys.length && startsWith(pair.keys, keys));
  if (present) return splice(text, ...present.node.value.range, spelled(value));

  const { node: holder, keys: outer } = holders
    .filter((each) => startsWith(keys, each.keys))
    .reduce((inner, each) => (each.keys.length > inner.keys.length ? each : inner));
  const pair = pairOf(keys.slice(outer.length), value);
  const last = holder.body.findLast(({ type }) => type === 'TOMLKeyValue');
  if (holder.type === 'TOMLInlineTable') {
    const at = last ? last.range[1] : holder.range[0] + 1;
    return splice(text, at, at, last ? `, ${pair}` : pair);
  }
  const eol = lineEndOf(text);
  const isServer = keys.length === 2 && isRecord(value);
  if (isServer) {
    const table = [`[${keys.join('.')}]`, ...pairsOf(value)].join(eol);
    // A file that does not end its last line stays so.
    return text === '' ? table + eol : text.endsWith('\n') ? text + eol + table + eol : text + eol + eol + table;
  }
  const at = endOfLine(text, (last ?? holder).range[1]);
  return splice(text, at, at, eol + indentAt(text, (last ?? holder).range[0]) + pair);
}

/** Takes out whole lines, with the line break before them, and for a table the blank line above it. */
function withoutLines(text: string, { type, range }: AST.TOMLTable | AST.TOMLKeyValue): string {
  const [from, to] = [startOfLine(text, range[0]), endOfLine(text, range[1])];
  if (from === 0) return text.slice(to).replace(/^\r?\n/, '');
  return text.slice(0, from).replace(type === 'TOMLTable' ? /(\r?\n){1,2}$/ : /\r?\n$/, '') + text.slice(to);
}

function withoutPair(text: string, pair: AST.TOMLKeyValue): string {
  if (pair.parent.type !== 'TOMLInlineTable') return withoutLines(text, pair);
  const { body, range } = pair.parent;
  const [previous, next] = [body[body.indexOf(pair) - 1], body[body.indexOf(pair) + 1]];
  if (previous) return splice(text, previous.range[1], pair.range[1]);
  return next ? splice(text, pair.range[0], next.range[0]) : splice(text, ...range, '{}');
}

function remove(text: string, keys: Keys): string {
  const { holders, pairs } = outline(text);
  const table = holders.find((each) => each.node.type === 'TOMLTable' && startsWith(each.keys, keys))?.node;
  if (table?.type === 'TOMLTable') return remove(withoutLines(text, table), keys);
  const pair = pairs.find((each) => startsWith(each.keys, keys));
  return pair ? remove(withoutPair(text, pair.node), keys) : text;
}

export const toml: Syntax = { servers: 'mcp_servers', parse: (text) => getStaticTOMLValue(treeOf(text)), set, remove };
