// The recorder's pushes. They have a connection to the ledger of their own, so that an outage never holds up recording.
import { setTimeout as delay } from 'node:timers/promises';
import { countUncleanLines } from '../../ledger/query/secrets.ts';
import { headOf } from '../../ledger/store/tree.ts';
import type { Home } from '../../platform/home.ts';
import { toFailure } from '../../protocol/problem.ts';
import { readConfig } from '../config.ts';
import { LedgerCall, LedgerHost } from '../ledger/host.ts';
import { refuseOtherBuild } from '../other-build.ts';

/** How soon a change to the settings is noticed. */
const SETTINGS_MS = 1000;

/** Returns when the signal is given. A failure is said once, and tried again after the interval. */
export async function keepPushing(home: Home, signal: AbortSignal, say: (line: string) => void): Promise<void> {
  const host = new LedgerHost(home);
  let triedAt = Number.NEGATIVE_INFINITY;
  /** The settings and the state of the ledger at the last push that succeeded. While they stand, no connection is opened. */
  let pushed: string | undefined;
  let trouble: string | undefined;
  /** No one reads the receipts, so each of their notes is said, once. */
  const said = new Set<string>();
  while (!signal.aborted) {
    const { values } = readConfig(home.configFile);
    const intervalMs = (values['store.pushSeconds'] ?? Number.POSITIVE_INFINITY) * 1000;
    if (performance.now() - triedAt > intervalMs) {
      const call = new LedgerCall(host, { origin: 'cli' });
      try {
        // A recorder with no store loads nothing that could reach a network.
        const { pushRecorded } = await import('./push.ts').catch(refuseOtherBuild);
        const now = JSON.stringify([
          values,
          await call.use((ledger) => [headOf(ledger.db).root, countUncleanLines(ledger)]),
        ]);
        if (now !== pushed) await pushRecorded(call, {}, signal);
        [pushed, trouble] = [now, undefined];
      } catch (error) {
        const { cause, remedy } = toFailure(error);
        if (cause !== trouble && !signal.aborted) say(`Not pushed: ${cause} ${remedy}`);
        trouble = cause;
      }
      for (const note of call.remarks.notes)
        if (!said.has(note)) {
          said.add(note);
          say(`Pushing: ${note}.`);
        }
      triedAt = performance.now();
    }
    await delay(Math.min(SETTINGS_MS, intervalMs), undefined, { signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
  }
  await host.close();
}
