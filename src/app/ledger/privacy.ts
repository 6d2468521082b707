// The commands about what must not be kept: `secrets` and `erase`.
import type { Ledger } from '../../ledger/context.ts';
import { type Doomed, erase as eraseSelection, type Selection, select } from '../../ledger/erase.ts';
import { leftovers, someOf } from '../../ledger/leftovers.ts';
import { requireSession } from '../../ledger/query/earlier-history.ts';
import { noteWhatIsMissed, wholeRepository } from '../../ledger/query/filter.ts';
import { secrets as listSecrets } from '../../ledger/query/secrets.ts';
import { rescan } from '../../ledger/rescan.ts';
import { scrub } from '../../ledger/scrub.ts';
import { readFindings } from '../../ledger/store/findings.ts';
import type { Area } from '../../ledger/store/listing.ts';
import { needsRescan } from '../../ledger/upgrade/status.ts';
import { unique } from '../../platform/collections.ts';
import { clip } from '../../platform/text.ts';
import { parseDate } from '../../protocol/dates.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/render/words.ts';
import { saveSetting } from '../save-setting.ts';
import type { LedgerCall } from './host.ts';

export function secrets(
  call: LedgerCall,
  { rescan: again, check, allow, ...paging }: Input<'secrets'>,
): Promise<Result<'secrets'>> {
  if (again || allow !== undefined) call.requireSettings();
  return call.use(async (ledger) => {
    const { db, settings } = ledger;
    await call.catchUp(ledger);
    if (again) ledger.remarks.failedScans = undefined;
    const superseded = again ? await rescan(ledger) : undefined;
    if (again) scrub(db);
    if (allow !== undefined) {
      if (!readFindings(db).some(({ id }) => id === allow))
        throw new Problem('no-such-finding', {
          cause: `No secret has the id "${clip(allow, 12)}".`,
          remedy: '`candor secrets` lists them.',
        });
      settings.allow = unique([...settings.allow, allow]);
      saveSetting(call.host.home.configFile, 'secrets.allow', settings.allow);
    }
    const result = call.read(ledger, () => listSecrets(ledger, paging));
    return {
      ...result,
      superseded,
      passed: check ? result.total + result.unscanned === 0 && !needsRescan(db) : undefined,
    };
  });
}

const usage = (cause: string, remedy: string): Problem => new Problem('bad-usage', { cause, remedy });

async function doomedRepository(ledger: Ledger, given: string): Promise<Area> {
  const area = await wholeRepository(ledger, given, 'erase');
  noteWhatIsMissed(ledger, area);
  return area;
}

async function confirmErasure(
  { caller, remarks }: LedgerCall,
  { session }: Selection,
  { count, events, quarantined }: Doomed,
): Promise<void> {
  const lines = quarantined.length > 0 ? ` and ${counted(quarantined.length, 'quarantined line')}` : '';
  const what = `the content of ${counted(count, 'event')} in ${counted(events.size, 'session')}${lines}`;
  const subagents = session ? [...events.keys()].filter((id) => id !== session.id) : [];
  const included =
    subagents.length > 0
      ? [`The erasure includes ${counted(subagents.length, 'subagent')}: ${someOf(subagents)}.`]
      : [];
  const question = [...remarks.notes.map((note) => `Note: ${note}.`), ...included];
  if (
    count + quarantined.length === 0 ||
    (await caller.confirm?.([...question, `Destroy ${what} for good?`].join('\n')))
  )
    return;
  throw new Problem('not-confirmed', {
    cause: [`This would destroy ${what}.`, ...included, 'Nothing was erased.'].join(' '),
    remedy: 'Pass --yes to go ahead.',
  });
}

export function erase(
  call: LedgerCall,
  { events = [], session, repo, before, yes }: Input<'erase'>,
): Promise<Result<'erase'>> {
  const conditions = [session, repo, before].filter((condition) => condition !== undefined);
  if (conditions.includes('') || conditions.length + events.length === 0)
    throw usage(
      'Nothing to erase was named, or a condition is empty.',
      'Give event ids, or --session, --repo or --before.',
    );
  const cut = before === undefined ? undefined : parseDate(before);
  return call.use(async (ledger) => {
    const { db } = ledger;
    // What is in a transcript and not yet in the ledger would otherwise be recorded after the erasure.
    if (events.length === 0) await call.catchUp(ledger);
    const selection: Selection = {
      events: events.length > 0 ? events : undefined,
      session: session === undefined ? undefined : requireSession(ledger, session),
      repo: repo === undefined ? undefined : await doomedRepository(ledger, call.resolve(repo)),
      before: cut,
    };
    const doomed = db.snapshot(() => select(db, selection));
    const { notes, remaining } = await leftovers(ledger, selection, doomed);
    ledger.remarks.notes.push(...notes);
    if (!yes) await confirmErasure(call, selection, doomed);
    const result = eraseSelection(ledger, selection, 'request');
    // guard: scrub
    scrub(db);
    return remaining.length > 0 ? { ...result, remaining } : result;
  });
}
