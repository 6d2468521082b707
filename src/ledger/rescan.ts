// Scans again: what is stored, with today's rules, and what was withheld, from its source.
import { append, remember } from '../platform/collections.ts';
import { bufferOf } from '../platform/sqlite.ts';
import { counted, shortId } from '../protocol/render/words.ts';
import { fingerprintOfLine, scopeOf } from './append.ts';
import { type Said, saidIn } from './content.ts';
import type { Ledger } from './context.ts';
import { candidateOf } from './exclusion/filter.ts';
import { exclusionsOf } from './exclusions.ts';
import { filterForRereading } from './record/first-place.ts';
import { reread } from './record/reread.ts';
import { type Scanned, Screen } from './screen.ts';
import type { Subject } from './secrets/scan.ts';
import { situate } from './situate.ts';
import { Chain, needScrub } from './store/chain.ts';
import { eventAt, IS_HELD, positions } from './store/events.ts';
import { write } from './store/file.ts';
import { dropFindings, rebuildFindings } from './store/findings.ts';
import { bodyIn, fillQuarantine, quarantineAt, quarantinedLines } from './store/quarantine.ts';
import { type SourceRow, sourceNamed } from './store/sources.ts';
import { sizeOf } from './store/tree.ts';
import { supersede } from './supersede.ts';

const EVENTS_NAMED = 10;
const BATCH_EVENTS = 500;
const BATCH_CHARACTERS = 4 << 20;

export class Rescan {
  readonly screen: Screen;
  private batch: (Subject<Said> & { position: number })[] = [];
  private characters = 0;
  /** What has no text here: positions of events and keys of quarantined lines, by source and fingerprint. */
  private readonly withheld = new Map<string, Map<string, number[]>>();
  superseded = 0;

  constructor(private readonly ledger: Ledger) {
    this.screen = new Screen(ledger, 'rescan');
  }

  async stored(): Promise<void> {
    await this.events(0, sizeOf(this.ledger.db));
    await this.lines();
  }

  /** Those from one position on, and before another. */
  async events(from: number, to: number): Promise<void> {
    const { db, onProgress } = this.ledger;
    const total = sizeOf(db);
    const sql = `SELECT position FROM listing WHERE position >= ? AND position < ? AND ${IS_HELD} ORDER BY position`;
    for (const position of positions(db, sql, from, to)) {
      const { header, content } = eventAt(db, position);
      const said = content && header.origin !== 'candor' && saidIn(content);
      if (said) await this.queue(position, { value: said });
      else if (content && header.source) this.want(header.source.id, header.source.fingerprint, position);
      onProgress({ done: position, total, of: 'events' });
    }
    await this.flush();
  }

  async lines(): Promise<void> {
    const { db } = this.ledger;
    for (const { key, id, fingerprint, state } of quarantinedLines(db)) {
      const { text } = bodyIn(quarantineAt(db, key) ?? { body: null });
      if (text !== undefined) await this.line(key, text);
      else if (state === 'unscanned') this.want(id, bufferOf(fingerprint).toString('hex'), key);
    }
  }

  /** A fingerprint shows that a record is the one that was withheld, wherever in the file it now stands. */
  async fromSources(): Promise<void> {
    const { ledger, screen } = this;
    const exclusions = await exclusionsOf(ledger);
    for (const [id, wanted] of this.withheld) {
      const source = sourceNamed(ledger.db, id) as SourceRow;
      const take = (fingerprint: string): number[] => wanted.get(fingerprint)?.splice(0) ?? [];
      const filter = await filterForRereading(ledger, exclusions, source);
      for (const read of reread(ledger, source, { isExact: false })) {
        if ('why' in read) {
          for (const key of take(fingerprintOfLine(screen, { ...read, ...read.range })))
            await this.line(key, read.text);
          continue;
        }
        for (const draft of read.drafts) {
          if (await filter.judge(candidateOf(draft))) continue;
          for (const position of take(screen.fingerprints.record(scopeOf(source.format as string), draft))) {
            const said = await situate(ledger.repositories, draft);
            await this.queue(position, { value: said, secrets: draft.secrets });
          }
        }
      }
    }
    await this.flush();
  }

  private want(source: string, fingerprint: string, owner: number): void {
    append(
      remember(this.withheld, source, () => new Map<string, number[]>()),
      fingerprint,
      owner,
    );
  }

  private async queue(position: number, subject: Subject<Said>): Promise<void> {
    this.batch.push({ ...subject, position });
    this.characters += JSON.stringify(subject.value).length;
    if (this.batch.length >= BATCH_EVENTS || this.characters >= BATCH_CHARACTERS) await this.flush();
  }

  private async flush(): Promise<void> {
    const { batch, screen } = this;
    const { db } = this.ledger;
    [this.batch, this.characters] = [[], 0];
    const scanned = await screen.scan(batch);
    if (batch.length === 0) return;
    Chain.extend(db, (chain) => {
      // Each event is read again here, since it may have been erased meanwhile.
      for (const [at, { position }] of batch.entries())
        if (supersede(chain, screen, eventAt(db, position), scanned[at] as Scanned<Said>) !== undefined)
          this.superseded++;
    });
  }

  private async line(key: number, text: string): Promise<void> {
    const { db } = this.ledger;
    const owner = { quarantine: key };
    const [scanned] = (await this.screen.scan([{ value: text }])) as [Scanned<string>];
    const { scan } = scanned;
    if (scan.state === 'failed') this.screen.fail(owner, scan.error);
    if (scan.state === 'failed' || (scan.state === 'clean' && quarantineAt(db, key)?.state === 'scanned')) return;
    write(db, () => {
      const row = quarantineAt(db, key);
      if (!row || row.state === 'erased') return;
      dropFindings(db, owner);
      const { findings: earlier, isTextless } = bodyIn(row);
      // A line without text was read from its source again, so its earlier findings are among the new ones.
      const { value, findings, scanFailure } = this.screen.settle(owner, scanned, isTextless ? [] : earlier);
      fillQuarantine(db, key, { text: value, findings, scanFailure, isTextless });
      needScrub(db);
    });
  }
}

/** No other command lists these, and a further rescan would not help them. */
function noteTextless({ db, remarks }: Ledger): void {
  const left = positions(db, "SELECT position FROM listing WHERE state = 'unscanned' ORDER BY position");
  if (left.length === 0 || remarks.failedScans) return;
  const ids = left.slice(0, EVENTS_NAMED).map((position) => shortId(eventAt(db, position).id));
  remarks.notes.push(
    `no text was found for ${counted(left.length, 'withheld event')} (${ids.join(' ')}${left.length > ids.length ? ' …' : ''}); bring back the source, repeat the \`log\` with its key, or erase them`,
  );
}

/** Returns how many events were superseded. The caller scrubs. */
export async function rescan(ledger: Ledger): Promise<number> {
  write(ledger.db, () => rebuildFindings(ledger.db));
  const scan = new Rescan(ledger);
  const known = scan.screen.countKnown();
  await scan.stored();
  await scan.fromSources();
  // guard: rescan-known-secrets
  if (scan.screen.countKnown() > known) {
    // A secret that was first found in a late event may stand in an earlier one. Failures are counted already.
    const { failedScans } = ledger.remarks;
    await scan.stored();
    ledger.remarks.failedScans = failedScans ?? ledger.remarks.failedScans;
  }
  noteTextless(ledger);
  return scan.superseded;
}
