// Sends a ledger to a store. Each batch commits with a checkpoint, so a push can stop anywhere and the store verifies.
import type { PushResult } from '../../protocol/ledger-results.ts';
import type { Ledger } from '../context.ts';
import type { Run } from '../header.ts';
import { countUncleanLines } from '../query/secrets.ts';
import { presentKey } from '../signing.ts';
import { sizeOf } from '../store/tree.ts';
import { type Batch, earlierContents, encode, nextEvents } from './batch.ts';
import { type Connection, Overtaken } from './connection.ts';
import { ledgerNameOf, type Machine, machineOf, machinesIn } from './machines.ts';
import { type Allowed, type ExcludedBySession, Sharing } from './sharing.ts';

export interface PushRequest {
  allowed: Allowed;
  machine: string | undefined;
  /** Lends the ledger. It is never held while the network is waited for. */
  withLedger<T>(work: (ledger: Ledger) => T | Promise<T>): Promise<T>;
  /** After each commit, with the number of events that the store now has and that it is to have. */
  onCommit(size: number, goal: number): void;
}

/** All of a batch is committed on return, or none. */
const APPEND = 'SELECT candor.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14)';

type Encoded = Batch & { values: unknown[] };
type Totals = Pick<PushResult, 'pushed' | 'contents' | 'withheld'>;

/** The positions of a machine whose content has never been sent. */
async function unsentOf(store: Connection, { key, size }: Machine): Promise<Run[]> {
  const rows = await store.all<{ low: number; high: number }>(
    `SELECT lower(run) AS low, upper(run) - 1 AS high FROM unnest(int8multirange(int8range(0, $2))
       - (SELECT coalesce(range_agg(positions), '{}') FROM candor.deliveries WHERE machine = $1)
       - (SELECT coalesce(range_agg(int8range(position, position + 1)), '{}') FROM candor.erasures WHERE machine = $1)
     ) run`,
    key,
    size,
  );
  return rows.map(({ low, high }) => [low, high]);
}

async function attempt(store: Connection, request: PushRequest, totals: Totals): Promise<PushResult> {
  const { allowed, withLedger, onCommit } = request;
  // The store is read first, so that a push from another process cannot make this ledger look behind it.
  const machines = await machinesIn(store);
  const { machine, identity, goal } = await withLedger(({ db }) =>
    db.snapshot(() => {
      const machine = machineOf(db, machines, request.machine);
      const identity = [machine.name, ledgerNameOf(db), presentKey(db)];
      return { machine, identity, goal: sizeOf(db) };
    }),
  );
  const known = 'key' in machine ? machine : undefined;
  const unsent = known ? await unsentOf(store, known) : [];
  const excluded: ExcludedBySession = new Map();
  const read = async (make: (ledger: Ledger, sharing: Sharing) => Promise<Batch>): Promise<Encoded> => {
    const batch = await withLedger(async (ledger) => make(ledger, await Sharing.of(ledger, allowed, excluded)));
    return { ...batch, values: encode(batch) };
  };
  const readFrom = (size: number): Promise<Encoded> =>
    read((ledger, sharing) => nextEvents(ledger, sharing, size, goal));
  const send = ({ values }: Encoded): Promise<unknown> => store.all(APPEND, ...identity, ...values);

  // A first push pins the key, also of a ledger that is empty.
  let following = known && known.size >= goal ? undefined : await readFrom(known?.size ?? 0);
  while (following) {
    const batch: Encoded = following;
    const size = batch.from + batch.headers.length;
    // The next batch is read while the server stores this one.
    [, following] = await Promise.all([send(batch), size < goal ? store.sent().then(() => readFrom(size)) : undefined]);
    const held = batch.headers.filter(({ row }) => row.state === 'scanned' || row.state === 'unscanned');
    totals.pushed += batch.headers.length;
    totals.contents += batch.contents.length;
    totals.withheld += held.length - batch.contents.length;
    onCommit(size, goal);
  }
  // Last, so that the store has heard of every erasure up to the goal before it gets any earlier content.
  for (let start = unsent[0]?.[0]; start !== undefined; ) {
    const from = start;
    const batch = await read((ledger, sharing) => earlierContents(ledger, sharing, goal, unsent, from));
    if (batch.contents.length > 0) await send(batch);
    totals.contents += batch.contents.length;
    start = batch.next;
  }
  await store.all('SELECT candor.report($1, $2)', machine.name, await withLedger(countUncleanLines));
  return { ...totals, store: store.name, machine: machine.name, size: goal };
}

export async function push(store: Connection, request: PushRequest): Promise<PushResult> {
  const totals: Totals = { pushed: 0, contents: 0, withheld: 0 };
  for (;;) {
    try {
      return await attempt(store, request, totals);
    } catch (error) {
      // Another push of this machine has committed a batch, so this cannot go on for ever.
      if (!(error instanceof Overtaken)) throw error;
    }
  }
}
