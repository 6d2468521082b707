import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Guard } from './guard.ts';
import type { Marked } from './markers.ts';

/** The text of each edited file before and after, by path. */
export interface Patch {
  before: Record<string, string>;
  after: Record<string, string>;
}

export const escapePattern = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Any white space matches any other, so the formatter may indent the code as it likes. */
const patternOf = (find: string): RegExp => new RegExp(escapePattern(find.trim()).replace(/\s+/g, '\\s+'), 'g');

/** Works out what a guard's edits would do, or why they cannot be made. Writes nothing. */
export function planEdits(root: string, markers: Marked[], { name, edits }: Guard): Patch | { why: string } {
  const marked = markers.filter(({ guards }) => guards.includes(name));
  if (marked.length === 0) return { why: `no code is marked with \`// guard: ${name}\`` };
  const before = Object.fromEntries(marked.map(({ file }) => [file, readFileSync(join(root, file), 'utf8')]));

  const splices = [];
  for (const { find, replace } of edits) {
    const matches = Object.entries(before).flatMap(([file, text]) =>
      [...text.matchAll(patternOf(find))]
        .filter(({ index }) => marked.some((code) => code.file === file && code.start <= index && index < code.end))
        .map(({ index, 0: found }) => ({ file, start: index, end: index + found.length, replace })),
    );
    if (matches.length !== 1)
      return { why: `the marked code has ${matches.length} occurrences of ${JSON.stringify(find)}` };
    splices.push(...matches);
  }

  const after = { ...before };
  for (const { file, start, end, replace } of splices.sort((a, b) => b.start - a.start)) {
    const text = after[file] as string;
    after[file] = text.slice(0, start) + replace + text.slice(end);
  }
  return { before, after };
}
