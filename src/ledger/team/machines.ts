// The machines that a store knows, and which of them a ledger is.
import { hostname } from 'node:os';
import type { Database } from '../../platform/sqlite.ts';
import { clip } from '../../platform/text.ts';
import { Problem } from '../../protocol/problem.ts';
import { parseCheckpoint } from '../proof/checkpoint.ts';
import { parseVerifierKey } from '../proof/note.ts';
import { presentKey, verifiersOf } from '../signing.ts';
import { headOf, sizeOf } from '../store/tree.ts';
import type { Connection } from './connection.ts';

export interface Machine {
  key: number;
  name: string;
  /** The name of its ledger's first origin, which a new key does not change. */
  ledger: string;
  owner: string;
  isOwn: boolean;
  /** Whether the caller may read its content. */
  isReadable: boolean;
  /** Oldest first. The last is pinned. */
  verifiers: string[];
  /** Its last checkpoint. */
  size: number;
  note: string;
  pushedAt: Date;
  /** Quarantined lines, which are never pushed, that hold a secret or were not scanned. */
  uncleanLines: number;
}

/** Oldest first. */
export function machinesIn(store: Connection): Promise<Machine[]> {
  return store.all<Machine>(
    `SELECT key, name, ledger, owner, owner = session_user AS "isOwn", key IN (TABLE candor.readable) AS "isReadable",
       ARRAY(SELECT verifier FROM candor.keys WHERE machine = key ORDER BY number) AS verifiers,
       coalesce(size, 0) AS size, coalesce(note, '') AS note, received_at AS "pushedAt",
       unclean_lines AS "uncleanLines"
     FROM candor.machines LEFT JOIN LATERAL (
       SELECT * FROM candor.checkpoints WHERE machine = key ORDER BY size DESC LIMIT 1
     ) last ON true ORDER BY key`,
  );
}

export const ledgerNameOf = (db: Database): string => parseVerifierKey(verifiersOf(db)[0] ?? '').name;

const NEW_MACHINE = 'push this ledger as a new machine, with `candor push --machine NAME`. What the store holds stays.';

/** Why a ledger does not extend the history that the store holds for a machine, if it does not. */
export function divergence(db: Database, { name, size, note }: Machine): Problem | undefined {
  const own = sizeOf(db);
  const { root } = parseCheckpoint(note);
  // guard: push-consistency
  if (own >= size && headOf(db, size).root.equals(root)) return undefined;
  const describe = (count: number, hash: Buffer): string => `size ${count} and root ${hash.toString('base64')}`;
  return new Problem('store-diverged', {
    cause: `This ledger, of ${describe(own, headOf(db).root)}, does not extend the last checkpoint of ${name}, of ${describe(size, root)}.`,
    remedy: `If a backup was restored, that is expected: run \`candor checkpoint --new-origin\`, and ${NEW_MACHINE} If not, its history has been rewritten.`,
  });
}

function obstacle(db: Database, machine: Machine): Problem | undefined {
  const { key, name, owner, isOwn, verifiers } = machine;
  const [pinned, present] = [verifiers.at(-1), presentKey(db)];
  if (!isOwn)
    return new Problem('store-denied', {
      cause: `The machine ${name} belongs to the role ${owner}.`,
      remedy: `Connect as that role, or ${NEW_MACHINE}`,
    });
  const diverged = divergence(db, machine);
  // guard: push-key-pinning
  if (pinned === present || (diverged && machine.ledger === ledgerNameOf(db))) return diverged;
  const repin = `have the store's administrator run INSERT INTO candor.keys (machine, verifier) VALUES (${key}, '${present}'); or `;
  return new Problem('key-not-pinned', {
    cause: `The key of ${name} is pinned as ${pinned}, and this ledger signs with ${present}.`,
    remedy: `To go on, ${diverged ? '' : repin}${NEW_MACHINE}`,
  });
}

/** The machine that this ledger continues, or else only a name for a new one. Throws if it may be neither. */
export function machineOf(db: Database, machines: Machine[], named: string | undefined): Machine | { name: string } {
  const ledger = ledgerNameOf(db);
  const relatives = machines.filter((each) => each.ledger === ledger);
  const continued = relatives.findLast((each) => !obstacle(db, each));
  const machine = named === undefined ? (continued ?? relatives.at(-1)) : machines.find(({ name }) => name === named);
  if (machine) {
    const refusal = obstacle(db, machine);
    if (refusal) throw refusal;
    return machine;
  }
  if (continued)
    throw new Problem('bad-usage', {
      cause: `This ledger is in the store as ${continued.name} already, and would be there twice.`,
      remedy: 'Leave out --machine.',
    });
  return { name: named ?? `${clip(hostname().split('.', 1)[0] ?? '', 40)}-${ledger.slice(-8)}` };
}
