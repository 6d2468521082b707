// Where the daemon of a database is, and the `daemon` commands.
import { basename, join } from 'node:path';
import { runFile, runFolder } from '../cache/layout.ts';
import { type Address, addressOf, socketsIn } from '../daemon/address.ts';
import { askDaemon } from '../daemon/client.ts';
import { describe, visit } from '../daemon/control.ts';
import { reach } from '../daemon/launch.ts';
import { errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import type { Scoped } from '../protocol/operations.ts';
import { Problem } from '../protocol/problem.ts';
import type { DaemonState } from '../protocol/receipt.ts';
import type { DaemonInfo, List } from '../protocol/results.ts';

export function daemonOf(home: Home, db: string): { address: Address; args: string[] } {
  return { address: addressOf(db, runFile(home, db)), args: [db, JSON.stringify(home)] };
}

async function start(home: Home, db: string): Promise<DaemonInfo> {
  const { address, args } = daemonOf(home, db);
  try {
    const { connection, identity } = await reach(address, args);
    connection.close();
    return describe(identity);
  } catch (error) {
    throw new Problem('daemon-unavailable', {
      cause: `${errorMessage(error)}.`,
      remedy: `See ${address.log}. Questions are still answered, in process.`,
    });
  }
}

/** Loaded on demand, as it brings SQLite with it. */
async function ledgerOf(home: Home): Promise<string> {
  return (await import('../ledger/store/file.ts')).ledgerFile(home.state);
}

/** Starts the recorder unless it is running. `onDaemon` is told what is at its address, also on failure. */
export async function startRecorder(home: Home, onDaemon?: (daemon: DaemonState) => void): Promise<DaemonInfo> {
  const db = await ledgerOf(home);
  const { address, args } = daemonOf(home, db);
  const { daemon, answer, refusal } = await askDaemon(address, args, {}, () => undefined);
  onDaemon?.(daemon);
  if (answer && 'build' in daemon) return { db, state: 'running', pid: daemon.pid, build: daemon.build };
  const why = 'why' in daemon ? daemon.why?.replace('; answered in process', '') : undefined;
  throw (
    refusal ??
    new Problem('daemon-unavailable', {
      cause: `The sources are followed, but no recorder could be started: ${why}.`,
      remedy: `See ${address.log}, or use \`candor record --watch\`.`,
    })
  );
}

/** The recorder belongs to no root, so the status of one root's daemon would not show it. */
export async function notesOnRecorder(home: Home): Promise<string[] | undefined> {
  const [recorder] = (await manageDaemons('daemon status', home, await ledgerOf(home))).items;
  if (recorder?.state !== 'running') return undefined;
  return [`the recorder is running (pid ${recorder.pid}); \`candor daemon status --all\` lists it`];
}

/** With no `db`, every daemon of the home but the one at `exceptSocket`. */
export async function manageDaemons(
  name: Scoped<'daemon'>,
  home: Home,
  db: string | undefined,
  exceptSocket?: string,
): Promise<List<DaemonInfo>> {
  const own = db && daemonOf(home, db).address.socket;
  const sockets = socketsIn(runFolder(home)).filter((socket) => (own ? socket === own : socket !== exceptSocket));
  const stops = name !== 'daemon status';
  // A daemon of another database at this address has other clients.
  const visits = sockets.map((socket) => visit(socket, (info) => stops && (!db || info.db === db)));
  const visited = await Promise.all(visits);
  let items = visited.filter((info) => info !== undefined);

  const stuck = stops ? items.find(({ state }) => state !== 'stopped') : undefined;
  const log = stuck && join(runFolder(home), `${basename(sockets[visited.indexOf(stuck)] ?? '', '.sock')}.log`);
  if (stuck) {
    throw new Problem(stuck.state === 'running' ? 'wrong-database' : 'daemon-unavailable', {
      cause: `A daemon was not stopped: ${stuck.why ?? `pid ${stuck.pid} serves ${stuck.db}, not ${db}`}.`,
      remedy: `Candor sends no signals. End the process yourself: the first line of ${log} has its pid.`,
    });
  }
  if (name === 'daemon restart') {
    items = await Promise.all((db ? [db] : items.flatMap((info) => info.db ?? [])).map((each) => start(home, each)));
  }
  return { items, total: items.length };
}
