import { mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser';
import { errorMessage, unlessMissing } from '../platform/errors.ts';
import { writeAtomically } from '../platform/files.ts';
import { canonical } from '../platform/paths.ts';
import { decodeText } from '../platform/text.ts';
import { Problem } from '../protocol/problem.ts';
import type { SETTINGS } from './config.ts';

/** Changes one setting of a config.json that has no faults, and keeps its comments and layout. */
export function saveSetting(configFile: string, key: keyof typeof SETTINGS, value: unknown): void {
  try {
    const path = canonical(configFile);
    const text = decodeText(unlessMissing(() => readFileSync(path)) ?? Buffer.alloc(0));
    const edits = modify(text, key.split('.'), value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeAtomically(path, applyEdits(text, edits));
  } catch (error) {
    throw new Problem('cannot-write', {
      cause: `${configFile} was not changed: ${errorMessage(error)}.`,
      remedy: `Set "${key}" to ${JSON.stringify(value)} there yourself.`,
    });
  }
}
