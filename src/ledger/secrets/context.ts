// The redacted line in which a secret stood. It is read from what is stored each time, because a stored copy of the
// line would keep whatever a later scan finds in it.
import { hash } from 'node:crypto';
import { remember } from '../../platform/collections.ts';
import type { Json } from '../../protocol/event.ts';
import { parsePreview, type StoredFinding } from './findings.ts';
import { stringsOf } from './json-strings.ts';
import { markerFor } from './markers.ts';
import type { Span } from './rules/rule.ts';

/** How much of a long line is shown on either side of the marker. */
const REACH = 100;

/** The line around a marker. */
export function lineAround(text: string, { start, end }: Span): string {
  const lead = text.slice(Math.max(0, start - REACH), start);
  const before = lead.slice(Math.max(lead.lastIndexOf('\n'), lead.lastIndexOf('\r')) + 1);
  const [after = ''] = text.slice(end, end + REACH).split(/[\r\n]/, 1);
  const cut = (part: string): string => (part.length === REACH ? '…' : '');
  return `${cut(before)}${before}${text.slice(start, end)}${after}${cut(after)}`.trim().toWellFormed();
}

/** Enough to tell the lines of one event apart, and too little to test a guess at one. */
export const tagOfLine = (line: string): string => hash('sha256', line).slice(0, 4);

/** Each line that holds a rule's marker, in order. A value that is nothing but the marker is shown with its name. */
function linesWith(value: Json, marker: string): Map<string, string> {
  const { texts, properties } = stringsOf(value);
  const lines = new Map<string, string>();
  for (const text of texts)
    for (let start = text.indexOf(marker); start >= 0; start = text.indexOf(marker, start + marker.length)) {
      const line = lineAround(text, { start, end: start + marker.length });
      lines.set(line, tagOfLine(line));
    }
  for (const [name, text] of properties) {
    const line =
      text === marker &&
      lineAround(`${name}: ${marker}`, { start: name.length + 2, end: name.length + 2 + marker.length });
    if (line) lines.set(line, '');
  }
  // The marker alone says nothing.
  if (lines.size > 1) lines.delete(marker);
  return lines;
}

/**
 * The line of each finding of one event or quarantined line, by its id. A finding that has no tag, or whose line a
 * later scan has changed, takes the first free line that has its owner's name, or else the first free one.
 */
export function contextsOf(value: Json, findings: StoredFinding[]): Map<string, string> {
  const byRule = new Map<string, { all: string[]; free: Set<string>; byTag: Map<string, string> }>();
  const linesOf = (rule: string) =>
    remember(byRule, rule, () => {
      const lines = linesWith(value, markerFor(rule));
      const byTag = new Map([...lines].reverse().map(([line, tag]) => [tag, line]));
      return { all: [...lines.keys()], free: new Set(lines.keys()), byTag };
    });
  const contexts = new Map<string, string>();
  const take = ({ id, rule }: StoredFinding, line: string | undefined): void => {
    if (line === undefined) return;
    contexts.set(id, line);
    linesOf(rule).free.delete(line);
  };
  for (const finding of findings) if (finding.line) take(finding, linesOf(finding.rule).byTag.get(finding.line));
  for (const finding of findings.filter(({ id }) => !contexts.has(id))) {
    const { all, free } = linesOf(finding.rule);
    const { owner } = parsePreview(finding.preview);
    const named = owner === undefined ? [] : all.filter((line) => line.includes(owner));
    take(finding, named.find((line) => free.has(line)) ?? named[0] ?? free.values().next().value ?? all[0]);
  }
  return contexts;
}
