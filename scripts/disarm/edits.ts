import { existsSync, readFileSync } from 'node:fs';
import { isAbsolute, join, normalize } from 'node:path';
import type { Edit } from './guard.ts';

/** The text of each edited file before and after, by path. */
export interface Patch {
  before: Record<string, string>;
  after: Record<string, string>;
}

/** Works out what the edits would do, or why they cannot be made. Writes nothing. */
export function planEdits(root: string, edits: Edit[]): Patch | { why: string } {
  const patch: Patch = { before: {}, after: {} };
  for (const { file: given, find, replace } of edits) {
    const file = normalize(given);
    // The copy's packages are the checkout's own.
    if (isAbsolute(file) || /^(\.\.|node_modules)\//.test(file)) return { why: `${file} is outside the working tree` };
    if (!existsSync(join(root, file))) return { why: `${file} does not exist` };
    patch.before[file] ??= readFileSync(join(root, file), 'utf8');
    const parts = (patch.after[file] ?? patch.before[file]).split(find);
    if (parts.length !== 2) return { why: `${file} has ${parts.length - 1} occurrences of ${JSON.stringify(find)}` };
    patch.after[file] = parts.join(replace);
  }
  return patch;
}
