// Starts the background cleanup. It is a process of its own, so that no client waits for it and no failure
// of it can reach a query.
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import type { Home } from '../platform/home.ts';
import { runFolder } from './layout.ts';

const INTERVAL_MS = 10 * 60_000;

/** What the last background cleanup did. */
export const reportFile = (home: Home): string => join(runFolder(home), 'prune.json');

const startedFile = (home: Home): string => join(runFolder(home), 'prune.started');

/** Whether there is a cache, and no cleanup was started lately. A clock that stepped back makes one due. */
export function isCleanupDue(home: Home): boolean {
  const started = statSync(startedFile(home), { throwIfNoEntry: false });
  return started ? Math.abs(Date.now() - started.mtimeMs) > INTERVAL_MS : existsSync(runFolder(home));
}

/** Resolves once the process has been started. */
export async function startCleanup(home: Home): Promise<void> {
  writeFileSync(startedFile(home), '', { mode: 0o600 });
  const { spawnDetached } = await import('../platform/detached.ts');
  const child = spawnDetached('pruner.js', [JSON.stringify(home)], join(runFolder(home), 'prune.log'));
  await new Promise((resolve, reject) => child.once('spawn', resolve).once('error', reject));
}
