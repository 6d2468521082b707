// Scans what is about to be stored, and turns each outcome into what may be stored.
import { remember } from '../platform/collections.ts';
import { sqliteFailure } from '../platform/sqlite.ts';
import type { Json } from '../protocol/event.ts';
import type { Notes, StoredFinding } from './content.ts';
import type { Ledger } from './context.ts';
import { Fingerprints } from './fingerprints.ts';
import type { Header } from './header.ts';
import { type During, reportFailure } from './report.ts';
import { KnownSecrets } from './secrets/known.ts';
import type { Finding, Scan, Scanner, ScanSettings, Subject } from './secrets/scan.ts';
import { createScanner } from './secrets/scanner.ts';
import { type FindingsCursor, findingsSince, type Owner, saveFindings } from './store/findings.ts';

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

interface Memory {
  scanner: Scanner;
  known: KnownSecrets;
  /** How far `known` has read the stored findings. */
  cursor?: FindingsCursor;
}

/** One for each call. It remembers which rules have run out of time, and secrets whose events are not stored yet. */
const memories = new WeakMap<ScanSettings, Memory>();

export class Screen {
  readonly fingerprints: Fingerprints;

  constructor(
    private readonly ledger: Ledger,
    private readonly during: During,
  ) {
    this.fingerprints = new Fingerprints(ledger.db);
  }

  /** With what any process has found by now. */
  private get memory(): Memory {
    const { db, settings } = this.ledger;
    const { fingerprints } = this;
    const memory = remember(
      memories,
      settings.scan,
      (): Memory => ({
        scanner: createScanner(settings.scan),
        known: new KnownSecrets((secret) => fingerprints.secret(secret)),
      }),
    );
    const { findings, cursor } = findingsSince(db, memory.cursor);
    // guard: stored-secrets-known
    for (const finding of findings) memory.known.add(finding);
    memory.cursor = cursor;
    return memory;
  }

  /** When it grows, what was scanned before may hold a secret that is known now. */
  countKnown(): number {
    return this.memory.known.size;
  }

  /**
   * The slow part, for outside the transaction. The rules go first, so that what they find in any subject is known in
   * all. The few subjects that hold a known secret which the rules missed there are then scanned again with it.
   */
  async scan<Value extends Json>(subjects: Subject<Value>[]): Promise<Scanned<Value>[]> {
    if (subjects.length === 0) return [];
    const { scanner, known } = this.memory;
    const scans = await scanner(subjects);
    const findingsOf = (scan: Scan<Value>): Finding[] => (scan.state === 'found' ? scan.findings : []);
    // guard: batch-secrets-known
    for (const finding of scans.flatMap(findingsOf)) known.add(this.stored(finding), finding.secret);

    const scanned = subjects.map(({ value }, at) => ({ given: value, scan: scans[at] as Scan<Value> }));
    for (const [at, each] of scanned.entries()) {
      if (each.scan.state === 'failed') continue;
      const found = new Set(findingsOf(each.scan).map(({ secret }) => secret));
      const missed = known.foundIn(each.given).filter(({ value }) => !found.has(value));
      if (missed.length === 0) continue;
      const secrets = [...(subjects[at]?.secrets ?? []), ...missed];
      [each.scan] = (await scanner([{ value: each.given, secrets }])) as [Scan<Value>];
    }
    return scanned;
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
    const findings = [...earlier, ...fresh.map((finding) => this.stored(finding))];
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

  private stored({ secret, ...rest }: Finding): StoredFinding {
    return { id: this.fingerprints.secret(secret), ...rest };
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
