// The `push` command, which the recorder runs too.
import { existsSync } from 'node:fs';
import type { Ledger } from '../../ledger/context.ts';
import { followedFolders } from '../../ledger/store/sources.ts';
import { Connection } from '../../ledger/team/connection.ts';
import { lastPush, lossSince, notePush, onRoute } from '../../ledger/team/last-push.ts';
import { ledgerNameOf, machinesIn } from '../../ledger/team/machines.ts';
import { migrate } from '../../ledger/team/migrate.ts';
import { type PushRequest, push as pushLedger } from '../../ledger/team/push.ts';
import { type Allowed, Sharing } from '../../ledger/team/sharing.ts';
import { describeUpgrade, needsRescan } from '../../ledger/upgrade/status.ts';
import { faultOfId } from '../../protocol/ids.ts';
import type { PushResult } from '../../protocol/ledger-results.ts';
import type { Input } from '../../protocol/operations.ts';
import { Problem, toFailure } from '../../protocol/problem.ts';
import { readConfig } from '../config.ts';
import type { LedgerCall } from '../ledger/host.ts';
import { storeNamed } from './settings.ts';

/** The command's flags add to the settings. */
function allowedBy(call: LedgerCall, { repo = [], allRepos = false }: Input<'push'>): Allowed {
  const { values, faults } = readConfig(call.host.home.configFile);
  const fault = faults.find(({ stopsPushing }) => stopsPushing);
  if (fault)
    throw new Problem('bad-config', {
      cause: `${fault.message}. Nothing was pushed.`,
      remedy: 'Correct the setting, and run the command again.',
    });
  const named = repo.map((each) => call.resolve(each));
  for (const folder of named) if (!existsSync(folder)) call.remarks.notes.push(`${folder} does not exist`);
  return { repos: [...values['store.repos'], ...named], isEverything: allRepos || values['store.allRepos'] };
}

/** What today's rules would redact or exclude must not reach the store, however long the upgrade takes. */
async function finishUpgrade(call: LedgerCall, ledger: Ledger, signal: AbortSignal | undefined): Promise<void> {
  if (!needsRescan(ledger.db)) return;
  call.requireSettings();
  await call.record(ledger, { folders: followedFolders(ledger.db), shouldStop: () => signal?.aborted === true });
  if (needsRescan(ledger.db))
    throw new Problem('ledger-unavailable', {
      cause: `Nothing was pushed: ${describeUpgrade(ledger.db)}.`,
      remedy: 'Run `candor record` where the ledger can be written, and push again.',
    });
}

/** Sends what the ledger holds now. `signal` cuts it short, which loses nothing. */
export async function pushRecorded(call: LedgerCall, input: Input<'push'>, signal?: AbortSignal): Promise<PushResult> {
  const { url, machine, schemaOnly } = input;
  const { home, file } = call.host;
  const { notes } = call.remarks;
  const allowed = allowedBy(call, input);
  const address = storeNamed(home, url);
  const fault = machine === undefined ? undefined : faultOfId(machine);
  if (fault) throw new Problem('bad-usage', { cause: `The machine's name ${fault}.`, remedy: 'Choose another.' });
  notes.push(...address.warnings);
  if (schemaOnly || !file.exists) {
    await Connection.use(address, migrate, signal);
    if (!schemaOnly) notes.push('nothing has been recorded yet; `candor record` starts that');
    return { pushed: 0, contents: 0, withheld: 0, store: address.name, machine: null, size: 0 };
  }

  // guard: upgrade-before-push
  await call.use((ledger) => finishUpgrade(call, ledger, signal));
  // A folder that may not be named is refused before anything is sent.
  await call.use((ledger) => Sharing.of(ledger, allowed));
  const route = { store: address.name, ledger: await call.use(({ db }) => ledgerNameOf(db)) };
  const before = onRoute(lastPush(home.state), route);
  const request: PushRequest = {
    allowed,
    machine,
    withLedger: (work) => call.use(work),
    onCommit(size, goal) {
      notePush(home.state, route, { size });
      call.caller.onProgress?.({ done: size, total: goal, of: 'pushed' });
    },
  };
  try {
    const result = await Connection.use(
      address,
      async (store) => {
        await migrate(store);
        const loss = lossSince(before, await machinesIn(store));
        if (loss) notes.push(loss);
        return pushLedger(store, request);
      },
      signal,
    );
    notePush(home.state, route, { size: result.size });
    if (result.withheld > 0 && !allowed.isEverything && allowed.repos.length === 0)
      notes.push('no repository is allowed, so only headers were sent; see --repo and "store.repos"');
    return result;
  } catch (error) {
    if (!signal?.aborted) notePush(home.state, route, { failure: toFailure(error) });
    throw error;
  }
}

export async function push(call: LedgerCall, input: Input<'push'>): Promise<PushResult> {
  if (call.host.file.exists && !input.schemaOnly) await call.use((ledger) => call.catchUp(ledger));
  return pushRecorded(call, input);
}
