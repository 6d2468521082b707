// Turns hits, of which several may claim the same text, into one finding for each secret.
import type { Hit } from './detector.ts';
import { RULE_KINDS, type Span } from './rules/rule.ts';
import type { Finding } from './scan.ts';

/** Hits that overlap, and the span they cover together. */
export interface Cluster extends Span {
  /** The most specific first, then the longest, then the one found last. */
  hits: [Hit, ...Hit[]];
}

/** What a variable or a host is called, as opposed to a piece of a token that ends in `key`. */
const PLAIN_OWNER = /^(?=.{1,64}$)(?:[\d.]+|(?:[A-Za-z_.-]+\d{0,2}(?:[_.-]|$)){1,3})$/;

export const rankOf = ({ rule }: Hit): number => RULE_KINDS.indexOf(rule.kind);

export function clustersOf(hits: Hit[]): Cluster[] {
  const clusters: Cluster[] = [];
  for (const hit of hits.toReversed().sort((a, b) => a.start - b.start)) {
    const last = clusters.at(-1);
    if (last && hit.start < last.end) {
      last.end = Math.max(last.end, hit.end);
      last.hits.push(hit);
    } else clusters.push({ start: hit.start, end: hit.end, hits: [hit] });
  }
  for (const cluster of clusters)
    cluster.hits.sort((a, b) => rankOf(a) - rankOf(b) || b.end - b.start - (a.end - a.start));
  return clusters;
}

/** The hits that no better one overlaps. One value may hold several tokens. */
export function winnersOf({ start, end, hits }: Cluster): Hit[] {
  if (hits.length === 1) return hits;
  const taken = new Uint8Array(end - start);
  return hits.filter((hit) => {
    const own = taken.subarray(hit.start - start, hit.end - start);
    if (own.includes(1)) return false;
    own.fill(1);
    return true;
  });
}

export function findingOf({ rule, secret, prefix = '', owner }: Hit, holdsSecret: (text: string) => boolean): Finding {
  const shown = owner && PLAIN_OWNER.test(owner) && !holdsSecret(owner) && !secret.includes(owner);
  return { rule: rule.name, preview: `${shown ? `${owner}: ` : ''}${prefix}… (${secret.length} characters)`, secret };
}
