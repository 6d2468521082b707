// Finds every place where known secrets stand, in time that does not grow with their number.
import { append, remember } from '../../platform/collections.ts';
import type { Span } from './rules/rule.ts';
import { isDistinctive } from './strength.ts';

export interface Occurrence extends Span {
  needle: string;
}

/** Up to here, a native search for each is faster than one pass in JavaScript. */
const FEW = 32;
const BASE = 1_000_003;
/** Keeps a hash among V8's small integers. */
const MASK = 0x3fffffff;

function searchEach(needles: string[], text: string): Occurrence[] {
  const found: Occurrence[] = [];
  for (const needle of needles)
    for (let start = text.indexOf(needle); start >= 0; start = text.indexOf(needle, start + needle.length))
      found.push({ start, end: start + needle.length, needle });
  return found;
}

function hashOf(text: string): number {
  let hash = 0;
  for (let at = 0; at < text.length; at++) hash = (Math.imul(hash, BASE) + text.charCodeAt(at)) | 0;
  return hash & MASK;
}

/** Rolls a hash of `width` characters over the text, and compares the needles that end in such characters. */
function searchRolling(width: number, byEnding: Map<number, string[]>, text: string, found: Occurrence[]): void {
  if (text.length < width) return;
  let weight = 1;
  for (let count = 0; count < width; count++) weight = Math.imul(weight, BASE);
  let hash = 0;
  for (let end = 1; end <= text.length; end++) {
    const leaving = end > width ? Math.imul(text.charCodeAt(end - 1 - width), weight) : 0;
    hash = (Math.imul(hash, BASE) + text.charCodeAt(end - 1) - leaving) | 0;
    const needles = byEnding.get(hash & MASK);
    if (!needles) continue;
    for (const needle of needles)
      if (text.endsWith(needle, end)) found.push({ start: end - needle.length, end, needle });
  }
}

function searchAll(needles: string[]): (text: string) => Occurrence[] {
  const byWidth = new Map<number, Map<number, string[]>>();
  for (const needle of needles) {
    const width = 2 ** Math.floor(Math.log2(needle.length));
    append(
      remember(byWidth, width, () => new Map()),
      hashOf(needle.slice(-width)),
      needle,
    );
  }
  return (text) => {
    const found: Occurrence[] = [];
    for (const [width, byEnding] of byWidth) searchRolling(width, byEnding, text, found);
    return found;
  };
}

/** No needle may be empty. */
export function searchFor(needles: string[]): (text: string) => Occurrence[] {
  const search = needles.length <= FEW ? (text: string) => searchEach(needles, text) : searchAll(needles);
  // A password such as `branch`, or the cookie value `en`, would be found inside ordinary words.
  const weak = new Set(
    needles.filter((needle) => needle.length < 6 || (/^[A-Za-z]+$/.test(needle) && !isDistinctive(needle))),
  );
  const isWhole = (text: string, { start, end }: Span): boolean =>
    !/[A-Za-z0-9]/.test(text.charAt(end)) &&
    /(?:^|[^A-Za-z0-9]|(?<![A-Za-z0-9])-[pP])$/.test(text.slice(Math.max(0, start - 3), start));
  return (text) => search(text).filter((found) => !weak.has(found.needle) || isWhole(text, found));
}
