// Patches of each notation: generated ones must lead to the new text, and damaged ones must invent nothing.
import { createPatch, structuredPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readPatch, restore } from '../../src/ledger/formats/claude/patch.ts';
import { changesInPatches } from '../../src/ledger/formats/codex/patch.ts';
import { linesOf, ofUnifiedDiff } from '../../src/ledger/formats/shared/hunks.ts';
import { fuzz, mutatedJson, mutatedLines, mutatedText } from '../support/mutate.ts';

const LINES = ['a', 'b', '', '\tc', '  c', '-- d', '++ e', '@@ -1 +1 @@', '\\ f', '*** End Patch', '*** Add File: x'];
const file = fc
  .array(fc.constantFrom(...LINES), { maxLength: 25 })
  .map((all) => all.map((line) => `${line}\n`).join(''));
const edit = fc.tuple(file, file, fc.nat(3));
const [OLD, NOW] = ['a\n\tb\nc\nd\ne\nf\ng\n', 'a\n\tB\nc\nd\ne\nf\nG\nh\n'];

function applied(old, { hunks }) {
  const result = linesOf(old);
  for (const { line, removed, added } of hunks)
    expect(result.splice(line - 1, linesOf(removed).length, ...linesOf(added))).toEqual(linesOf(removed));
  return result;
}

function expectSound({ hunks }, isInPatch) {
  for (const { line = 1, before, removed, added, after } of hunks) {
    expect(Number.isSafeInteger(line) && line >= 1, `line ${line}`).toBe(true);
    expect(added).not.toBe(removed);
    for (const text of [before, removed, added, after]) expect(text).toMatch(/^$|\n$/);
    for (const text of linesOf(added)) expect(isInPatch(`+${text}`), `+${text}`).toBe(true);
  }
}

test('the hunks of a unified diff turn the old text into the new', () =>
  fuzz(300, edit, ([old, now, context]) => {
    expect(applied(old, ofUnifiedDiff(createPatch('a', old, now, '', '', { context })))).toEqual(linesOf(now));
  }));

test("the hunks of Claude's patch do, with their tabs restored", () =>
  fuzz(300, edit, ([old, now, context]) => {
    const shown = (line) => line.replace(/(?<=^.\t*)\t/g, '  ');
    const { hunks } = structuredPatch('a', 'a', old, now, '', '', { context });
    const patch = readPatch(hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.map(shown) })));
    const difference = restore(patch, { file: old, fragments: [] }, { file: now, fragments: [] });
    expect(applied(old, difference)).toEqual(linesOf(now));
  }));

test("a file that Codex's patch adds has its text, whatever that looks like", () =>
  fuzz(300, file, (text) => {
    const body = linesOf(text).map((line) => `+${line}\n`);
    const changes = changesInPatches([`*** Begin Patch\n*** Add File: a\n${body.join('')}*** End Patch`]);
    expect(changes.map((change) => [change.path, applied('', change)])).toEqual([['a', linesOf(text)]]);
  }));

const damaged = (text) => fc.oneof(mutatedText(text), mutatedLines(text));

test('a damaged unified diff gives sound hunks', () =>
  fuzz(1000, damaged(createPatch('a', OLD, NOW, '', '', { context: 1 })), (diff) =>
    expectSound(ofUnifiedDiff(diff), (line) => diff.includes(line)),
  ));

test("a damaged patch of Codex's gives sound hunks, once for each file", () => {
  const patch =
    '*** Begin Patch\n*** Add File: a\n+a\n*** Update File: b\n*** Move to: c\n@@ f\n x\n-y\n+z\n@@\n+w\n*** Delete File: d\n*** End Patch';
  return fuzz(1000, damaged(patch), (text) => {
    const changes = changesInPatches([text]);
    expect(new Set(changes.map(({ path }) => path || undefined)).size).toBe(changes.length);
    for (const change of changes) expectSound(change, (line) => text.includes(line));
  });
});

test("a damaged patch of Claude's gives sound hunks", () =>
  fuzz(1000, mutatedJson(structuredPatch('a', 'a', OLD, NOW, '', '', { context: 1 }).hunks), (text) => {
    const difference = restore(readPatch(JSON.parse(text)), { file: OLD, fragments: [] }, { fragments: [NOW] });
    // An item of `lines` may hold a line end of its own, so each part is looked for.
    expectSound(difference, (line) => text.includes(JSON.stringify(line.slice(1).trim()).slice(1, -1)));
  }));
