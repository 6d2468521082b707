// The stored Merkle tree. Its leaves are the events' ids.
import { bufferOf, type Database } from '../../platform/sqlite.ts';
import { Problem } from '../../protocol/problem.ts';
import { nodeHash, rootHash, type Subtree } from '../proof/merkle.ts';

/** Lower nodes are computed from their few leaves, which saves seven rows in eight. */
export const LOWEST_STORED_LEVEL = 4;

export function tampered(cause: string): Problem {
  return new Problem('ledger-tampered', {
    cause,
    remedy:
      'Do not rely on it. `candor restore FILE` brings back a backup, and `candor checkpoint --new-origin` begins a new ledger; both keep this one.',
  });
}

export function sizeOf(db: Database): number {
  return db.value<number>('SELECT coalesce(max(position) + 1, 0) FROM events') as number;
}

export function storedNode(db: Database, level: number, index: number): Buffer | undefined {
  const hash =
    level === 0
      ? db.value<Uint8Array>('SELECT id FROM events WHERE position = ?', index)
      : db.value<Uint8Array>('SELECT hash FROM tree WHERE level = ? AND number = ?', level, index);
  return hash instanceof Uint8Array ? bufferOf(hash) : undefined;
}

export function subtreesOf(db: Database): Subtree {
  const subtree: Subtree = (level, index) => {
    if (level > 0 && level < LOWEST_STORED_LEVEL)
      return nodeHash(subtree(level - 1, index * 2), subtree(level - 1, index * 2 + 1));
    const hash = storedNode(db, level, index);
    if (hash) return hash;
    throw tampered(`The ledger's tree has a hole at position ${index * 2 ** level}.`);
  };
  return subtree;
}

export function saveNodes(db: Database, nodes: { level: number; index: number; hash: Buffer }[]): void {
  for (const { level, index, hash } of nodes)
    if (level >= LOWEST_STORED_LEVEL) db.run('INSERT OR REPLACE INTO tree VALUES (?, ?, ?)', level, index, hash);
}

export function headOf(db: Database, size = sizeOf(db)): { size: number; root: Buffer } {
  return { size, root: rootHash(size, subtreesOf(db)) };
}
