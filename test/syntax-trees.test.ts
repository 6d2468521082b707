// The trees that are read out of tree-sitter's memory must be the ones that its own cursor gives.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Language, Parser } from 'web-tree-sitter';
import { treeReader } from '../src/code/languages/tree-memory.ts';
import { PROJECT } from './support/build.ts';

const wasmMemory = new WebAssembly.Memory({ initial: 512, maximum: 32768 });
await Parser.init({ wasmMemory });

function byCursor(cursor) {
  const { nodeType: type, currentFieldName, startIndex: start, endIndex: end } = cursor;
  const node = { type, field: currentFieldName ?? undefined, start, end, children: [] };
  if (!cursor.gotoFirstChild()) return node;
  do if (cursor.nodeIsNamed && !cursor.nodeType.endsWith('comment')) node.children.push(byCursor(cursor));
  while (cursor.gotoNextSibling());
  cursor.gotoParent();
  return node;
}

// The files in the resolution tests are sound code for some grammars, and broken code for all the others.
const sources = readdirSync(join(import.meta.dirname, 'quick'))
  .filter((name) => name.startsWith('resolve-'))
  .flatMap((name) =>
    readFileSync(join(import.meta.dirname, 'quick', name), 'utf8')
      .split(/^=== .*\n/m)
      .slice(1, 5),
  )
  .map((text) => text.split('`')[0]);
const grammars = readdirSync(join(PROJECT, 'dist')).filter((name) => name.startsWith('tree-sitter-'));

test.for(grammars)('%s', async (file) => {
  const language = await Language.load(readFileSync(join(PROJECT, 'dist', file)));
  const parser = new Parser().setLanguage(language);
  const read = treeReader(wasmMemory, language, () => false);
  expect(sources.length).toBeGreaterThan(10);
  for (const text of ['', ' \n', `"😀${'x'.repeat(300)}"${' '.repeat(300)}a\r\n`, ...sources]) {
    const tree = parser.parse(text);
    expect(read(tree, text), text).toEqual(byCursor(tree.walk()));
    tree.delete();
  }
});
