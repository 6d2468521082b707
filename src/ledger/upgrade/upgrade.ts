// Brings what an earlier version recorded up to today's rules: it reads each source again, applies the exclusions to
// what is stored, and scans that again. It goes in steps that each commit, so it can stop and go on in any process.
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { tryLock } from '../../platform/lock.ts';
import { breathe } from '../../platform/pace.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Ledger } from '../context.ts';
import { exclusionsOf } from '../exclusions.ts';
import { retryQuarantine } from '../record/retry.ts';
import { Rescan } from '../rescan.ts';
import { write } from '../store/file.ts';
import { sizeOf } from '../store/tree.ts';
import { nextStep, saveStep, staleSources, type UpgradeStep } from '../store/upgrade-state.ts';
import { eraseExcludedEvents, eraseExcludedLines } from './excluded.ts';
import { rereadSource } from './reread-source.ts';

const LOCK_POLL_MS = 100;
const SESSIONS_PER_STEP = 20;
const EVENTS_PER_STEP = 2000;

class Upgrade {
  private readonly rescan: Rescan;
  private readonly totals = { added: 0, corrected: 0, retracted: 0, erased: 0 };
  private readonly unreadable = new Set<number>();

  constructor(
    private readonly ledger: Ledger,
    private readonly shouldStop: () => boolean,
  ) {
    this.rescan = new Rescan(ledger);
  }

  /** Says whether it came to the end. */
  async rereadSources(): Promise<boolean> {
    const { ledger, totals } = this;
    const sources = staleSources(ledger.db).filter(({ key }) => !this.unreadable.has(key));
    const exclusions = await exclusionsOf(ledger);
    const total = sources.reduce((sum, { offset }) => sum + offset, 0);
    let done = 0;
    for (const source of sources) {
      const outcome = await rereadSource(ledger, exclusions, source);
      if (outcome === 'unreadable') this.unreadable.add(source.key);
      if (typeof outcome === 'object')
        for (const key of ['added', 'corrected', 'retracted'] as const) totals[key] += outcome[key];
      done += source.offset;
      ledger.onProgress({ done, total, of: 'bytes' });
      await breathe();
      // A source that has to wait is tried first each time, and must not use up the turn of those after it.
      if (typeof outcome === 'object' && this.shouldStop()) return false;
    }
    return true;
  }

  async checkStored(): Promise<void> {
    const { db } = this.ledger;
    for (let step = nextStep(db); step; step = this.shouldStop() ? undefined : nextStep(db)) {
      const next = await (step.step === 'exclusions' ? this.exclude(step.after) : this.scan(step));
      write(db, () => saveStep(db, next));
      await breathe();
    }
  }

  report(): void {
    const { added, corrected, retracted, erased } = this.totals;
    const counts = { added, corrected, 'removed as misread or excluded': retracted + erased };
    const told = Object.entries({ ...counts, 'redacted further': this.rescan.superseded })
      .filter(([, count]) => count > 0)
      .map(([what, count]) => `${counted(count, 'event')} ${what}`);
    if (told.length > 0)
      this.ledger.remarks.notes.push(`upgraded what an earlier version recorded: ${told.join(', ')}`);
  }

  private async exclude(after: number): Promise<UpgradeStep> {
    const { ledger } = this;
    const exclusions = await exclusionsOf(ledger);
    const sql = `SELECT key, id FROM sessions WHERE key > ? ORDER BY key LIMIT ${SESSIONS_PER_STEP}`;
    const sessions = exclusions.isEmpty ? [] : ledger.db.all<{ key: number; id: string }>(sql, after);
    for (const session of sessions) this.totals.erased += await eraseExcludedEvents(ledger, exclusions, session);
    const last = sessions.at(-1);
    if (last) return { step: 'exclusions', after: last.key };
    await eraseExcludedLines(ledger, exclusions);
    return this.newScan();
  }

  private newScan(): UpgradeStep {
    return { step: 'scan', from: 0, to: sizeOf(this.ledger.db), known: this.rescan.screen.countKnown() };
  }

  private async scan(step: Extract<UpgradeStep, { step: 'scan' }>): Promise<UpgradeStep | undefined> {
    const { ledger, rescan } = this;
    const end = Math.min(step.from + EVENTS_PER_STEP, step.to);
    // guard: upgrade-rescan
    await rescan.events(step.from, end);
    if (end < step.to) return { ...step, from: end };
    await rescan.lines();
    // A secret that was first found in a late event may stand in an earlier one.
    if (rescan.screen.countKnown() > step.known) return this.newScan();
    // A line whose file has gone stays in the quarantine, which every answer names already.
    this.totals.added += (await retryQuarantine({ ...ledger, remarks: { ...ledger.remarks, gaps: [] } })).added;
    return undefined;
  }
}

/**
 * Runs `record`, which reads what is new, between the steps of the upgrade. Sources are read again before it, so that
 * none goes on from what an earlier reader left. Those that it finds moved or rewritten have their turn after it.
 */
export async function recordWhileUpgrading<T>(
  ledger: Ledger,
  shouldStop: () => boolean,
  record: () => Promise<T>,
): Promise<T> {
  const take = (): ReturnType<typeof tryLock> => tryLock(join(ledger.folder, 'upgrade.lock'), 'exclusive');
  let lock = take();
  for (; !lock && !shouldStop(); lock = take()) await delay(LOCK_POLL_MS);
  if (!lock) return record();
  const upgrade = new Upgrade(ledger, shouldStop);
  try {
    const hasReread = await upgrade.rereadSources();
    const recorded = await record();
    if (hasReread && (await upgrade.rereadSources())) await upgrade.checkStored();
    return recorded;
  } finally {
    upgrade.report();
    lock.release();
  }
}
