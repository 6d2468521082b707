// Asks the daemon at an address, after finding out who it is. Builds and databases are compared on every call.
import { build } from '../platform/build.ts';
import { errorMessage } from '../platform/errors.ts';
import { Problem } from '../protocol/problem.ts';
import type { DaemonState, Progress } from '../protocol/receipt.ts';
import type { Address } from './address.ts';
import { type Connection, Unreachable } from './connection.ts';
import type { KeptConnections } from './kept.ts';
import { reach } from './launch.ts';
import { type Identity, isProgress, PROTOCOL, type Request } from './wire.ts';

/** With no `answer`, the caller must find one in its own process, and `daemon` says why. */
export interface Asked {
  daemon: DaemonState;
  answer?: unknown;
  refusal?: Problem;
}

/** Daemons that may leave or die under one call before it stops trying them. */
const ATTEMPTS = 4;

export function compareBuilds({ build: theirs, pid }: Partial<Identity>): DaemonState {
  if (typeof theirs !== 'string' || !theirs) return { state: 'unknown', why: 'it did not name its build', pid };
  if (typeof pid !== 'number') return { state: 'unknown', why: `it runs build ${theirs} and did not give its pid` };
  // guard: build-comparison
  return { state: theirs === build.id ? 'matched' : 'skewed', build: theirs, pid };
}

function checkDatabase({ db, socket }: Address, identity: Partial<Identity>): Problem | undefined {
  // guard: database-check
  if (identity.db === db) return undefined;
  const serves = typeof identity.db === 'string' ? `serves ${identity.db}` : 'did not say which database it serves';
  return new Problem('wrong-database', {
    cause: `Asked for ${db}, but the daemon at ${socket} (pid ${identity.pid ?? 'unknown'}) ${serves}.`,
    remedy: 'Delete that socket so that the right daemon can start, or use --no-daemon.',
  });
}

async function isOlder(daemon: DaemonState): Promise<boolean> {
  if (daemon.state !== 'skewed') return false;
  const [{ default: valid }, { default: lt }] = await Promise.all([
    import('semver/functions/valid.js'),
    import('semver/functions/lt.js'),
  ]);
  return valid(daemon.build) !== null && lt(daemon.build, build.id);
}

/** The answer, or `undefined` if the daemon is leaving. */
async function exchange(
  connection: Connection,
  request: Request,
  onProgress: (progress: Progress) => void,
): Promise<unknown> {
  connection.send(request);
  for (;;) {
    const message = await connection.next();
    if ('answer' in message) return message.answer;
    if ('leaving' in message) return undefined;
    if ('working' in message && isProgress(message.working)) onProgress(message.working);
  }
}

export async function askDaemon(
  address: Address,
  args: string[],
  request: unknown,
  onProgress: (progress: Progress) => void,
  kept?: KeptConnections,
): Promise<Asked> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    let connection: Connection | undefined;
    let identity: Partial<Identity> | undefined;
    try {
      const reached = kept?.take(address.socket) ?? (await reach(address, args));
      ({ connection, identity } = reached);
      const daemon = compareBuilds(identity);
      const refusal = checkDatabase(address, identity);
      if (refusal)
        return {
          daemon: { state: 'unknown', why: 'it is not the daemon of this database', pid: identity.pid },
          refusal,
        };
      // The last attempt takes what is there: an older client may keep starting its own daemon.
      if (attempt < ATTEMPTS && (await isOlder(daemon))) {
        connection.send({ stop: true });
        await connection.next();
        continue;
      }
      if (identity.protocol !== PROTOCOL) {
        const why = `pid ${identity.pid} runs build ${identity.build}, whose protocol ${build.id} does not speak`;
        return { daemon: { state: 'none', why } };
      }
      const answer = await exchange(connection, { ask: request, keep: kept && true }, onProgress);
      if (answer === undefined) continue;
      kept?.keep(address.socket, reached);
      if (kept) connection = undefined;
      return { daemon, answer };
    } catch (error) {
      const how = error instanceof Unreachable ? error.how : 'failed';
      const why = `${errorMessage(error)}; answered in process`;
      if (how === 'silent') return { daemon: { state: 'unknown', why, pid: identity?.pid } };
      if (how === 'failed') return { daemon: { state: 'none', why } };
    } finally {
      connection?.close();
    }
  }
  return { daemon: { state: 'none', why: `${ATTEMPTS} daemons in a row left without answering; answered in process` } };
}
