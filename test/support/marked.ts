// Tests written as source. `=== path` starts a file. A comment at the end of a line marks it: `def` is the
// definition to ask about, and `certain` or `possible` a site that must be listed as such. No other may be.
import { expect } from 'vitest';
import { Sandbox } from './sandbox.ts';

export function filesOf(source) {
  const parts = source.split(/^=== (.*)\n/m).slice(1);
  return Object.fromEntries(parts.flatMap((part, at) => (at % 2 === 0 ? [[part, parts[at + 1]]] : [])));
}

export const shown = (sites) => sites.map(({ path, line, confidence }) => `${path}:${line} ${confidence}`).sort();

/** The place of the definition, and its sites as `shown` gives them. */
export function marksOf(files) {
  const marks = Object.entries(files).flatMap(([path, text]) =>
    text.split('\n').flatMap((line, row) => {
      const words = /(?:\/\/|#) ((?:def|certain|possible)(?: certain| possible)?)$/.exec(line)?.[1].split(' ') ?? [];
      return words.map((word) => ({ word, place: `${path}:${row + 1}` }));
    }),
  );
  const [asked, ...others] = marks.filter(({ word }) => word === 'def');
  expect(others).toEqual([]);
  const expected = marks.filter(({ word }) => word !== 'def').map(({ word, place }) => `${place} ${word}`);
  expect(expected).not.toEqual([]);
  return { place: asked.place, expected: expected.sort() };
}

export async function checkSites(source, operation = 'callers') {
  const files = filesOf(source);
  const { place, expected } = marksOf(files);
  const box = new Sandbox();
  const index = box.index(box.folder(files));
  // The first answer comes from a cold tree, and the second from a full index.
  const cold = await index[operation](place);
  await index.index();
  const warm = await index[operation](place);
  expect(shown(cold.result.items)).toEqual(expected);
  expect({ ...warm, receipt: { ...warm.receipt, newIndex: true } }).toEqual(cold);
}

/** Checks the definitions of one file, each as `kind qualifiedName line-endLine: signature`. */
export async function checkOutline(path, text, expected) {
  const box = new Sandbox();
  const { result, receipt } = await box.index(box.folder({ [path]: text })).outline(path, { all: true });
  const described = result.items.map(
    (each) => `${each.kind} ${each.qualifiedName} ${each.line}-${each.endLine}: ${each.signature}`,
  );
  expect(described).toEqual(expected);
  expect(receipt.gaps).toEqual([]);
}
