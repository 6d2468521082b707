// Keeps the recorder running while an agent does. Every agent starts `candor mcp`, so no hook is needed.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage, unlessMissing } from '../../platform/errors.ts';
import { writeAtomically } from '../../platform/files.ts';
import { findHome, type Home } from '../../platform/home.ts';
import type { DaemonInfo } from '../../protocol/results.ts';
import { readConfig } from '../config.ts';
import { startRecorder } from '../daemons.ts';
import { readJournal } from './journal.ts';

const INTERVAL_MS = 60_000;
const SHORTEST_INTERVAL_MS = 5000;

/** Beside the ledger, because a cache that cannot be written is the likeliest cause. */
const failureFile = (home: Home): string => join(home.state, 'recorder.failure');

/** Why an MCP server could not start the recorder, unless it has been started since. */
export const lastRecorderFailure = (home: Home): string | undefined =>
  unlessMissing(() => readFileSync(failureFile(home), 'utf8'));

export const forgetRecorderFailure = (home: Home): void => rmSync(failureFile(home), { force: true });

// guard: recorder-consent
export const startsRecorder = (home: Home): boolean =>
  readJournal(home).recorded.length > 0 && readConfig(home.configFile).values['daemon.autoRecord'];

/** Undefined if no recorder is wanted. */
export async function ensureRecorder(home: Home): Promise<DaemonInfo | undefined> {
  if (!startsRecorder(home)) return undefined;
  const recorder = await startRecorder(home);
  forgetRecorderFailure(home);
  return recorder;
}

/** Looks after the recorder for as long as a server runs. Nothing waits for it but `close`. */
export class RecorderKeeper {
  /** For receipts, while the last attempt stands as failed. */
  failure: string | undefined;
  private attempt: Promise<void> | undefined;
  private attemptedAt = Number.NEGATIVE_INFINITY;
  private readonly timer = setInterval(() => this.tend(), INTERVAL_MS).unref();

  tend(): void {
    if (this.attempt || performance.now() - this.attemptedAt < SHORTEST_INTERVAL_MS) return;
    this.attempt = this.ensure().finally(() => {
      [this.attempt, this.attemptedAt] = [undefined, performance.now()];
    });
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.attempt;
  }

  private async ensure(): Promise<void> {
    // The message in hand is answered first.
    await new Promise(setImmediate);
    try {
      await ensureRecorder(findHome());
      this.failure = undefined;
    } catch (error) {
      this.failure = `sessions are not being recorded live: ${errorMessage(error)} Run \`candor doctor\``;
      try {
        writeAtomically(failureFile(findHome()), `${new Date().toISOString()}: ${errorMessage(error)}`);
      } catch (writeError) {
        this.failure += `, though this could not be noted for it (${errorMessage(writeError)})`;
      }
    }
  }
}
