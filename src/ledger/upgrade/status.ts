// What an answer lacks while the upgrade of an earlier version's ledger is not done.
import type { Database } from '../../platform/sqlite.ts';
import { counted } from '../../protocol/render/words.ts';
import { isMigrated } from '../store/file.ts';
import { nextStep, staleSources } from '../store/upgrade-state.ts';

/** Whether an earlier version's events may still hold secrets and excluded text that today's rules find. */
export const needsRescan = (db: Database): boolean => !isMigrated(db) || nextStep(db) !== undefined;

/** A ledger whose tables could not be migrated cannot be written either. */
export const canUpgrade = (db: Database): boolean =>
  isMigrated(db) && (nextStep(db) !== undefined || staleSources(db).length > 0);

/** Undefined when nothing is left. */
export function describeUpgrade(db: Database): string | undefined {
  const unscanned = 'not yet rescanned after the upgrade';
  if (!isMigrated(db)) return `${unscanned}, as it cannot be written`;
  if (nextStep(db)) return `${unscanned}; \`candor record\` does that`;
  const stale = staleSources(db).length;
  return stale > 0 ? `${counted(stale, 'source')} not yet read again after the upgrade` : undefined;
}
