// The commands about what must not be kept: `secrets` and `erase`.
import { existsSync } from 'node:fs';
import { erase as eraseSelection, type Selection, scrub, select } from '../../ledger/erase.ts';
import { placesOf, requireSession } from '../../ledger/query/filter.ts';
import { secrets as listSecrets } from '../../ledger/query/secrets.ts';
import { setAsideFolders } from '../../ledger/recovery.ts';
import { rescan } from '../../ledger/rescan.ts';
import { readFindings } from '../../ledger/store/findings.ts';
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
    return { ...result, superseded, passed: check ? result.total + result.unscanned === 0 : undefined };
  });
}

export function erase(
  call: LedgerCall,
  { events = [], session, repo, before, yes }: Input<'erase'>,
): Promise<Result<'erase'>> {
  const usage = (cause: string, remedy: string): Problem => new Problem('bad-usage', { cause, remedy });
  const conditions = [session, repo, before].filter((condition) => condition !== undefined);
  if (conditions.includes('') || conditions.length + events.length === 0)
    throw usage(
      'Nothing to erase was named, or a condition is empty.',
      'Give event ids, or --session, --repo or --before.',
    );
  const cut = before === undefined ? undefined : parseDate(before);
  return call.use(async (ledger) => {
    const { db, folder, remarks, repositories } = ledger;
    // What is in a transcript and not yet in the ledger would otherwise be recorded after the erasure.
    if (events.length === 0) await call.catchUp(ledger);
    const located = repo === undefined ? undefined : await repositories.locate(call.resolve(repo));
    if (located?.top !== undefined && located.top !== located.folder)
      throw usage(
        `${located.folder} is only a part of the repository at ${located.top}.`,
        'Name that folder to erase all of it.',
      );
    const selection: Selection = {
      events: events.length > 0 ? events : undefined,
      session: session === undefined ? undefined : requireSession(ledger, session),
      places: repo === undefined ? undefined : await placesOf(ledger, call.resolve(repo)),
      before: cut,
    };
    const doomed = db.snapshot(() => select(db, selection));
    const lines = doomed.quarantined.length > 0 ? ` and ${counted(doomed.quarantined.length, 'quarantined line')}` : '';
    const what = `the content of ${counted(doomed.count, 'event')} in ${counted(doomed.events.size, 'session')}${lines}`;
    if (
      doomed.count + doomed.quarantined.length > 0 &&
      !yes &&
      !(await call.caller.confirm?.(`Destroy ${what} for good?`))
    )
      throw new Problem('not-confirmed', {
        cause: `This would destroy ${what}. Nothing was erased.`,
        remedy: 'Pass --yes to go ahead.',
      });
    const result = eraseSelection(ledger, selection, 'request');
    scrub(db);
    const copies = existsSync(folder) ? setAsideFolders(folder) : [];
    if (copies.length > 0) remarks.notes.push(`earlier ledgers are not touched: ${copies.join(', ')}`);
    return result;
  });
}
