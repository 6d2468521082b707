// Reads and replaces the strings of a JSON value. Nothing recurses, so depth cannot exhaust the stack.
import type { Json, JsonObject } from '../../protocol/event.ts';

/** Only a value that contains itself is likely to get here. */
const MAX_DEPTH = 200_000;

export interface Strings {
  /** Each key and string. A set would have to hash every long text. */
  texts: string[];
  properties: [name: string, value: string][];
  /** Arrays of nothing but strings, which may be the lines of one text. */
  lists: string[][];
  length: number;
}

const isString = (value: unknown): value is string => typeof value === 'string';

export function stringsOf(root: Json): Strings {
  const strings: Strings = { texts: [], properties: [], lists: [], length: 0 };
  const add = (text: string): void => {
    strings.texts.push(text);
    strings.length += text.length;
  };
  const pending: [value: Json | undefined, name: string | undefined, depth: number][] = [[root, undefined, 0]];
  for (let top = pending.pop(); top; top = pending.pop()) {
    const value = top[0];
    const name = top[1];
    const depth = top[2];
    if (depth > MAX_DEPTH)
      throw new Error(`the value is nested more than ${MAX_DEPTH} levels deep, or contains itself`);
    if (isString(value)) {
      add(value);
      if (name !== undefined) strings.properties.push([name, value]);
    } else if (Array.isArray(value)) {
      if (value.length > 1 && value.every(isString)) strings.lists.push(value);
      for (const item of value.toReversed()) pending.push([item, name, depth + 1]);
    } else if (value && typeof value === 'object') {
      for (const key of Object.keys(value).reverse()) {
        if (value[key] === undefined) continue;
        add(key);
        // Headers and environments are often lists of `{name, value}`.
        const named = key === 'value' ? [value.name, value.key].find(isString) : undefined;
        pending.push([value[key], named ?? key, depth + 1]);
      }
    }
  }
  return strings;
}

function* drain<T>(stack: T[]): Generator<T> {
  for (let top = stack.pop(); top !== undefined; top = stack.pop()) yield top;
}

/** A copy with strings and keys replaced. Keys that become equal are numbered, so that no value is lost. */
export function replaceStrings(root: Json, replacements: Map<string, string>, keptKeys: Set<string>): Json {
  const pending: (() => void)[] = [];
  const copy = (value: Json): Json => {
    if (isString(value)) return replacements.get(value) ?? value;
    if (!value || typeof value !== 'object') return value;
    if (Array.isArray(value)) {
      const items: Json[] = [];
      pending.push(() => {
        for (const item of value) items.push(copy(item));
      });
      return items;
    }
    const object: JsonObject = {};
    pending.push(() => fill(object, value));
    return object;
  };
  const fill = (target: JsonObject, source: JsonObject): void => {
    const uses = new Map<string, number>();
    const freeKey = (wanted: string): string => {
      for (let count = (uses.get(wanted) ?? 0) + 1; ; count++) {
        const key = count === 1 ? wanted : `${wanted} (${count})`;
        uses.set(wanted, count);
        if (!Object.hasOwn(source, key) && !Object.hasOwn(target, key)) return key;
      }
    };
    for (const [key, item] of Object.entries(source)) {
      const wanted = source === root && keptKeys.has(key) ? undefined : replacements.get(key);
      // Assigning to `__proto__` would set the prototype.
      Object.defineProperty(target, wanted === undefined ? key : freeKey(wanted), {
        value: item === undefined ? item : copy(item),
        enumerable: true,
        writable: true,
        configurable: true,
      });
    }
  };
  const result = copy(root);
  for (const task of drain(pending)) task();
  return result;
}
