// The `record` command.
import { askDaemon } from '../../daemon/client.ts';
import type { CaughtUp } from '../../ledger/record/catch-up.ts';
import { follow, scopeOf } from '../../ledger/record/follow.ts';
import { toSource } from '../../ledger/store/sources.ts';
import type { RecordResult, RecordTotals } from '../../protocol/ledger-results.ts';
import type { Input } from '../../protocol/operations.ts';
import { paginateBy } from '../../protocol/paging.ts';
import { Problem } from '../../protocol/problem.ts';
import { counted } from '../../protocol/render/words.ts';
import type { DaemonInfo } from '../../protocol/results.ts';
import { describeGap, type Turn } from '../caller.ts';
import { daemonOf } from '../daemons.ts';
import type { LedgerCall } from './host.ts';
import { tail } from './tail.ts';

async function startRecorder(call: LedgerCall): Promise<DaemonInfo> {
  const { home, file } = call.host;
  const { address, args } = daemonOf(home, file.path);
  const { daemon, answer, refusal } = await askDaemon(address, args, {}, () => undefined);
  call.daemon = daemon;
  if (answer && 'build' in daemon) return { db: file.path, state: 'running', pid: daemon.pid, build: daemon.build };
  const why = 'why' in daemon ? daemon.why?.replace('; answered in process', '') : undefined;
  throw (
    refusal ??
    new Problem('daemon-unavailable', {
      cause: `The sources are recorded up to now, but no recorder could be started: ${why}.`,
      remedy: `See ${address.log}, or use \`candor record --watch\`.`,
    })
  );
}

/** Comes after everything else has been recorded. */
function refusalOf({ sources, totals }: CaughtUp, refused: Problem[]): Problem | undefined {
  const others = totals.added > 0 ? ` Other sources added ${counted(totals.added, 'event')}.` : '';
  const [changed, ...more] = sources.filter(({ state }) => state === 'changed');
  if (!changed)
    return (
      refused[0] &&
      new Problem(refused[0].code, {
        cause: refused.map(({ message }) => message).join(' ') + others,
        remedy: refused[0].remedy,
      })
    );
  const { id, path, why } = changed;
  return new Problem('source-changed', {
    cause: `${path} has changed as source ${id}: ${why}. Nothing was taken from it.${more.length > 0 ? ` So have ${more.length} more.` : ''}${others}`,
    remedy: `Put the file back, record it under a new --source, or run \`candor sources rebaseline ${id}\` and record it again.`,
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
  const request = {
    paths: paths.map((path) => call.resolve(path)),
    format: format === 'auto' ? undefined : format,
    sourceId: source,
  };
  const { refused, ...named } = scopeOf(request, call.host.home.state);
  if (refused[0] && refused.length === paths.length) throw refused[0];

  const shouldStop = (): boolean => Boolean(watch && watching?.signal.aborted);
  const caughtUp = await call.use((ledger) => call.record(ledger, { ...follow(ledger, named), shouldStop }), {
    creates: true,
  });
  const { totals } = caughtUp;
  let { sources } = caughtUp;
  const recorder = background ? await startRecorder(call) : undefined;
  if (watch && watching) {
    const files = named.files?.map(({ path }) => ({ path, isNamed: false }));
    const onTurn = (turn: Turn): void => {
      for (const key of Object.keys(totals) as (keyof RecordTotals)[]) totals[key] += turn.totals[key];
      watching.onTurn(turn);
    };
    watching.onTurn({
      totals,
      troubles: [...refused.map(({ message }) => message), ...call.remarks.gaps.splice(0).map(describeGap)],
    });
    await tail(call.host, { signal: watching.signal, onTurn }, files && { folders: named.folders, files });
    ({ sources } = await call.use((ledger) =>
      call.record(ledger, { ...follow(ledger, { ...named, files }), shouldStop }),
    ));
  }
  const refusal = refusalOf({ ...caughtUp, sources }, refused);
  if (refusal) throw refusal;
  if (sources.length === 0 && named.folders.length > 0)
    call.remarks.notes.push(`nothing was found in ${named.folders.map(({ path }) => path).join(', ')}`);
  return { ...totals, ...paginateBy(sources.map(toSource), paging, ({ id }) => id), recorder };
}
