// The one place where bytes become text, and where lines are counted.
import { isUtf8 } from 'node:buffer';

/** How much of a file's start tells text from binary data. */
export const SNIFF_BYTES = 8192;

const LONE_CR = /\r(?!\n)/g;

/** Decodes a file as an editor would. The BOM goes, and a lone CR becomes LF, so LF ends every line. */
export function decodeText(bytes: Buffer): string {
  const encoding = encodingOf(bytes);
  const text = encoding === 'utf-8' ? bytes.toString('utf8') : new TextDecoder(encoding).decode(bytes);
  const body = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
  return body.includes('\r') ? body.replace(LONE_CR, '\n') : body;
}

export const isPlainUtf8 = (bytes: Buffer): boolean => encodingOf(bytes) === 'utf-8';

/** Whether a search of the raw bytes could see other text or other lines than `decodeText` gives. */
export function needsDecoding(bytes: Buffer): boolean {
  if (!isPlainUtf8(bytes)) return true;
  return bytes.includes(0x0d) && bytes.toString('latin1').search(LONE_CR) >= 0;
}

/** Binary data has NULs and is not UTF-16. A stray NUL in otherwise readable text does not count. */
export function looksBinary(bytes: Buffer): boolean {
  const head = bytes.subarray(0, SNIFF_BYTES);
  if (!head.includes(0) || wideEncodingOf(head)) return false;
  const controls = head.filter((byte) => byte < 9 || (byte > 13 && byte < 27)).length;
  return controls > 4 && controls > head.length / 50;
}

function encodingOf(bytes: Buffer): string {
  return wideEncodingOf(bytes) ?? (isUtf8(bytes) ? 'utf-8' : legacyEncodingOf(bytes));
}

export function wideEncodingOf(bytes: Buffer): 'utf-16le' | 'utf-16be' | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le';
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be';
  // Without a BOM: code starts in ASCII, where every other byte of UTF-16 is zero.
  const head = bytes.subarray(0, 8);
  if (head.length < 4 || (head[0] !== 0 && head[1] !== 0)) return undefined;
  if (head.every((byte, at) => (byte === 0) === (at % 2 === 1))) return 'utf-16le';
  return head.every((byte, at) => (byte === 0) === (at % 2 === 0)) ? 'utf-16be' : undefined;
}

function legacyEncodingOf(bytes: Buffer): string {
  const raw = bytes.toString('latin1');
  const declared = /^(?:.*\r?\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)/.exec(raw.slice(0, 400))?.[1] ?? '';
  const label = [declared, declared.replaceAll('_', '-'), declared.replaceAll('-', '')].find((each) =>
    decodes(each, bytes),
  );
  if (label) return label;

  const nonAscii = bytes.toString('utf8').replace(/\p{ASCII}+/gu, '');
  const damaged = nonAscii.split('\ufffd').length - 1;
  if (damaged * 8 < nonAscii.length) return 'utf-8';

  // Western text has accents one at a time; in GBK, most high bytes stand next to another.
  const runs = raw.match(/[\x80-\xff]+/g) ?? [];
  const paired = runs.filter((run) => run.length > 1).length;
  return paired * 2 > runs.length && decodes('gbk', bytes) ? 'gbk' : 'windows-1252';
}

function decodes(label: string, bytes: Buffer): boolean {
  try {
    new TextDecoder(label, { fatal: true }).decode(bytes);
    return true;
  } catch (error) {
    // An unknown label is a RangeError, and bytes that do not fit it a TypeError.
    if (error instanceof RangeError || error instanceof TypeError) return false;
    throw error;
  }
}

/** Decoded text by lines, counted from 1. Only LF ends a line: U+2028 does not. */
export class Lines {
  private readonly starts: number[] = [0];

  constructor(readonly text: string) {
    for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) this.starts.push(at + 1);
  }

  get count(): number {
    return this.starts.length;
  }

  lineAt(offset: number): number {
    let low = 0;
    let high = this.starts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((this.starts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  }

  startOf(line: number): number {
    return this.starts[line - 1] ?? this.text.length;
  }

  /** Lines `from` to `to`, joined by LF, with no line end after the last. */
  slice(from: number, to: number = from): string {
    return this.text
      .slice(this.startOf(from), this.startOf(to + 1))
      .replaceAll('\r\n', '\n')
      .replace(/\n$/, '');
  }
}

/** Orders by UTF-16 code unit, so that no locale can change the order of an answer. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}

/** Cuts text to `length` characters, marking the cut and never splitting a surrogate pair. */
export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, '')}…`;
}
