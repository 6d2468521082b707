import { compareText } from '../../platform/text.ts';
import type { SecretFinding, SecretsResult } from '../../protocol/ledger-results.ts';
import { type Paging, paginateBy, withItems } from '../../protocol/paging.ts';
import type { StoredFinding } from '../content.ts';
import type { Ledger } from '../context.ts';
import type { Header } from '../header.ts';
import { eventAt } from '../store/events.ts';
import { type FindingRow, readFindings } from '../store/findings.ts';
import { countOversized, quarantinedLines } from '../store/quarantine.ts';
import { countUnscanned } from '../troubles.ts';

/** Each secret's findings stand together. */
export const byRule = (a: StoredFinding, b: StoredFinding): number =>
  compareText(a.rule, b.rule) || compareText(a.id, b.id);

export function findingIn(event: string, header: Header, { id, rule, preview }: StoredFinding): SecretFinding {
  const { session, time, kind, origin, source } = header;
  const from = source ? { source: { id: source.id, generation: source.generation, offset: source.offset } } : {};
  return { id, event, session, rule, preview, time, kind, origin, ...from };
}

/** The quarantined lines that would fail `secrets --check`. */
export function countUncleanLines({ db, settings }: Ledger): number {
  const found = readFindings(db).filter(({ id, quarantine }) => quarantine !== null && !settings.allow.includes(id));
  return (
    new Set(found.map(({ quarantine }) => quarantine)).size + countUnscanned(db, ['quarantine']) + countOversized(db)
  );
}

export function secrets({ db, settings }: Ledger, paging: Paging): SecretsResult {
  const all = readFindings(db).sort(byRule);
  const listed = all.filter(({ id }) => !settings.allow.includes(id));
  const lines = new Map(quarantinedLines(db).map((line) => [line.key, line]));
  const describe = ({ position, quarantine, id, rule, preview }: FindingRow): SecretFinding => {
    const line = lines.get(quarantine ?? -1);
    if (line) {
      const source = { id: line.id, generation: line.generation, offset: line.offset };
      return { id, event: null, session: null, rule, preview, time: new Date(line.time).toISOString(), source };
    }
    const { id: event, header } = eventAt(db, position as number);
    return findingIn(event, header, { id, rule, preview });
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
