// Binds the questions about history to a team's store. None of them needs a ledger on this machine.
import { areaAt, filterOf } from '../../ledger/query/filter.ts';
import { Connection } from '../../ledger/team/connection.ts';
import { type LastPush, lastPush, lossSince } from '../../ledger/team/last-push.ts';
import { divergence, ledgerNameOf, machinesIn } from '../../ledger/team/machines.ts';
import { requireCurrent } from '../../ledger/team/migrate.ts';
import { type Asking, chosen } from '../../ledger/team/query/asking.ts';
import type { TeamFilter } from '../../ledger/team/query/filter.ts';
import { search } from '../../ledger/team/query/search.ts';
import { secrets } from '../../ledger/team/query/secrets.ts';
import { session } from '../../ledger/team/query/session.ts';
import { sessions } from '../../ledger/team/query/sessions.ts';
import { verify as verifyStore } from '../../ledger/team/query/verify.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem, toFailure } from '../../protocol/problem.ts';
import { LedgerCall } from '../ledger/host.ts';
import { readNote } from '../ledger/proof.ts';
import { readable } from '../ledger/user-files.ts';
import { storeNamed } from './settings.ts';

type Name = 'sessions' | 'session' | 'search' | 'secrets' | 'verify';
type Handlers = { [Each in Name]: (call: LedgerCall, input: Input<Each>) => Promise<Result<Each>> };

function refuse(options: Record<string, unknown>): void {
  const [name] = Object.entries(options).find(([, value]) => value !== undefined && value !== false) ?? [];
  if (name)
    throw new Problem('bad-usage', { cause: `--${name} does not go with --store.`, remedy: 'Leave out one of them.' });
}

/** Answers from one state of the store. */
function ask<T>(
  call: LedgerCall,
  { store: url, machine, hasCopies }: { store?: string; machine?: string; hasCopies?: boolean },
  answer: (asking: Asking) => Promise<T>,
): Promise<T> {
  // An agent could aim this at any host, and would see every repository there.
  // guard: store-not-over-mcp
  if (call.caller.origin === 'mcp')
    throw new Problem('bad-usage', { cause: "A team's store is not offered here.", remedy: 'Leave out store.' });
  const address = storeNamed(call.host.home, url);
  const { remarks } = call;
  call.markStore(address.name);
  remarks.notes.push(...address.warnings);
  return Connection.use(address, (store) =>
    store.transaction('snapshot', async () => {
      await requireCurrent(store);
      const machines = chosen(await machinesIn(store), machine, hasCopies);
      const all = [...machines.values()];
      const [oldest] = all.map(({ pushedAt }) => pushedAt).sort((a, b) => +a - +b);
      const events = all.reduce((sum, { size }) => sum + size, 0);
      call.markStore(store.name, { machines: all.length, events, oldestPush: oldest?.toISOString() ?? null });
      const { last } = await store.one<{ last: number }>(
        'SELECT coalesce(max(number), 0) AS last FROM candor.deliveries',
      );
      return answer({ store, machines, lastDelivery: last, remarks });
    }),
  );
}

async function teamFilter(call: LedgerCall, input: Input<'sessions'>): Promise<TeamFilter> {
  const { repo } = input;
  const area = repo === undefined ? undefined : await areaAt({ repositories: call.repositories() }, call.resolve(repo));
  if (area && !area.located.id) call.remarks.notes.push(`${area.given} is no repository, so only its path can match`);
  return { ...filterOf(call, undefined, false, input), repo: area?.located };
}

/** The store is this machine's witness too. That it stands is the answer, so what is amiss here is a gap. */
async function compareLedger(call: LedgerCall, { store, machines }: Asking, last: LastPush | undefined): Promise<void> {
  const { file } = call.host;
  const loss = last?.store === store.name && lossSince(last, [...machines.values()]);
  if (loss) call.remarks.gaps.push({ path: store.name, why: loss });
  if (!file.exists) return;
  const why = await new LedgerCall(call.host, call.caller)
    .use(({ db }) => {
      const own = [...machines.values()].filter(({ ledger }) => ledger === ledgerNameOf(db));
      const faults = db.snapshot(() => own.map((machine) => divergence(db, machine)));
      return faults.includes(undefined) ? undefined : faults.at(-1)?.message;
    })
    .catch((error) => `it was not compared with the store: ${toFailure(error).cause}`);
  if (why) call.remarks.gaps.push({ path: file.path, why });
}

export const storeHandlers: Handlers = {
  async sessions(call, input) {
    const filter = await teamFilter(call, input);
    return ask(call, input, (asking) => sessions(asking, filter, input));
  },
  session: (call, input) => ask(call, input, (asking) => session(asking, input.id, input.kind, input)),
  async search(call, input) {
    const filter = await teamFilter(call, input);
    return ask(call, input, (asking) => search(asking, input.text, input.kind, filter, input));
  },
  async secrets(call, input) {
    refuse({ rescan: input.rescan, allow: input.allow });
    const result = await ask(call, input, (asking) => secrets(asking, call.settings.allow, input));
    const { total, unscanned, withheld = 0 } = result;
    return { ...result, passed: input.check ? total + unscanned + withheld === 0 : undefined };
  },
  verify(call, input) {
    refuse({ bundle: input.bundle, key: input.key });
    const note = input.checkpoint === undefined ? undefined : readNote(readable(call, input.checkpoint));
    const last = input.machine === undefined ? lastPush(call.host.home.state) : undefined;
    // An erasure on one machine accounts for what has gone from its copies.
    return ask(call, { ...input, hasCopies: true }, async (asking) => {
      const result = await verifyStore(asking, note, (done, total) =>
        call.caller.onProgress?.({ done, total, of: 'events' }),
      );
      await compareLedger(call, asking, last);
      return result;
    });
  },
};
