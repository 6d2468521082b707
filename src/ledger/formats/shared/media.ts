// Images, documents, signatures and encrypted text are large and cannot be searched. Their size and hash are kept.
import { hash } from 'node:crypto';
import type { Json, JsonObject } from '../../../protocol/event.ts';
import { isObject, MAX_DEPTH, stringOf } from './json.ts';

export type Fingerprint = { bytes: number; sha256: string; mediaType?: string };

const DATA_URI = /^data:([\w.+/-]{0,100})(?:;[\w.=-]{1,50}){0,4};base64,/;
const NOT_BASE64 = /[^\w+/=\r\n-]/;
const MEDIA_TYPE = /^[\w.+-]{1,30}\/[\w.+-]{1,100}$/;
const OPAQUE_KEYS = new Set(['encrypted_content', 'thoughtSignature', 'thought_signature']);
/** A shorter `signature` outside a thinking block is more likely that of a function. */
const MIN_SIGNATURE_LENGTH = 100;

export function fingerprint(bytes: Buffer, mediaType?: string): Fingerprint {
  const sha256 = hash('sha256', bytes);
  return { bytes: bytes.length, sha256, ...(mediaType ? { mediaType } : {}) };
}

function isOpaque(owner: JsonObject, key: string, text: string): boolean {
  if (key === 'data') return owner.type === 'redacted_thinking';
  if (key !== 'signature') return OPAQUE_KEYS.has(key);
  return owner.type === 'thinking' || (text.length >= MIN_SIGNATURE_LENGTH && !NOT_BASE64.test(text));
}

function mediaTypeOf(owner: JsonObject): string | undefined {
  const names = [owner.media_type, owner.mimeType, owner.mime_type, owner.type];
  return names.map(stringOf).find((name) => name !== undefined && MEDIA_TYPE.test(name));
}

function isMedia(owner: JsonObject, key: string, text: string): boolean {
  if (key === 'result') return /^image_?generation/i.test(stringOf(owner.type) ?? '');
  if (key !== 'data' && key !== 'base64') return false;
  if (owner.type === 'base64') return true;
  return (key === 'base64' || (owner.type !== 'text' && mediaTypeOf(owner) !== undefined)) && !NOT_BASE64.test(text);
}

/** Copies only what it changes. `lost` says why the result shows less than a reader of the record could see. */
export function stripMedia(value: Json): { value: Json; lost?: string } {
  let lost: string | undefined;

  function media(base64: string, mediaType: string | undefined): Fingerprint {
    lost ??= 'an image or document is kept only as its size and hash';
    return fingerprint(Buffer.from(base64, 'base64'), mediaType);
  }

  function field(owner: JsonObject, key: string, item: Json, depth: number): Json {
    if (typeof item !== 'string' || item === '' || item.startsWith('data:')) return walk(item, depth);
    if (isOpaque(owner, key, item)) return fingerprint(Buffer.from(item));
    return isMedia(owner, key, item) ? media(item, mediaTypeOf(owner)) : item;
  }

  function walk(item: Json, depth: number): Json {
    if (typeof item === 'string') {
      const uri = DATA_URI.exec(item);
      const base64 = uri && item.slice(uri[0].length);
      return base64 && !NOT_BASE64.test(base64) ? media(base64, uri[1]) : item;
    }
    if (typeof item !== 'object' || item === null) return item;
    if (depth > MAX_DEPTH) {
      lost = `values nested more than ${MAX_DEPTH} deep are left out`;
      return null;
    }
    if (!isObject(item)) return item.map((each) => walk(each, depth + 1));
    let copy: JsonObject | undefined;
    for (const key of Object.keys(item)) {
      const before = item[key];
      const after = before === undefined ? before : field(item, key, before, depth + 1);
      if (after === before) continue;
      copy ??= { ...item };
      copy[key] = after;
    }
    return copy ?? item;
  }

  return { value: walk(value, 0), lost };
}
