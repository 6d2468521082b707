// Redacts one subject: what the rules find in any of its strings is replaced in all of them.
import { remember } from '../../platform/collections.ts';
import type { Json } from '../../protocol/event.ts';
import { lineAround, tagOfLine } from './context.ts';
import type { Detector, Hit } from './detector.ts';
import { type Cluster, clustersOf, findingOf, rankOf, winnersOf } from './findings.ts';
import { replaceStrings, type Strings, stringsOf } from './json-strings.ts';
import { markerFor, outsideMarkers } from './markers.ts';
import { searchFor } from './occurrences.ts';
import { moveToOriginal, readingsOf } from './readings.ts';
import { matchAt, type Span } from './rules/rule.ts';
import type { Finding, GivenSecret, Scan, Subject } from './scan.ts';

/** A replacement can complete a match, so the result is scanned again. It is nearly always clean the second time. */
const MAX_PASSES = 8;
/** The caller's own fields, such as `branch`, must survive a password that happens to be the same word. */
const FIELD_NAME = /^[a-z]{1,12}$/;

interface Pass {
  value: Json;
  findings: Finding[];
}

/** Keeps the more specific hit for a text. */
function offer(best: Map<string, Hit>, text: string, hit: Hit): void {
  const known = best.get(text);
  if (text !== '' && (!known || rankOf(hit) < rankOf(known))) best.set(text, hit);
}

/** The redacted text, and where the marker of each cluster stands in it. */
function withMarkers(text: string, clusters: Cluster[]): { redacted: string; markers: Span[] } {
  let redacted = '';
  const markers = clusters.map(({ start, hits }, at) => {
    redacted += text.slice(clusters[at - 1]?.end ?? 0, start);
    const { length } = redacted;
    redacted += markerFor(hits[0].rule.name);
    return { start: length, end: redacted.length };
  });
  return { redacted: redacted + text.slice(clusters.at(-1)?.end), markers };
}

function redactOnce(detector: Detector, value: Json, strings: Strings, placed: Hit[]): Pass | undefined {
  const direct = detector.hitsIn(strings);
  const unplaced = [...detector.hitsAcross(strings), ...placed];
  if (direct.size === 0 && unplaced.length === 0) return undefined;

  const names = new Set([...detector.ruleNames, ...placed.map(({ rule }) => rule.name)]);
  const needles = new Map<string, Hit>();
  const addNeedles = (hit: Hit): void => {
    for (const text of [hit.secret, ...(hit.parts ?? [])]) offer(needles, text, hit);
  };
  for (const [text, hits] of direct) {
    const kept = outsideMarkers(text, hits, names);
    direct.set(text, kept);
    // The best reading of a secret comes first, so that its other spellings are not taken for other secrets.
    for (const cluster of clustersOf(kept)) {
      const [best] = cluster.hits;
      for (const hit of cluster.hits) {
        const isSame = hit.start === best.start && hit.end === best.end;
        addNeedles(isSame ? { ...best, parts: [hit.secret, ...(hit.parts ?? [])] } : hit);
      }
    }
  }
  unplaced.forEach(addNeedles);

  const search = searchFor([...needles.keys()]);
  const replacements = new Map<string, string>();
  const secrets = new Map<string, Hit>();
  const lines = new Map<string, string>();
  for (const text of new Set(strings.texts)) {
    const copies = readingsOf(text).flatMap((reading) => {
      const found = search(reading.text).map(({ start, end, needle }) => ({
        ...(needles.get(needle) as Hit),
        start,
        end,
      }));
      moveToOriginal(reading, found);
      return found;
    });
    const clusters = clustersOf([...(direct.get(text) ?? []), ...outsideMarkers(text, copies, names)]);
    if (clusters.length === 0) continue;
    const { redacted, markers } = withMarkers(text, clusters);
    replacements.set(text, redacted);
    for (const [at, cluster] of clusters.entries())
      for (const hit of winnersOf(cluster)) {
        offer(secrets, hit.secret, hit);
        remember(lines, hit.secret, () => tagOfLine(lineAround(redacted, markers[at] as Span)));
      }
  }
  if (replacements.size === 0) return undefined;

  const fields = new Set([...replacements.keys()].filter((text) => FIELD_NAME.test(text) && !direct.has(text)));
  return {
    value: replaceStrings(value, replacements, fields),
    findings: [...secrets.values()].map((hit) =>
      findingOf(hit, lines.get(hit.secret) as string, (text) => search(text).length > 0),
    ),
  };
}

/** The `ignore` patterns apply to a known secret, or a false finding could never be stopped. */
function hitOf(detector: Detector, { rule: name, value, earlier }: GivenSecret): Hit | undefined {
  if (!earlier) return { ...matchAt(0, value), rule: { name, kind: 'place' } };
  const match = matchAt(0, value, { context: earlier.owner ? `${earlier.owner}=${value}` : value });
  return detector.isIgnored(match) ? undefined : { ...match, rule: { name, kind: 'known' }, preview: earlier.preview };
}

/** `strings` are those of the subject's value. Throws what a rule throws. */
export function redact<Value extends Json>(detector: Detector, subject: Subject<Value>, strings: Strings): Scan<Value> {
  const placed = (subject.secrets ?? []).flatMap((secret) => hitOf(detector, secret) ?? []);
  const findings = new Map<string, Finding>();
  let value: Json = subject.value;
  for (let count = 0; count < MAX_PASSES; count++) {
    const pass: Pass | undefined =
      count === 0 ? redactOnce(detector, value, strings, placed) : redactOnce(detector, value, stringsOf(value), []);
    if (!pass) {
      const [first, ...rest] = findings.values();
      return first ? { state: 'found', value: value as Value, findings: [first, ...rest] } : { state: 'clean' };
    }
    value = pass.value;
    for (const finding of pass.findings) if (!findings.has(finding.secret)) findings.set(finding.secret, finding);
  }
  const rule = [...findings.values()].at(-1)?.rule;
  throw new Error(`the rule "${rule}" still finds new secrets after ${MAX_PASSES} rounds of redaction`);
}
