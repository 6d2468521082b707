// Gives one call at a time the ledger, the settings, and a place for what its receipt must say.
import { resolve } from 'node:path';
import type { Ledger, LedgerSettings, Remarks } from '../../ledger/context.ts';
import { applyRetention } from '../../ledger/erase.ts';
import { LedgerFile } from '../../ledger/ledger-file.ts';
import { type CaughtUp, catchUp, type Scope } from '../../ledger/record/catch-up.ts';
import { Repositories } from '../../ledger/repositories.ts';
import { scrub } from '../../ledger/scrub.ts';
import { followedFolders } from '../../ledger/store/sources.ts';
import { headOf } from '../../ledger/store/tree.ts';
import { troublesOf } from '../../ledger/troubles.ts';
import { canUpgrade, needsRescan } from '../../ledger/upgrade/status.ts';
import { replacingBuild } from '../../platform/build.ts';
import { unique } from '../../platform/collections.ts';
import { errorCode } from '../../platform/errors.ts';
import type { Home } from '../../platform/home.ts';
import type { Database } from '../../platform/sqlite.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Scoped } from '../../protocol/operations.ts';
import { buildReplaced, Problem } from '../../protocol/problem.ts';
import type { DaemonState, Evidence, Gap, Reply } from '../../protocol/receipt.ts';
import { counted } from '../../protocol/render/words.ts';
import type { Caller } from '../caller.ts';
import { describeFault, readConfig } from '../config.ts';

/** A process's connection to the ledger of a home. */
export class LedgerHost {
  readonly file: LedgerFile;
  private turn: Promise<unknown> = Promise.resolve();

  constructor(readonly home: Home) {
    this.file = new LedgerFile(home.state);
  }

  /** Calls share one connection, so they take turns. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.turn.then(work);
    this.turn = Promise.allSettled([result]);
    return result;
  }

  close(): Promise<void> {
    return this.inTurn(async () => this.file.close());
  }
}

export class LedgerCall {
  readonly remarks: Remarks = { notes: [], gaps: [], fileGaps: [] };
  readonly settings: LedgerSettings;
  daemon: DaemonState | undefined;
  /** The tree that the answer is about, if it is about one. */
  root: string | undefined;
  /** What the index said of its own answer, if it was asked. */
  private ofTree: Evidence = {};
  private readonly found: Pick<Evidence, 'db' | 'ledger' | 'store' | 'freshness'> = {};
  /** Recording with a default in place of an exclusion or a rule would store what the user wanted kept out. */
  private readonly brokenSetting: string | undefined;
  private readonly waitMs: number;
  private troubles: Gap[] = [];

  constructor(
    readonly host: LedgerHost,
    readonly caller: Caller,
  ) {
    const { values, faults } = readConfig(host.home.configFile);
    this.remarks.notes.push(...faults.map(describeFault));
    this.brokenSetting = faults.find(({ stopsRecording }) => stopsRecording)?.message;
    this.waitMs = values['ledger.waitSeconds'] * 1000;
    this.settings = {
      scan: {
        rules: values['secrets.rules'],
        ignore: values['secrets.ignore'],
        timeoutMs: values['secrets.scanSeconds'] * 1000,
      },
      allow: values['secrets.allow'],
      // Read again when it is needed, so that it holds for a transcript that was begun right after it was set.
      get exclude() {
        const now = readConfig(host.home.configFile);
        return (now.faults.some(({ stopsRecording }) => stopsRecording) ? values : now.values)['ledger.exclude'];
      },
      retentionDays: values['ledger.retentionDays'] ?? undefined,
    };
  }

  resolve(path: string): string {
    return resolve(this.caller.cwd ?? '', path);
  }

  /** They remember their answers, so each piece of work gets its own. */
  repositories(): Repositories {
    return new Repositories(
      async () => (await import('./families.ts')).markedFamilies(this.host.home),
      (note) => this.remarks.notes.push(note),
    );
  }

  requireSettings(): void {
    if (this.brokenSetting === undefined) return;
    throw new Problem('bad-config', {
      cause: `${this.brokenSetting}. Nothing was stored.`,
      remedy: 'Correct the setting, and run the command again.',
    });
  }

  /** Runs `work` on the ledger. Unless it `creates` one, a ledger that is not there reads as empty. */
  use<T>(work: (ledger: Ledger) => T | Promise<T>, { creates = false } = {}): Promise<T> {
    const { host, remarks, settings } = this;
    const run = async (db: Database): Promise<T> => {
      const ledger: Ledger = {
        db,
        folder: host.home.state,
        settings,
        repositories: this.repositories(),
        remarks,
        onProgress: (progress) => this.caller.onProgress?.(progress),
      };
      this.found.ledger = undefined;
      const result = await work(ledger);
      if (!this.found.ledger) db.snapshot(() => this.describe(ledger));
      return result;
    };
    return this.withFile((file) => {
      if (creates || file.exists) return file.use(run);
      remarks.notes.push('nothing has been recorded yet; `candor record` starts that');
      return file.useEmpty(run);
    });
  }

  /** Runs `work` in this call's turn, and names whatever goes wrong. */
  withFile<T>(work: (file: LedgerFile) => Promise<T>): Promise<T> {
    const { file } = this.host;
    this.found.db = file.path;
    return this.host
      .inTurn(() => work(file))
      .catch((error) => {
        throw this.explain(error);
      });
  }

  /** An answer and its receipt come from one state of the ledger. */
  read<T>(ledger: Ledger, answer: () => T): T {
    return ledger.db.snapshot(() => {
      this.describe(ledger);
      return answer();
    });
  }

  /** Records, upgrades what an earlier version recorded, and then erases what is past the retention. */
  async record(ledger: Ledger, scope: Scope): Promise<CaughtUp> {
    const { db } = ledger;
    const { shouldStop = () => false } = scope;
    const recordNew = (): Promise<CaughtUp> => catchUp(ledger, scope);
    const upgrade = canUpgrade(db) ? await import('../../ledger/upgrade/upgrade.ts') : undefined;
    const caughtUp = await (upgrade?.recordWhileUpgrading(ledger, shouldStop, recordNew) ?? recordNew());
    const why = 'what an earlier version recorded is not upgraded yet';
    const isBehind = upgrade && caughtUp.freshness.state === 'current' && canUpgrade(db);
    this.found.freshness = isBehind ? { state: 'behind', checkedBy: 'sweep', pending: 1, why } : caughtUp.freshness;
    applyRetention(ledger);
    try {
      // A scrub rewrites the whole file, so an upgrade's comes once, at its end.
      if (!(upgrade && needsRescan(db))) scrub(db);
    } catch (error) {
      if (!(error instanceof Problem && error.code === 'erase-incomplete')) throw error;
      this.remarks.notes.push(error.message);
    }
    return caughtUp;
  }

  /** Before a question. If nothing can be recorded, the question is still answered, and says so. */
  async catchUp(ledger: Ledger): Promise<void> {
    const deadline = performance.now() + this.waitMs;
    const { notes } = this.remarks;
    const earlierNotes = notes.length;
    try {
      this.requireSettings();
      await this.record(ledger, {
        folders: followedFolders(ledger.db),
        shouldStop: () => performance.now() > deadline,
      });
    } catch (error) {
      const { code, message } = this.explain(error);
      if (!/^(bad-config|ledger-unavailable|build-replaced)$/.test(code)) throw error;
      this.found.freshness = { state: 'unknown', why: `new records were not read: ${message}` };
    }
    // They name the sources and folders of any project.
    const hidden = this.caller.limitedTo === undefined ? [] : notes.splice(earlierNotes);
    if (hidden.length > 0) notes.push(`${counted(hidden.length, 'note')} on recording left out; see \`candor doctor\``);
  }

  /** For a command whose own outcome does not depend on how the sources stand. */
  async catchUpQuietly(ledger: Ledger): Promise<void> {
    await this.catchUp(ledger);
    this.found.freshness = undefined;
    this.remarks.gaps.length = 0;
  }

  /** For an answer about the sources themselves, which has looked at each of them. */
  markCurrent(): void {
    this.found.freshness = { state: 'current', checkedBy: 'sweep' };
  }

  /** Whatever the index's answer lacks, this call's lacks too. */
  async askTree(name: Scoped<'tree'>, input: unknown): Promise<Reply> {
    const reply = await (this.caller.askTree as NonNullable<Caller['askTree']>)(name, input);
    this.ofTree = reply.receipt;
    this.daemon = reply.receipt.daemon;
    return reply;
  }

  /** For an answer from a team's store, and not from this ledger. */
  markStore(db: string, store?: Evidence['store']): void {
    Object.assign(this.found, {
      db,
      store,
      ledger: undefined,
      freshness: store && { state: 'current', checkedBy: 'transaction' },
    });
  }

  markUnsettled(why: string): void {
    this.ofTree = { ...this.ofTree, freshness: { state: 'unknown', why } };
  }

  get evidence(): Evidence {
    const { ofTree, found } = this;
    const { failedScans } = this.remarks;
    const notes = [...this.remarks.notes, ...(ofTree.notes ?? [])];
    const { limitedTo } = this.caller;
    let gaps = [...this.remarks.gaps, ...this.troubles];
    // The paths of sources name other projects.
    if (limitedTo && gaps.length > 0)
      gaps = [
        {
          path: this.host.file.path,
          why: `${counted(gaps.length, 'source or scan', 'sources or scans')} in trouble; see \`candor sources\``,
        },
      ];
    const { gaps: ofFiles = [], gapsTotal = ofFiles.length } = ofTree;
    const total = gaps.length + this.remarks.fileGaps.length + gapsTotal;
    gaps = [...this.remarks.fileGaps, ...gaps, ...ofFiles];
    return {
      root: this.root ?? limitedTo,
      tree: ofTree.tree,
      ...found,
      freshness:
        ofTree.freshness?.state === 'current' && found.freshness
          ? found.freshness
          : (ofTree.freshness ?? found.freshness),
      failedScans,
      gaps: found.ledger || found.store || total > 0 ? gaps.slice(0, LIMITS.gapsListed) : undefined,
      gapsTotal: total > LIMITS.gapsListed ? total : undefined,
      notes: notes.length > 0 ? unique(notes).slice(0, LIMITS.gapsListed) : undefined,
    };
  }

  private describe({ db }: Ledger): void {
    const { size, root } = headOf(db);
    this.found.ledger = { size, rootHash: root.toString('hex') };
    this.troubles = troublesOf(db, this.host.file.path);
  }

  private explain(error: unknown): Problem {
    const installed = errorCode(error)?.endsWith('MODULE_NOT_FOUND') && replacingBuild();
    return installed ? buildReplaced(installed) : this.host.file.explain(error, this.remarks);
  }
}
