// One open index database, and the checks that notice when its file is no longer what was opened.
import { rmSync, type Stats, statSync } from 'node:fs';
import { unlessMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { Database } from '../../platform/sqlite.ts';
import { FactsStore } from './facts-store.ts';
import { Manifests } from './manifests.ts';
import { APPLICATION_ID, ensureSchema, hasCurrentSchema } from './schema.ts';

const BUSY_MS = 3000;
const APPLICATION_ID_OFFSET = 68;
export const SIDECARS = ['-wal', '-shm', '-journal'];

/** The file is an index of another schema, or not an index. */
export class OtherSchema extends Error {}

/** The files that this process has open. Opening one of them in any other way would drop SQLite's locks. */
const openFiles = new Set<IndexFile>();

const statOf = (path: string): Stats | undefined => unlessMissing(() => statSync(path));

/** Whether a path is free, empty or a Candor index, judged from its header alone so that nothing is touched. */
export function mayHoldIndex(path: string): boolean {
  const stats = statOf(path);
  if (!stats) return true;
  if (!stats.isFile()) return false;
  if (stats.size === 0 || [...openFiles].some((file) => file.isUnchanged(stats))) return true;
  const { bytes } = readRegularFile(path, { maxBytes: 100 });
  const isSqlite = bytes.length === 100 && bytes.toString('latin1', 0, 15) === 'SQLite format 3';
  return isSqlite && bytes.readUInt32BE(APPLICATION_ID_OFFSET) === APPLICATION_ID;
}

/** The journal goes first: one that outlived its database would be applied to the next. */
export function deleteIndex(path: string): void {
  for (const suffix of [...SIDECARS, '']) rmSync(path + suffix, { force: true });
}

export class IndexFile {
  readonly facts: FactsStore;
  readonly manifests: Manifests;
  private readonly database: Database;
  private seen: Stats | undefined;
  private readonly walInode: number | undefined;

  /** With no path, the index is kept in memory. */
  constructor(readonly path?: string) {
    this.database = new Database(path ?? ':memory:', { busyMs: BUSY_MS });
    try {
      if (!ensureSchema(this.database)) throw new OtherSchema('it had another format');
      this.facts = new FactsStore(this.database);
      this.manifests = new Manifests(this.database);
      this.facts.refresh();
    } catch (error) {
      this.database.close();
      throw error;
    }
    this.walInode = path ? statOf(`${path}-wal`)?.ino : undefined;
    this.acceptFile();
    if (path) openFiles.add(this);
  }

  isUnchanged({ dev, ino, size, ctimeMs }: Stats): boolean {
    const { seen } = this;
    return seen?.dev === dev && seen.ino === ino && seen.size === size && seen.ctimeMs === ctimeMs;
  }

  /**
   * What has happened to the file since this process last wrote it. `rebuilt` means that another process has
   * made a new index there, and `written` that something wrote into it, as another process's checkpoint does.
   */
  condition(): 'intact' | 'deleted' | 'replaced' | 'rebuilt' | 'written' {
    if (!this.path) return 'intact';
    const stats = statOf(this.path);
    if (!stats) return 'deleted';
    const keptJournal = statOf(`${this.path}-wal`)?.ino === this.walInode;
    if (stats.ino !== this.seen?.ino) return keptJournal ? 'replaced' : 'rebuilt';
    if (!keptJournal) return 'replaced';
    return this.isUnchanged(stats) ? 'intact' : 'written';
  }

  /** Whether the database, read afresh from the disk, is sound. */
  verify(): boolean {
    this.database.exec('PRAGMA shrink_memory');
    const before = this.path ? statOf(this.path) : undefined;
    this.database.exec('BEGIN');
    let isSound: boolean;
    try {
      // The check alone would use what this connection remembers of the full-text index, from before another
      // process merged it, and call that damage. A search makes it look again.
      // guard: verify-afresh
      this.database.all("SELECT rowid FROM terms WHERE terms MATCH 'a' LIMIT 1");
      isSound = hasCurrentSchema(this.database) && this.database.value('PRAGMA quick_check(1)') === 'ok';
    } finally {
      this.database.rollBack();
    }
    this.seen = before;
    return isSound;
  }

  /** Runs writes of this process, so that they are not later taken for another's. */
  write<T>(work: () => T): T {
    const wasIntact = this.condition() === 'intact';
    const result = work();
    if (wasIntact) this.acceptFile();
    return result;
  }

  /** Moves the journal into the database after a large write. A reader in another process may put this off. */
  compact(): void {
    this.write(() => this.database.exec('PRAGMA busy_timeout = 0; PRAGMA wal_checkpoint(TRUNCATE)'));
    this.database.exec(`PRAGMA busy_timeout = ${BUSY_MS}`);
  }

  close(): void {
    openFiles.delete(this);
    this.database.close();
  }

  private acceptFile(): void {
    const stats = this.path ? statOf(this.path) : undefined;
    if (!this.seen || stats?.ino === this.seen.ino) this.seen = stats;
  }
}
