// Keyed hashes, which tell records and secrets apart without holding them. Stored ledgers depend on every byte here.
import { createHmac, createSecretKey, type KeyObject } from 'node:crypto';
import type { Database } from '../platform/sqlite.ts';

export const IDENTITY_BYTES = 10;
export const VERSION_BYTES = 6;
const SECRET_BYTES = 6;

export class Fingerprints {
  private readonly key: KeyObject;

  constructor(db: Database) {
    const key = db.value<Uint8Array>("SELECT value FROM meta WHERE name = 'fingerprint key'");
    if (!key) throw new Error('the key of its fingerprints is missing');
    this.key = createSecretKey(key);
  }

  /** What every version of a record has in common. `scope` keeps one format's ids from another's. */
  identity(scope: string, id: string): Buffer {
    return this.hash(IDENTITY_BYTES, 'id', scope, id);
  }

  /** A record's identity, then its version. With no id, the version is all the identity that it has. */
  record(
    scope: string,
    { id, session, kind, version }: Record<'session' | 'kind' | 'version', string> & { id?: string },
  ): Buffer {
    if (id === undefined) return this.hash(IDENTITY_BYTES + VERSION_BYTES, 'record', scope, session, kind, version);
    return Buffer.concat([this.identity(scope, id), this.hash(VERSION_BYTES, 'version', scope, id, version)]);
  }

  secret(secret: string): string {
    return this.hash(SECRET_BYTES, 'secret', secret).toString('hex');
  }

  /** Stands in for a name that may not go into a header. */
  alias(name: string): string {
    return `alias-${this.hash(IDENTITY_BYTES, 'alias', name).toString('hex')}`;
  }

  /** Through JSON, which keeps the parts apart and gives each lone surrogate bytes of its own. */
  private hash(length: number, ...parts: string[]): Buffer {
    return createHmac('sha256', this.key).update(JSON.stringify(parts)).digest().subarray(0, length);
  }
}
