// Access to records whose shape nobody promises. A value of the wrong type reads as a missing one.

import { hash } from 'node:crypto';
import { isRecord } from '../../../platform/records.ts';
import type { Json, JsonObject } from '../../../protocol/event.ts';

/** `JSON.parse` accepts nesting that would overflow the stack of whatever walks the value. */
export const MAX_DEPTH = 100;

const MAX_ID_LENGTH = 256;
/** The end of the year 9999, past which a time has no ordinary ISO 8601 form. */
const MAX_TIME_MS = 253_402_300_799_999;
const NOTHING: JsonObject = Object.freeze({});

export const isObject = (value: unknown): value is JsonObject => isRecord(value);

export const objectOf = (value: unknown): JsonObject => (isObject(value) ? value : NOTHING);
export const listOf = (value: unknown): Json[] => (Array.isArray(value) ? value : []);
export const stringOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

/** A whole number that is not negative. */
export function countOf(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** Ids go into a reader's state, which must stay small. */
export function idOf(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' && value.length <= MAX_ID_LENGTH ? value : undefined;
}

export const isUuid = (value: unknown): boolean =>
  typeof value === 'string' && /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/.test(value);

export const isTime = (ms: number): boolean => ms >= 0 && ms <= MAX_TIME_MS;

export function timeOf(value: unknown): number | undefined {
  const ms = typeof value === 'string' ? Date.parse(value) : Number.NaN;
  return isTime(ms) ? ms : undefined;
}

/** The object that a string spells, if it spells one. */
export function objectIn(text: string): JsonObject | undefined {
  return /^\s*\{/.test(text) ? (jsonIn(text) as JsonObject | undefined) : undefined;
}

/** The value that a string spells, if it is JSON. */
export function jsonIn(text: string): Json | undefined {
  try {
    return JSON.parse(text) as Json;
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export function without(object: JsonObject, keys: readonly string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)));
}

/**
 * A hash of a value that does not depend on the order of its keys. Versions are made of it, so it must never
 * change. Strings are framed by their length, which spares escaping them.
 */
export function digest(value: unknown): string {
  return hash('sha256', spell(value, 0), 'base64url');
}

function spell(value: unknown, depth: number): string {
  if (typeof value === 'string') return `"${value.length}:${value}`;
  if (typeof value !== 'object' || value === null) return `${value ?? null};`;
  if (depth > MAX_DEPTH) return '?';
  let text = '';
  if (!isObject(value)) {
    for (const item of listOf(value)) text += spell(item, depth + 1);
    return `[${text}]`;
  }
  for (const key of Object.keys(value).sort()) text += spell(key, depth) + spell(value[key], depth + 1);
  return `{${text}}`;
}
