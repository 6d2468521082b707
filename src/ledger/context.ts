// What the ledger's code is given for one call, and what it has to say besides the answer.
import type { Database } from '../platform/sqlite.ts';
import type { Gap, Progress } from '../protocol/receipt.ts';
import type { Repositories } from './repositories.ts';
import type { ScanSettings } from './secrets/scan.ts';

export interface LedgerSettings {
  scan: ScanSettings;
  /** Ids of findings that are no longer listed. */
  allow: string[];
  /** Folders, repositories and remotes. */
  exclude: string[];
  retentionDays: number | undefined;
}

export interface Remarks {
  notes: string[];
  /** Of the ledger and its sources, whose paths may name any project. */
  gaps: Gap[];
  /** Of the files that were asked about. */
  fileGaps: Gap[];
  failedScans?: { count: number; cause: string };
}

export interface Ledger {
  db: Database;
  /** The folder of irreplaceable state. */
  folder: string;
  settings: LedgerSettings;
  repositories: Repositories;
  remarks: Remarks;
  onProgress(progress: Progress): void;
}
