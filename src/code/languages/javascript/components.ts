// Vue and Svelte files. Their script blocks are parsed as one module. Their markup is only searched for names, each
// of which becomes a possible use.
import type { Lines } from '../../../platform/text.ts';
import type { Facts } from '../../facts/facts.ts';
import { guessedUses } from '../broken-code.ts';

const BLOCK =
  /<!--[\s\S]*?-->|<(script|style)(?=[\s>])((?:"[^"]*"|'[^']*'|[^>"'])*)(?:(?<=\/)>|>([\s\S]*?)(<\/\1\s*>|$))/dg;
const OTHER_TYPE = /\btype\s*=\s*["']?(?!module|text\/(java|type)script)\w/;
/** A tag, a directive that is named after a function, and a directive with an expression as its value. */
const MARKUP =
  /<([A-Za-z][\w-]*)(?:\.([\w$]+))?|\s(?:use|transition|in|out|animate|bind|class):([\w$]+)|\s(?:v-|[:@#])[^\s=>]*=("[^"]*"|'[^']*')|[{}]/dg;
/** Vue calls what `@click="save"` names. */
const NAMED_HANDLER = /^\s(?:@|v-on:)[^=]*=.\s*[\w$.]+\s*.$/;
const WORD = /(?<![\p{ID_Continue}$])\$?([\p{ID_Start}_][\p{ID_Continue}$]*)(\s*\()?/gu;

export interface Component {
  /** The file with all but its scripts blanked, and the other way round. Both keep every offset. */
  script: string;
  markup: string;
  dialect: string;
}

const blank = (text: string): string => text.replace(/[^\r\n]/g, ' ');

export function splitComponent(text: string): Component {
  let [script, markup, dialect] = ['', '', 'js'];
  for (const { 0: block, 1: tag, 2: attributes = '', index, indices } of text.matchAll(BLOCK)) {
    markup += text.slice(markup.length, index) + blank(block);
    const [start, end] = indices?.[3] ?? [];
    if (tag !== 'script' || start === undefined || OTHER_TYPE.test(attributes)) continue;
    // The semicolon ends whatever the block before left open.
    script += `${blank(text.slice(script.length, start - 1))};${text.slice(start, end)}`;
    const lang = /\blang\s*=\s*["']?(tsx?|typescript)\b/.exec(attributes)?.[1];
    if (lang && dialect !== 'tsx') dialect = lang === 'tsx' ? lang : 'ts';
  }
  // A component is a module, whether or not it exports anything.
  return {
    script: `${script}${blank(text.slice(script.length))}\nexport {}`,
    markup: markup + text.slice(markup.length),
    dialect,
  };
}

export function addMarkupUses(facts: Facts, markup: string, lines: Lines): void {
  const guess = guessedUses(facts);
  const scan = (start: number, end: number, isHandler = false): void => {
    for (const { 1: name = '', 2: call, index } of markup.slice(start, end).matchAll(WORD))
      guess(
        name,
        lines.lineAt(start + index),
        call !== undefined || (isHandler && markup[start + index + name.length] !== '.'),
      );
  };
  let [depth, opened] = [0, 0];
  for (const { 0: text, 1: tag, 2: member, 3: directive, index, indices } of markup.matchAll(MARKUP)) {
    const line = lines.lineAt(index + 1);
    if (text === '{' && depth++ === 0) opened = index;
    if (text === '}' && depth > 0 && --depth === 0) scan(opened, index);
    if (tag && /^[A-Z]|-/.test(tag))
      guess(
        tag.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase()),
        line,
        !member,
      );
    if (member) guess(member, line, true);
    if (directive) guess(directive, line, !/(bind|class):/.test(text));
    if (indices?.[4]) scan(...indices[4], NAMED_HANDLER.test(text));
  }
  if (depth > 0) scan(opened, markup.length);
}
