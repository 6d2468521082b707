import type { Encoding } from './encoding.ts';

export interface Parsed {
  record: unknown;
}

const RAW_CONTROL = /[\0\t]/;
const STRING_SYNTAX = /\\.|["\0\t]/gs;

/** The JSON value that is exactly these bytes, if they are one. A string in it may hold a raw NUL or tab. */
export function parseRecord(bytes: Buffer, encoding: Encoding): Parsed | undefined {
  if (!encoding.isValid(bytes)) return undefined;
  const text = encoding.decode(bytes);
  return parseJson(text) ?? (RAW_CONTROL.test(text) ? parseJson(escapeControls(text)) : undefined);
}

function parseJson(text: string): Parsed | undefined {
  try {
    return { record: JSON.parse(text) };
  } catch (error) {
    // Its message quotes the text, which may be a secret.
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function escapeControls(text: string): string {
  let inString = false;
  return text.replace(STRING_SYNTAX, (found) => {
    if (found === '"') inString = !inString;
    return inString && (found === '\0' || found === '\t') ? JSON.stringify(found).slice(1, -1) : found;
  });
}
