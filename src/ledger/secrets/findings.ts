// Turns hits, of which several may claim the same text, into one finding for each secret.
import type { Likelihood } from '../../protocol/ledger-results.ts';
import type { Hit } from './detector.ts';
import { RULE_KINDS, type Span } from './rules/rule.ts';
import type { Finding } from './scan.ts';
import { isDistinctive } from './strength.ts';

/** A finding as it is stored. Those of earlier versions have no `likelihood` and no `line`. */
export interface StoredFinding
  extends Pick<Finding, 'rule' | 'preview'>,
    Partial<Pick<Finding, 'likelihood' | 'line'>> {
  /** A keyed hash of the secret. */
  id: string;
}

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

function likelihoodOfHit({ rule: { kind }, secret, isDoubtful }: Hit): Likelihood {
  if (kind !== 'protocol' && kind !== 'name' && kind !== 'known') return 'high';
  return !isDoubtful && isDistinctive(secret) ? 'high' : 'low';
}

export function findingOf(hit: Hit, line: string, holdsSecret: (text: string) => boolean): Finding {
  const { rule, secret, prefix = '', owner } = hit;
  const shown = owner && PLAIN_OWNER.test(owner) && !holdsSecret(owner) && !secret.includes(owner);
  const preview = hit.preview ?? `${shown ? `${owner}: ` : ''}${prefix}… (${secret.length} characters)`;
  return { rule: rule.name, preview, secret, likelihood: likelihoodOfHit(hit), line };
}

export function parsePreview(preview: string): { owner: string | undefined; length: number } {
  const [, owner, length = 0] = /^(?:([\w.-]+): )?.*\((\d+) characters\)$/s.exec(preview) ?? [];
  return { owner, length: Number(length) };
}

/** For a finding that was stored without one, only its rule, its name and its length are left to judge by. */
export function likelihoodOf({ likelihood, rule, preview }: StoredFinding): Likelihood {
  if (likelihood) return likelihood;
  const { owner, length } = parsePreview(preview);
  if (rule === 'named-secret') return length >= 12 && !/^(?:PASS|auth|token)$/.test(owner ?? '') ? 'high' : 'low';
  return rule === 'url-password' && length < 10 ? 'low' : 'high';
}
