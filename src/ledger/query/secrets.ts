import { remember } from '../../platform/collections.ts';
import type { Database } from '../../platform/sqlite.ts';
import { compareText } from '../../platform/text.ts';
import type { Json } from '../../protocol/event.ts';
import type { Likelihood, SecretFinding, SecretsResult } from '../../protocol/ledger-results.ts';
import { type Paging, paginateBy, withItems } from '../../protocol/paging.ts';
import { type Content, type StoredFinding, saidIn } from '../content.ts';
import type { Ledger } from '../context.ts';
import type { Header } from '../header.ts';
import { contextsOf } from '../secrets/context.ts';
import { likelihoodOf } from '../secrets/findings.ts';
import { eventAt } from '../store/events.ts';
import { type FindingRow, readFindings } from '../store/findings.ts';
import { bodyIn, countOversized, quarantineAt, quarantinedLines } from '../store/quarantine.ts';
import { tampered } from '../store/tree.ts';
import { countUnscanned } from '../troubles.ts';

type Rated<Finding> = Finding & { likelihood: Likelihood };

/** A secret is as likely as the likeliest of its findings, and they stand together. */
export function likeliestFirst<Finding extends StoredFinding>(findings: Finding[]): Rated<Finding>[] {
  const likely = new Set(findings.filter((finding) => likelihoodOf(finding) === 'high').map(({ id }) => id));
  const rules = new Map(findings.toReversed().map(({ id, rule }) => [id, rule]));
  const ruleOf = ({ id }: Finding): string => rules.get(id) as string;
  const rank = ({ id }: Finding): number => (likely.has(id) ? 0 : 1);
  const rated = findings.map((each): Rated<Finding> => ({ ...each, likelihood: rank(each) === 0 ? 'high' : 'low' }));
  // guard: likeliest-first
  return rated.sort((a, b) => rank(a) - rank(b) || compareText(ruleOf(a), ruleOf(b)) || compareText(a.id, b.id));
}

export function contextsIn(content: Content | undefined): Map<string, string> {
  return contextsOf((content && (saidIn(content) as Json)) ?? null, content?.findings ?? []);
}

export function findingIn(
  event: string,
  header: Header,
  { id, rule, preview, likelihood }: Rated<StoredFinding>,
  contexts: Map<string, string>,
): SecretFinding {
  const { session, time, kind, origin, source } = header;
  const from = source ? { source: { id: source.id, generation: source.generation, offset: source.offset } } : {};
  const context = contexts.get(id) ?? null;
  return { id, event, session, rule, preview, context, likelihood, time, kind, origin, ...from };
}

/** The quarantined lines that would fail `secrets --check`. */
export function countUncleanLines({ db, settings }: Ledger): number {
  const found = readFindings(db).filter(({ id, quarantine }) => quarantine !== null && !settings.allow.includes(id));
  return (
    new Set(found.map(({ quarantine }) => quarantine)).size + countUnscanned(db, ['quarantine']) + countOversized(db)
  );
}

/** What an event or a quarantined line says of its findings, by their ids. */
interface Owner {
  event?: { id: string; header: Header };
  likelihoods: Map<string, Likelihood | undefined>;
  contexts: Map<string, string>;
}

function readOwner(db: Database, { position, quarantine }: FindingRow): Owner {
  const likelihoodsOf = (findings: StoredFinding[] = []): Owner['likelihoods'] =>
    new Map(findings.map(({ id, likelihood }) => [id, likelihood]));
  if (position !== null) {
    const { id, header, content } = eventAt(db, position);
    return { event: { id, header }, likelihoods: likelihoodsOf(content?.findings), contexts: contextsIn(content) };
  }
  const { text = null, findings = [] } = bodyIn(quarantineAt(db, quarantine as number) ?? { body: null });
  return { likelihoods: likelihoodsOf(findings), contexts: contextsOf(text, findings) };
}

export function secrets({ db, settings }: Ledger, paging: Paging): SecretsResult {
  const lines = new Map(quarantinedLines(db).map((line) => [line.key, line]));
  // The table has no column for a likelihood or a line, so they are read from each owner, once.
  const owners = new Map<string, Owner>();
  const ownerOf = (row: FindingRow): Owner =>
    remember(owners, `${row.position} ${row.quarantine}`, () => readOwner(db, row));
  const all = likeliestFirst(
    readFindings(db).map((row) => ({ ...row, likelihood: ownerOf(row).likelihoods.get(row.id) })),
  );
  const listed = all.filter(({ id }) => !settings.allow.includes(id));
  const describe = (finding: Rated<FindingRow>): SecretFinding => {
    const { event, contexts } = ownerOf(finding);
    if (event) return findingIn(event.id, event.header, finding, contexts);
    const { quarantine, id, rule, preview, likelihood } = finding;
    const line = lines.get(quarantine as number);
    if (!line) throw tampered(`A secret finding names the quarantined line ${quarantine}, which is missing.`);
    const source = { id: line.id, generation: line.generation, offset: line.offset };
    const [context, time] = [contexts.get(id) ?? null, new Date(line.time).toISOString()];
    return { id, event: null, session: null, rule, preview, context, likelihood, time, source };
  };
  const page = paginateBy(listed, paging, ({ position, quarantine, id }) => `${position} ${quarantine} ${id}`);
  const oversized = countOversized(db);
  return {
    ...withItems(page, describe),
    unscanned: countUnscanned(db) + oversized,
    oversized,
    allowed: all.length - listed.length,
  };
}
