// Follows sources live, for `record --watch` and the recorder. It polls, which works on every file system.
import { setTimeout as delay } from 'node:timers/promises';
import { noTotals } from '../../ledger/record/catch-up.ts';
import type { Target } from '../../ledger/record/discover.ts';
import { type FollowedFolder, followedFolders } from '../../ledger/store/sources.ts';
import { unique } from '../../platform/collections.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Caller, describeGap } from '../caller.ts';
import { LedgerCall, type LedgerHost } from './host.ts';

const SHORTEST_REST_MS = 250;
const LONGEST_REST_MS = 5000;
/** Looking for changes takes at most one part in this many of the time. */
const REST_FACTOR = 40;
/** A turn holds off `restore`, so it is kept short. */
const TURN_MS = 5000;

/** No later turn could go better. */
const FINAL = /^(ledger-too-new|build-replaced)$/;

/** With no `named`, it follows all that is followed at each turn. Returns when the signal is given. */
export async function tail(
  host: LedgerHost,
  { signal, onTurn }: NonNullable<Caller['watching']>,
  named?: { folders: FollowedFolder[]; files: Target[] },
  toldAlready: string[] = [],
): Promise<void> {
  const pacing = new Map<string, number>();
  let known = new Set(toldAlready);
  while (!signal.aborted) {
    const startMs = performance.now();
    const call = new LedgerCall(host, { origin: 'cli' });
    const shouldStop = (): boolean => signal.aborted || performance.now() - startMs > TURN_MS;
    let totals = noTotals();
    const troubles: string[] = [];
    try {
      call.requireSettings();
      ({ totals } = await call.use((ledger) =>
        call.record(ledger, { folders: followedFolders(ledger.db), ...named, pacing, shouldStop }),
      ));
      const { gaps, failedScans } = call.remarks;
      // The receipt's list adds quarantined lines, and is cut short.
      if (!shouldStop()) troubles.push(...unique([...gaps, ...(call.evidence.gaps ?? [])].map(describeGap)));
      if (failedScans) troubles.push(`A secret scan failed: ${failedScans.cause}`);
    } catch (error) {
      if (!(error instanceof Problem) || FINAL.test(error.code)) throw error;
      troubles.push(`${error.message} ${error.remedy}`);
    }
    onTurn({ totals, troubles: troubles.filter((trouble) => !known.has(trouble)) });
    // A file that is resting says nothing in this turn, and is no better for that.
    known = new Set([...[...known].slice(-1000), ...troubles]);
    const isIdle = totals.added + totals.known + totals.excluded === 0;
    const restMs = isIdle ? Math.min(LONGEST_REST_MS, (performance.now() - startMs) * REST_FACTOR) : 0;
    await delay(Math.max(SHORTEST_REST_MS, restMs), undefined, { signal }).catch((error) => {
      if (!signal.aborted) throw error;
    });
  }
}
