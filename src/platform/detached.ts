import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { distFile } from './build.ts';

/** Starts one of Candor's programs so that it outlives this process. Its errors are added to `log`. */
export function spawnDetached(program: string, args: string[], log: string): ChildProcess {
  const output = openSync(log, 'a', 0o600);
  try {
    // It runs in `/`, so that it keeps no worktree or volume busy.
    const child = spawn(process.execPath, [distFile(program), ...args], {
      cwd: '/',
      detached: true,
      windowsHide: true,
      stdio: ['ignore', 'ignore', output],
    });
    child.unref();
    return child;
  } finally {
    closeSync(output);
  }
}
