// The only module that talks to PostgreSQL. Every failure leaves it as an error with a cause and a remedy.
import pg from 'pg';
import pgpass from 'pgpass';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import { clip } from '../../platform/text.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Address } from './address.ts';

const CONNECT_MS = 10_000;
/** A server that says nothing for this long is taken to have gone. */
const SILENCE_MS = 300_000;
const CAUSE_CHARACTERS = 300;

const { INT8, NUMERIC } = pg.types.builtins;
/** Positions, times and counts are all below 2^53. */
const TYPES = new pg.TypeOverrides();
for (const type of [INT8, NUMERIC]) TYPES.setTypeParser(type, Number);

/** The SQLSTATE by which the store says that another push of the same machine got there first. */
const OVERTAKEN = 'CDR01';
/** And those by which it refuses a key, a checkpoint, and anything else that a push must not hold. */
const REFUSALS = { key: 'CDR02', checkpoint: 'CDR03', malformed: 'CDR04' } as const;

/**
 * A missing, doubled or changed table, column, function or type, or corrupt data or indexes. Not `XX000`, which
 * poolers and hosted servers give for any failure of their own, nor a pooler's lost prepared statement (`42P05`).
 */
const DAMAGE = /^(42(?!P05)|XX00[12])/;

export class Overtaken extends Error {}

function storeDamaged(name: string, why: string): Problem {
  return new Problem('store-damaged', {
    cause: `${name} is not a sound team store: ${why}.`,
    remedy: "Ask the store's administrator to restore it, or name another database.",
  });
}

/** Before a session has begun, the server has read none of the store's tables, so nothing shows them to be damaged. */
type Stage = 'connecting' | 'querying';

function explain(error: unknown, { name, config }: Address, stage: Stage): Error {
  const code = errorCode(error) ?? '';
  // A failure to reach each of several addresses has no message of its own.
  const said = errorMessage(error instanceof AggregateError ? error.errors[0] : error) || code;
  const passwords = [config.password, process.env.PGPASSWORD].filter((each) => typeof each === 'string' && each !== '');
  const why = clip(
    passwords.reduce<string>((text, password) => text.replaceAll(password as string, '…'), said),
    CAUSE_CHARACTERS,
  );
  const cause = `${name}: ${why}.`;
  if (code === OVERTAKEN) return new Overtaken(why);
  if (code === REFUSALS.key) return new Problem('key-not-pinned', { cause, remedy: 'Push again to see the keys.' });
  if (code === REFUSALS.checkpoint || code === REFUSALS.malformed)
    return new Problem('store-diverged', { cause, remedy: 'Run `candor verify`. The store is unchanged.' });
  if (code.startsWith('28') || /password must be a (non-empty )?string/.test(said))
    return new Problem('store-denied', {
      cause: code ? cause : `${name} asks for a password, and none was given.`,
      remedy: 'Check the user, and the password in CANDOR_STORE, PGPASSWORD or ~/.pgpass.',
    });
  if (code === '42501')
    return new Problem('store-denied', {
      cause,
      remedy: "Ask the store's administrator for access, or to run `candor push --schema-only`.",
    });
  // guard: damage-needs-a-query
  if (stage === 'querying' && DAMAGE.test(code)) return storeDamaged(name, why);
  return new Problem('store-unavailable', {
    cause,
    remedy: 'Check the URL, the network and the server, and try again. A push goes on from where it stopped.',
  });
}

/** `pg` would read `~/.pgpass` too, but warns that it will stop. */
const passwordInFile = (connection?: unknown): Promise<string | undefined> =>
  new Promise((resolve) => pgpass(connection, resolve));

export class Connection {
  /** Why the connection broke between two statements. */
  private lost: unknown;

  private constructor(
    private readonly client: pg.Client,
    private readonly address: Address,
  ) {
    client.on('error', (error) => {
      this.lost ??= error;
    });
  }

  /** `signal` cuts the connection, and so fails whatever is waiting for it. */
  static async use<T>(address: Address, work: (store: Connection) => Promise<T>, signal?: AbortSignal): Promise<T> {
    const client = new pg.Client({
      ...address.config,
      password: address.config.password || process.env.PGPASSWORD || (passwordInFile as () => Promise<string>),
      types: TYPES,
      fallback_application_name: 'candor',
      connectionTimeoutMillis: CONNECT_MS,
      query_timeout: SILENCE_MS,
      keepAlive: true,
    });
    const store = new Connection(client, address);
    const cut = (): void => void client.connection.stream.destroy();
    signal?.addEventListener('abort', cut);
    try {
      await client.connect().catch((error) => {
        throw explain(error, address, 'connecting');
      });
      const result = await work(store);
      // Not awaited: all is committed, and a server that has gone would never say goodbye.
      void client.end();
      return result;
    } finally {
      signal?.removeEventListener('abort', cut);
      cut();
    }
  }

  get name(): string {
    return this.address.name;
  }

  async all<Row>(sql: string, ...values: unknown[]): Promise<Row[]> {
    try {
      return (await this.client.query(sql, values)).rows;
    } catch (error) {
      throw explain(this.lost ?? error, this.address, 'querying');
    }
  }

  /** For a statement that always gives a row. */
  async one<Row>(sql: string, ...values: unknown[]): Promise<Row> {
    return (await this.all<Row>(sql, ...values))[0] as Row;
  }

  /** Resolves once the statements so far have left this process, or the connection has broken. */
  sent(): Promise<void> {
    return new Promise((resolve) => this.client.connection.stream.write('', () => resolve()));
  }

  /** If `work` throws, the transaction ends with the connection. */
  async transaction<T>(mode: 'write' | 'snapshot', work: () => Promise<T>): Promise<T> {
    await this.all(`BEGIN ISOLATION LEVEL ${mode === 'write' ? 'READ COMMITTED' : 'REPEATABLE READ READ ONLY'}`);
    const result = await work();
    await this.all('COMMIT');
    return result;
  }
}

/** A one-dimensional array in PostgreSQL's binary form. As text, each byte would be sent as two and then parsed. */
export function binaryArray(type: 'BYTEA' | 'TEXT', items: Uint8Array[]): Buffer {
  const array = Buffer.allocUnsafe(items.reduce((sum, { length }) => sum + 4 + length, 20));
  let at = 0;
  // Dimensions, whether any item is null, the items' type, their number, and the first index.
  for (const field of [1, 0, pg.types.builtins[type], items.length, 1]) at = array.writeInt32BE(field, at);
  for (const item of items) {
    array.set(item, array.writeInt32BE(item.length, at));
    at += 4 + item.length;
  }
  return array;
}
