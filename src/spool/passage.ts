// Finds records in text that is not simply one record, in linear time.
// Brackets only propose where a record lies; the JSON parser decides.
import { type Encoding, isBlank } from './encoding.ts';
import type { Frame, Range } from './frames.ts';
import { parseRecord } from './json.ts';

/** The only characters after which JSON allows a nested value. */
const BEFORE_VALUE = ':[,';
/** Inside a string, this quote would end it, and JSON could not go on as it does. So it starts a real object. */
const OBJECT_WITH_KEY = /\{ *"[^ \t\r,:}\]]/y;

const opens = (unit: string | undefined): boolean => unit === '{' || unit === '[';
const closes = (unit: string | undefined): boolean => unit === '}' || unit === ']';

/** Positions are counted in code units. */
export class Passage {
  private readonly units: string;
  private readonly bom: string;

  constructor(
    private readonly bytes: Buffer,
    private readonly offset: number,
    private readonly encoding: Encoding,
  ) {
    this.units = encoding.units(bytes);
    this.bom = encoding.units(encoding.bom);
  }

  /**
   * The frames of a line. Of an unfinished one, only the whole objects and arrays at its start, and the result
   * says whether more remains. No frame depends on what came before it, so a pass may resume after any of them.
   */
  *frames(isFinished: boolean): Generator<Frame, { hasMore: boolean }> {
    const end = this.trimBack(this.units.length);
    let at = 0;
    for (let frame = this.recordAt(at); frame; frame = this.recordAt(at)) {
      yield frame;
      at = this.trimForward(at + frame.length / this.encoding.unitBytes);
    }
    if (!isFinished) return { hasMore: at * this.encoding.unitBytes < this.bytes.length };
    if (at < end) yield* opens(this.units[at]) ? this.torn(at, end) : [this.record(at, end) ?? this.bad(at, end)];
    return { hasMore: false };
  }

  /** The whole object or array that starts at `start`, if one does. */
  recordAt(start: number): Frame | undefined {
    const end = opens(this.units[start]) ? this.closingOf(start) : undefined;
    return end === undefined ? undefined : this.record(start, end);
  }

  /** Whether a line opens an object or array, unindented, where no single JSON document could. */
  hasLineOfItsOwn(): boolean {
    const { units } = this;
    for (const { index } of units.matchAll(new RegExp(`\\n\\0*(?:${this.bom})?[{[]`, 'g')))
      if (!BEFORE_VALUE.includes(units.charAt(this.trimBack(index) - 1))) return true;
    return false;
  }

  /** A record that was cut short, and the whole objects that were written after it. */
  private torn(start: number, end: number): Frame[] {
    const whole: { from: number; frame: Frame }[] = [];
    for (let to = end; ; ) {
      const from = this.openingOf(to, start);
      const frame = from !== undefined && this.startsObject(from) && this.record(from, to);
      if (!frame) break;
      whole.push({ from, frame });
      to = this.trimBack(from);
    }
    const earliest = whole.at(-1);
    if (earliest && this.mayBeNested(earliest.from)) whole.pop();
    whole.reverse();
    return [this.bad(start, this.trimBack(whole[0]?.from ?? end)), ...whole.map(({ frame }) => frame)];
  }

  private startsObject(at: number): boolean {
    OBJECT_WITH_KEY.lastIndex = at;
    return OBJECT_WITH_KEY.test(this.units);
  }

  /** A record that is cut just after a nested object ends as if another followed it. Padding or a BOM settles it. */
  private mayBeNested(at: number): boolean {
    const before = this.trimBack(at);
    return BEFORE_VALUE.includes(this.units.charAt(before - 1)) && /^[ \t\r]*$/.test(this.units.slice(before, at));
  }

  /** The position after the bracket that closes the one at `start`. */
  private closingOf(start: number): number | undefined {
    const { units } = this;
    let depth = 0;
    let inString = false;
    for (let at = start; at < units.length; at += 1) {
      const unit = units[at];
      if (unit === '"') inString = !inString;
      else if (inString) at += Number(unit === '\\');
      else if (opens(unit)) depth += 1;
      else if (closes(unit) && --depth === 0) return at + 1;
    }
    return undefined;
  }

  /** The position, after `floor`, of the bracket that opens the one before `end`. */
  private openingOf(end: number, floor: number): number | undefined {
    const { units } = this;
    if (!closes(units[end - 1])) return undefined;
    let depth = 0;
    let inString = false;
    for (let at = end - 1; at > floor; at -= 1) {
      const unit = units[at];
      if (unit === '"' && !this.isEscaped(at)) inString = !inString;
      else if (!inString && closes(unit)) depth += 1;
      else if (!inString && opens(unit) && --depth === 0) return at;
    }
    return undefined;
  }

  private isEscaped(at: number): boolean {
    let from = at;
    while (this.units[from - 1] === '\\') from -= 1;
    return (at - from) % 2 === 1;
  }

  private trimForward(from: number): number {
    for (let at = from; ; ) {
      if (isBlank(this.units.charCodeAt(at))) at += 1;
      else if (this.units.startsWith(this.bom, at)) at += this.bom.length;
      else return at;
    }
  }

  private trimBack(from: number): number {
    for (let at = from; ; ) {
      if (isBlank(this.units.charCodeAt(at - 1))) at -= 1;
      else if (this.units.endsWith(this.bom, at)) at -= this.bom.length;
      else return at;
    }
  }

  private record(start: number, end: number): Frame | undefined {
    const { range, bytes } = this.between(start, end);
    const parsed = parseRecord(bytes, this.encoding);
    return parsed && { offset: range.offset, length: range.length, record: parsed.record };
  }

  private bad(start: number, end: number): Frame {
    const { range, bytes } = this.between(start, end);
    const why = this.encoding.isValid(bytes) ? 'it is not valid JSON' : 'it is not valid UTF-8';
    return { ...range, why, text: this.encoding.decode(bytes) };
  }

  private between(start: number, end: number): { range: Range; bytes: Buffer } {
    const { unitBytes } = this.encoding;
    const bytes = this.bytes.subarray(start * unitBytes, end * unitBytes);
    return { range: { offset: this.offset + start * unitBytes, length: bytes.length }, bytes };
  }
}
