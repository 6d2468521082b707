// Reads package.json and tsconfig.json, which may hold comments and values of any type.

import { type ParseError, parse } from 'jsonc-parser';
import { remember } from '../../../platform/collections.ts';
import { isRecord } from '../../../platform/records.ts';
import type { ModuleTree } from '../language.ts';

export type JsonObject = Record<string, unknown>;

export function asObject(value: unknown): JsonObject {
  return isRecord(value) ? value : {};
}

/** A string as a list of one, a list's strings, and nothing for anything else. */
export function asStrings(value: unknown): string[] {
  return [value].flat().filter((each): each is string => typeof each === 'string');
}

/** As much as can be read: the parser carries on after an error. */
export function parseJson(text: string): { json: JsonObject; broken: boolean } {
  const errors: ParseError[] = [];
  try {
    const json = asObject(parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }));
    return { json, broken: errors.length > 0 };
  } catch (error) {
    // Nested too deeply for the stack.
    if (error instanceof RangeError) return { json: {}, broken: true };
    throw error;
  }
}

export class JsonFiles {
  private readonly parsed = new Map<string, ReturnType<typeof parseJson>>();

  constructor(private readonly tree: ModuleTree) {}

  /** The file's content, or `undefined` if there is no such file. */
  peek(path: string): JsonObject | undefined {
    const text = this.tree.configs.get(path);
    return text === undefined ? undefined : remember(this.parsed, path, () => parseJson(text)).json;
  }

  /** Like `peek`, for a file that an answer rests on: if it is broken, that is a gap. */
  read(path: string): JsonObject | undefined {
    const json = this.peek(path);
    if (this.parsed.get(path)?.broken) this.tree.reportGap(path, 'not valid JSON, so imports may not resolve');
    return json;
  }
}
