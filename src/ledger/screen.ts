// Scans what is about to be stored, and turns each outcome into what may be stored.
import { remember } from '../platform/collections.ts';
import { sqliteFailure } from '../platform/sqlite.ts';
import type { Json } from '../protocol/event.ts';
import type { Notes, StoredFinding } from './content.ts';
import type { Ledger } from './context.ts';
import { Fingerprints } from './fingerprints.ts';
import type { Header } from './header.ts';
import { type During, reportFailure } from './report.ts';
import type { Scan, Scanner, ScanSettings, Subject } from './secrets/scan.ts';
import { createScanner } from './secrets/scanner.ts';
import { type Owner, saveFindings } from './store/findings.ts';

export interface Scanned<Value> {
  given: Value;
  scan: Scan<Value>;
}

export interface Screened<Value>
  extends Pick<Header, 'detection' | 'withholding'>,
    Pick<Notes, 'findings' | 'scanFailure'> {
  /** Undefined if the scan failed: what has not been scanned is never stored. */
  value: Value | undefined;
}

/** One for each call, because a scanner remembers which rules have run out of time. */
const scanners = new WeakMap<ScanSettings, Scanner>();

export class Screen {
  readonly fingerprints: Fingerprints;

  constructor(
    private readonly ledger: Ledger,
    private readonly during: During,
  ) {
    this.fingerprints = new Fingerprints(ledger.db);
  }

  /** The slow part, for outside the transaction. */
  async scan<Value extends Json>(subjects: Subject<Value>[]): Promise<Scanned<Value>[]> {
    if (subjects.length === 0) return [];
    const { scan: settings } = this.ledger.settings;
    const scans = await remember(scanners, settings, () => createScanner(settings))(subjects);
    return subjects.map(({ value }, at) => ({ given: value, scan: scans[at] as Scan<Value> }));
  }

  /** Stores the findings, in the transaction that stores their owner. `earlier` are redacted in the value already. */
  settle<Value>(owner: Owner, { given, scan }: Scanned<Value>, earlier: StoredFinding[] = []): Screened<Value> {
    if (scan.state === 'failed')
      return {
        value: undefined,
        detection: 'failed',
        withholding: 'withheld',
        scanFailure: this.fail(owner, scan.error),
      };
    // guard: redaction
    const value = scan.state === 'found' ? scan.value : given;
    const fresh = scan.state === 'found' ? scan.findings : [];
    const findings = [
      ...earlier,
      ...fresh.map(({ secret, rule, preview }) => ({ id: this.fingerprints.secret(secret), rule, preview })),
    ];
    if (findings.length === 0) return { value, detection: 'clean', withholding: 'none' };
    try {
      saveFindings(this.ledger.db, owner, findings);
      return { value, detection: 'found', withholding: 'redacted', findings };
    } catch (error) {
      // A full disk or a damaged file is no outcome of the scan. The whole transaction fails, and can be repeated.
      if (sqliteFailure(error) !== 'other' || !this.ledger.db.isInTransaction) throw error;
      return { value, detection: 'failed', withholding: 'redacted', findings, scanFailure: this.fail(owner, error) };
    }
  }

  /** Returns the cause. */
  fail({ position, quarantine }: Owner, error: unknown): string {
    const { ledger, during } = this;
    const owner = position === undefined ? `quarantined line ${quarantine}` : `the event at position ${position}`;
    // guard: reporter-transcript, reporter-spool, reporter-cli, reporter-mcp, reporter-library
    const cause = reportFailure(ledger, during, `the secret scan of ${owner} failed`, error);
    const { failedScans = { count: 0, cause } } = ledger.remarks;
    ledger.remarks.failedScans = { ...failedScans, count: failedScans.count + 1 };
    return cause;
  }
}
