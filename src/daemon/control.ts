// Looks at and stops daemons. A daemon is only ever asked to stop: a pid on record may be a bystander's by now.
import { errorMessage } from '../platform/errors.ts';
import type { DaemonInfo } from '../protocol/results.ts';
import { Unreachable } from './connection.ts';
import { connectIfRunning, type Reached } from './launch.ts';
import type { Identity } from './wire.ts';

export function describe({ db, pid, build, startedAt, roots }: Partial<Identity>): DaemonInfo {
  return { db: db ?? null, state: 'running', pid, build, startedAt, roots };
}

/** Waits for the process to exit, which is when the connection closes. */
async function stop({ connection }: Reached): Promise<void> {
  connection.send({ stop: true });
  try {
    for (;;) await connection.next();
  } catch (error) {
    if (!(error instanceof Unreachable && error.how === 'absent')) throw error;
  }
}

/** What is at a socket, if anything. `shouldStop` decides from who it is. */
export async function visit(
  socket: string,
  shouldStop: (info: DaemonInfo) => boolean,
): Promise<DaemonInfo | undefined> {
  let reached: Reached | undefined;
  try {
    reached = await connectIfRunning(socket);
    const info = reached && describe(reached.identity);
    if (!reached || !info || !shouldStop(info)) return info;
    await stop(reached);
    return { db: info.db, state: 'stopped', pid: info.pid, build: info.build };
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    return { ...describe(reached?.identity ?? {}), state: 'unresponsive', why: `${errorMessage(error)} at ${socket}` };
  } finally {
    reached?.connection.close();
  }
}
