// The `record` command.
import type { CaughtUp, Scope } from '../../ledger/record/catch-up.ts';
import { follow, scopeOf } from '../../ledger/record/follow.ts';
import { placeOf } from '../../ledger/record/followed-folders.ts';
import { followedFolders, toSource } from '../../ledger/store/sources.ts';
import type { RecordResult, RecordTotals } from '../../protocol/ledger-results.ts';
import type { Input } from '../../protocol/operations.ts';
import { paginateBy, withItems } from '../../protocol/paging.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/render/words.ts';
import type { DaemonInfo } from '../../protocol/results.ts';
import { type Caller, describeGap } from '../caller.ts';
import { startRecorder } from '../daemons.ts';
import { claimFromSetup } from '../setup/claim.ts';
import { LedgerCall } from './host.ts';
import { tail } from './tail.ts';

/** How long the last look after Ctrl-C may go on recording. */
const LAST_LOOK_MS = 2000;

/** So that `setup --remove` leaves what was asked for here. That failing is no reason not to record. */
async function claim(call: LedgerCall, named: Scope, { sources }: CaughtUp, recorder: boolean): Promise<void> {
  const files = new Set(named.files?.map(({ path }) => path));
  try {
    const own = sources.filter(({ path }) => files.has(path));
    // An earlier version's journal has each folder with its links resolved.
    const folders = named.folders.flatMap(({ path }) => [{ path }, { path: placeOf(path) }]);
    await claimFromSetup(call.host.home, { folders, sources: own, recorder });
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    call.remarks.notes.push(error.message);
  }
}

/** Follows on from a first catch-up until the signal. The totals are those of the whole watch. */
async function keepWatching(
  call: LedgerCall,
  { signal, onTurn }: NonNullable<Caller['watching']>,
  named: Scope,
  first: { totals: RecordTotals; refused: Problem[] },
): Promise<CaughtUp> {
  const totals = { ...first.totals };
  const count = (more: RecordTotals): void => {
    for (const key of Object.keys(totals) as (keyof RecordTotals)[]) totals[key] += more[key];
  };
  const troubles = (call.evidence.gaps ?? []).map(describeGap);
  call.remarks.gaps.length = 0;
  onTurn({ totals, troubles: [...first.refused.map(({ message }) => message), ...troubles] });

  // Naming a file overrides `sources forget`, which may come during the watch.
  const files = named.files?.map((file) => ({ ...file, isNamed: false }));
  const scope = files && { folders: named.folders, files };
  const onLaterTurn: typeof onTurn = (turn) => {
    count(turn.totals);
    onTurn(turn);
  };
  await tail(call.host, { signal, onTurn: onLaterTurn }, scope, troubles);

  // The last look records too, so it must heed what the user has set since the watch began.
  const current = new LedgerCall(call.host, call.caller);
  current.requireSettings();
  const { exclude: _alwaysCurrent, ...settings } = current.settings;
  Object.assign(call.settings, settings);
  const deadline = performance.now() + LAST_LOOK_MS;
  const shouldStop = (): boolean => performance.now() > deadline;
  const last = await call.use((ledger) =>
    call.record(ledger, { folders: followedFolders(ledger.db), ...scope, shouldStop }),
  );
  count(last.totals);
  return { ...last, totals };
}

/** Comes after everything else has been recorded. */
function refusalOf({ sources, totals }: CaughtUp, refused: Problem[], recorder?: DaemonInfo): Problem | undefined {
  const [changed, ...more] = sources.filter(({ state }) => state === 'changed');
  const cause = [
    changed && `${changed.path} has changed as source ${changed.id}: ${changed.why}. Nothing was taken from it.`,
    more.length > 0 && `${counted(more.length, 'other source has', 'other sources have')} changed too.`,
    ...refused.map(({ message }) => message),
    totals.added > 0 && `Other sources added ${counted(totals.added, 'event')}.`,
    recorder && `The recorder (pid ${recorder.pid}) follows the rest.`,
  ]
    .filter(Boolean)
    .join(' ');
  if (!changed) return refused[0] && new Problem(refused[0].code, { cause, remedy: refused[0].remedy });
  return new Problem('source-changed', {
    cause,
    remedy: `Put the file back, record it under a new --source, or run \`candor sources rebaseline ${changed.id}\` and record it again.`,
  });
}

export async function record(call: LedgerCall, input: Input<'record'>): Promise<RecordResult> {
  const { paths = [], format, source, watch, background, ...paging } = input;
  const { watching } = call.caller;
  if (watch && (background || !watching)) {
    const cause = background ? '--watch and --background exclude each other.' : 'Only the command line can watch.';
    throw new Problem('bad-usage', { cause, remedy: 'Use --background to follow in a daemon.' });
  }
  call.requireSettings();
  // It loads every rule of the scanner, which a catch-up with nothing new should not wait for.
  if (source !== undefined) (await import('../../ledger/names.ts')).checkName('source', source);
  const request = {
    paths: paths.map((path) => call.resolve(path)),
    format: format === 'auto' ? undefined : format,
    sourceId: source,
  };
  const { refused, ...named } = scopeOf(request, call.host.home.state);
  if (refused[0] && refused.length === paths.length) throw refused[0];

  const shouldStop = (): boolean => Boolean(watch && watching?.signal.aborted);
  // guard: large-import-batches
  const manner = { shouldStop, isImport: !watch };
  let caughtUp = await call.use((ledger) => call.record(ledger, { ...follow(ledger, named), ...manner }), {
    creates: true,
  });
  await claim(call, named, caughtUp, background === true);
  const onDaemon = (daemon: LedgerCall['daemon']): void => {
    call.daemon = daemon;
  };
  const recorder = background ? await startRecorder(call.host.home, onDaemon) : undefined;
  if (watch && watching) caughtUp = await keepWatching(call, watching, named, { totals: caughtUp.totals, refused });
  const { sources, totals } = caughtUp;
  const refusal = refusalOf(caughtUp, refused, recorder);
  if (refusal) throw refusal;
  if (sources.length === 0 && named.folders.length > 0)
    call.remarks.notes.push(`nothing was found in ${named.folders.map(({ path }) => path).join(', ')}`);
  return {
    ...totals,
    ...withItems(
      paginateBy(sources, paging, ({ id }) => id),
      toSource,
    ),
    recorder,
  };
}
