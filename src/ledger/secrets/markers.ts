// The text that stands in for a secret. A scan leaves it alone, which makes redaction idempotent.
import { collect, type Span } from './rules/rule.ts';

const OPENING = '[redacted:';
const MARKER = /\[redacted:([^\]\n]{1,200})\]/g;
/** A name that no current rule has must look like one, or brackets would hide a token. */
const PLAIN_NAME = /^(?=.{1,32}$)[a-z]+(?:-[a-z]+)*$/;

export const markerFor = (rule: string): string => `${OPENING}${rule}]`;

/** The text on either side of each marker. */
export const textAroundMarkers = (text: string): string[] => text.split(MARKER).filter((_, at) => at % 2 === 0);

/** The spans that neither start nor end in a marker. */
export function outsideMarkers<T extends Span>(text: string, spans: T[], ruleNames: Set<string>): T[] {
  if (spans.length === 0 || !text.includes(OPENING)) return spans;
  const covered = new Uint8Array(text.length);
  collect(MARKER, text, ({ index, 0: marker, 1: name = '' }) => {
    if (ruleNames.has(name) || PLAIN_NAME.test(name)) covered.fill(1, index, index + marker.length);
    return undefined;
  });
  return spans.filter(({ start, end }) => !covered[start] && !covered[end - 1]);
}
