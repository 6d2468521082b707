// JSON with comments. The edits of `jsonc-parser` lay out the lines around them anew, so only its ranges are used.
import { createScanner, getNodeValue, type Node } from 'jsonc-parser';
import { parseJsonc } from '../../jsonc.ts';
import { endOfLine, indentAt, type Keys, lineEndOf, type Syntax, splice } from './syntax.ts';

const endOf = ({ offset, length }: Node): number => offset + length;

/** Undefined if there is nothing but comments and white space. */
function treeOf(text: string): Node | undefined {
  const tree = parseJsonc(text);
  if (tree && tree.type !== 'object') throw new Error('it does not hold an object');
  return tree;
}

/** Of repeated keys the last counts, as it does for the agents. */
function nodeAt(tree: Node | undefined, keys: Keys): Node | undefined {
  return keys.reduce(
    (node, key) => node?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
    tree,
  );
}

/** Where the comma that follows a member is, past any comments. */
function commaAfter(text: string, member: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(member));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

const isOneLine = (text: string, node: Node): boolean => !text.slice(node.offset, endOf(node)).includes('\n');

/** A value over several lines, in the file's own indentation and line ends. */
function laidOut(text: string, value: unknown, indent: string): string {
  return JSON.stringify(value, null, stepOf(text)).replaceAll('\n', lineEndOf(text) + indent);
}

const stepOf = (text: string): string => /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';

function addMember(text: string, object: Node, key: string, value: unknown): string {
  const last = object.children?.at(-1);
  const brace = endOf(object) - 1;
  // After any comment on the last member, so that the comment stays with it.
  const at = text.slice(0, brace).trimEnd().length;
  const outer = indentAt(text, object.offset);
  const indent = last ? indentAt(text, last.offset) : outer + stepOf(text);
  const comma = last && commaAfter(text, last) !== undefined ? ',' : '';
  const eol = lineEndOf(text);
  const staysOnLine =
    isOneLine(text, object) && (last || (object.parent && isOneLine(text, object.parent.parent ?? object)));
  const member = staysOnLine
    ? `${last ? ' ' : ''}${JSON.stringify(key)}: ${JSON.stringify(value)}${comma}`
    : `${eol}${indent}${JSON.stringify(key)}: ${laidOut(text, value, indent)}${comma}${isOneLine(text, object) ? eol + outer : ''}`;
  const added = splice(text, at, at, member);
  return last && !comma ? splice(added, endOf(last), endOf(last), ',') : added;
}

function set(text: string, keys: Keys, value: unknown): string {
  const tree = treeOf(text);
  if (!tree) {
    const eol = lineEndOf(text);
    return set(`${text}${/(^|\n)$/.test(text) ? '' : eol}{}${eol}`, keys, value);
  }
  const node = nodeAt(tree, keys);
  if (node) {
    const spelled = isOneLine(text, node) ? JSON.stringify(value) : laidOut(text, value, indentAt(text, node.offset));
    return splice(text, node.offset, endOf(node), spelled);
  }
  const [outer, key = ''] = [keys.slice(0, -1), keys.at(-1)];
  const object = nodeAt(tree, outer);
  return object ? addMember(text, object, key, value) : set(text, outer, { [key]: value });
}

function remove(text: string, keys: Keys): string {
  const member = nodeAt(treeOf(text), keys)?.parent;
  const siblings = member?.parent?.children;
  if (!member || !siblings) return text;
  const previous = siblings[siblings.indexOf(member) - 1];
  const own = commaAfter(text, member);
  let rest = own === undefined ? text : splice(text, own, own + 1);
  const from = rest.slice(0, member.offset).trimEnd().length;
  // The line break before it may be what ends a comment.
  const sharesLine = rest.slice(endOf(member), endOfLine(rest, endOf(member))).trim() !== '';
  const keepsBreak = sharesLine && rest.slice(from, member.offset).includes('\n');
  rest = splice(rest, keepsBreak ? member.offset : from, endOf(member));
  const before = own === undefined && previous ? commaAfter(text, previous) : undefined;
  if (before !== undefined) return splice(rest, before, before + 1);
  const blank = rest[from - 1] === '{' && member.parent?.offset === from - 1 && /^\s*(?=\})/.exec(rest.slice(from));
  return blank ? splice(rest, from, from + blank[0].length) : rest;
}

export const json: Syntax = {
  servers: 'mcpServers',
  parse(text) {
    const tree = treeOf(text);
    return tree ? getNodeValue(tree) : {};
  },
  set,
  remove,
};
