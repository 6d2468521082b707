// Reaches the daemon at an address, starting one if there is none.
import type { ChildProcess } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';

import { errorMessage } from '../platform/errors.ts';
import { clip } from '../platform/text.ts';
import { type Address, secure } from './address.ts';
import { Connection, Unreachable } from './connection.ts';

const START_MS = 15_000;
const POLL_MS = 8;
/** After losing the election to a daemon that then does not appear, as when that one was just leaving. */
const RESPAWN_MS = 400;

export type Reached = Awaited<ReturnType<typeof Connection.open>>;

export async function connectIfRunning(socket: string): Promise<Reached | undefined> {
  try {
    return await Connection.open(socket);
  } catch (error) {
    if (error instanceof Unreachable && error.how === 'absent') return undefined;
    throw error;
  }
}

/** `args` tell a new daemon what to serve. Throws with the reason if none can be had. */
export async function reach(address: Address, args: string[]): Promise<Reached> {
  secure(address);
  const deadline = performance.now() + START_MS;
  let launch: Launch | undefined;
  for (;;) {
    const reached = await connectIfRunning(address.socket);
    if (reached) {
      // Ours lost the race. Left alone, it could still be starting when the winner is stopped.
      if (launch && reached.identity.pid !== launch.child.pid) launch.child.kill();
      return reached;
    }
    if (launch?.failure) throw new Unreachable('failed', `no daemon could be started: ${launch.failure}`);
    if (performance.now() > deadline)
      throw new Unreachable('silent', `no daemon was listening after ${START_MS / 1000} s`);
    if (!launch || performance.now() > launch.lostAt + RESPAWN_MS) launch = await start(address, args);
    await delay(POLL_MS);
  }
}

interface Launch {
  child: ChildProcess;
  lostAt: number;
  failure?: string;
}

async function start({ log }: Address, args: string[]): Promise<Launch> {
  // Most calls start nothing, and should not pay for loading this.
  const { spawnDetached } = await import('../platform/detached.ts');
  const launch: Launch = { child: spawnDetached('daemon.js', args, log), lostAt: Number.POSITIVE_INFINITY };
  launch.child.on('error', (error) => {
    launch.failure = errorMessage(error);
  });
  launch.child.on('exit', (status) => {
    if (status) launch.failure = lastError(log);
    else launch.lostAt = performance.now();
  });
  return launch;
}

function lastError(log: string): string {
  try {
    return clip(
      readFileSync(log, 'utf8')
        .split('\n')
        .findLast((line) => /error/i.test(line)) ?? `see ${log}`,
      300,
    );
  } catch (error) {
    return `its log cannot be read (${errorMessage(error)})`;
  }
}
