// Keyed hashes, in hex, which tell records and secrets apart without holding them. Stored ledgers depend on every
// byte here.
import { hash } from 'node:crypto';
import type { Database } from '../platform/sqlite.ts';
import type { Draft } from './formats/format.ts';

const IDENTITY_BYTES = 10;
export const VERSION_BYTES = 6;
export const FINGERPRINT_BYTES = IDENTITY_BYTES + VERSION_BYTES;
const SECRET_BYTES = 6;

export const identityIn = (fingerprint: string): string => fingerprint.slice(0, IDENTITY_BYTES * 2);

export class Fingerprints {
  private readonly key: string;

  constructor(db: Database) {
    const key = db.value<string>("SELECT lower(hex(value)) FROM meta WHERE name = 'fingerprint key'");
    if (!key) throw new Error('the key of its fingerprints is missing');
    this.key = key;
  }

  /** What every version of a record has in common. `scope` keeps one format's ids from another's. */
  identity(scope: string, id: string): string {
    return this.hash(IDENTITY_BYTES, ['id', scope, id]);
  }

  /** A record's identity, then its version. With no id, the version is all the identity that it has. */
  record(scope: string, { id, session, kind, version }: Pick<Draft, 'id' | 'session' | 'kind' | 'version'>): string {
    if (id === undefined) return this.hash(FINGERPRINT_BYTES, ['record', scope, session, kind], version);
    return this.identity(scope, id) + this.hash(VERSION_BYTES, ['version', scope, id], version);
  }

  line(text: string): string {
    return this.hash(FINGERPRINT_BYTES, ['line'], text);
  }

  secret(secret: string): string {
    return this.hash(SECRET_BYTES, ['secret', secret]);
  }

  /** Stands in for a name that may not go into a header. */
  alias(name: string): string {
    return `alias-${this.hash(IDENTITY_BYTES, ['alias', name])}`;
  }

  /**
   * At most half of a SHA-256 over the key and the parts, which unlike the whole cannot be extended, and costs a
   * fraction of Node's HMAC. JSON keeps the parts apart, and gives each lone surrogate bytes of its own. `text` may
   * be long, and goes through JSON only if it has one.
   */
  private hash(bytes: number, parts: string[], text = ''): string {
    const message = text.isWellFormed() ? JSON.stringify(parts) + text : JSON.stringify([...parts, text]);
    return hash('sha256', this.key + message).slice(0, bytes * 2);
  }
}
