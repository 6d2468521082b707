// Facts by content. Any process may add to them; each keeps a copy of which contents exist.
import { LRUCache } from 'lru-cache';
import { build } from '../../platform/build.ts';
import { errorMessage } from '../../platform/errors.ts';
import type { Database } from '../../platform/sqlite.ts';
import { TERM_PREFIXES, type TermKind, term } from '../facts/terms.ts';
import { type StoredFacts, unpack } from '../facts/unpack.ts';
import type { Analysis } from '../parse/messages.ts';
import { contentKey } from '../tree/content.ts';

export interface Stored {
  id: number;
  key: string;
  gap: string | undefined;
  failed: boolean;
}

export interface Analysed {
  hash: string;
  dialect: string;
  analysis: Analysis;
}

/** Stored facts are missing or do not unpack. */
export class FactsDamaged extends Error {}

/** Another process removed facts that a query was using. */
export class FactsRemoved extends Error {
  constructor() {
    super('another process kept removing facts during the query');
  }
}

interface Row {
  id: number;
  hash: string;
  dialect: string;
  gap: string | null;
  failed: number;
}

const UNPACKED_BYTES = 200 * 1024 * 1024;

const HOUR_MS = 3_600_000;

export class FactsStore {
  /** Counts the changes to which contents exist. */
  version = 0;
  /** Each set here is given the key of every content that another process is found to have removed. */
  readonly removalWatchers = new Set<Set<string>>();
  private usedAtMs = 0;
  private readonly byKey = new Map<string, Stored>();
  private readonly byId = new Map<number, Stored>();
  private dataVersion: number | undefined;
  private readonly unpacked = new LRUCache<number, StoredFacts>({
    maxSize: UNPACKED_BYTES,
    sizeCalculation: ({ heapBytes }) => heapBytes,
  });

  constructor(private readonly database: Database) {}

  /** Catches up with other processes. */
  refresh(): void {
    const dataVersion = this.database.value<number>('PRAGMA data_version');
    if (dataVersion === this.dataVersion) return;
    const rows = this.database.all<Row>(
      'SELECT id, lower(hex(hash)) AS hash, dialect, gap, failed FROM contents WHERE extractor = ?',
      build.extractor,
    );
    const known = [...this.byId.values()];
    this.byId.clear();
    this.byKey.clear();
    for (const row of rows)
      this.note({ id: row.id, key: contentKey(row), gap: row.gap ?? undefined, failed: row.failed === 1 });
    this.dataVersion = dataVersion;
    this.version++;
    for (const { id, key } of known) {
      if (!this.byId.has(id)) for (const watcher of this.removalWatchers) watcher.add(key);
    }
  }

  /** Keeps this build's facts from being collected as those of a build that nobody runs. */
  noteUse(): void {
    const nowMs = Date.now();
    if (nowMs - this.usedAtMs < HOUR_MS) return;
    const latest = this.database.all<{ version: string; used: number }>(
      'SELECT version, used FROM extractors ORDER BY used DESC LIMIT 1',
    );
    if (!latest.some(({ version, used }) => version === build.extractor && nowMs - used < HOUR_MS)) {
      this.database.run('INSERT OR REPLACE INTO extractors VALUES (?, ?)', build.extractor, nowMs);
    }
    this.usedAtMs = nowMs;
  }

  get(key: string): Stored | undefined {
    return this.byKey.get(key);
  }

  facts({ id }: Stored): StoredFacts {
    let facts = this.unpacked.get(id);
    if (facts) return facts;
    const packed = this.database.value<Uint8Array>('SELECT packed FROM facts WHERE content = ?', id);
    if (!packed) this.refresh();
    if (!this.byId.has(id)) throw new FactsRemoved();
    try {
      facts = unpack(packed ?? new Uint8Array());
    } catch (error) {
      throw new FactsDamaged(`stored facts are ${packed ? `damaged: ${errorMessage(error)}` : 'missing'}`);
    }
    this.unpacked.set(id, facts);
    return facts;
  }

  dropUnpacked(): void {
    this.unpacked.clear();
  }

  /** The contents that are filed under a name, in any worktree. */
  filedUnder(kind: TermKind, name: string): Stored[] {
    const rows = this.database.all<{ id: number }>(
      'SELECT rowid AS id FROM terms WHERE terms MATCH ?',
      `"${term(kind, name)}"`,
    );
    return rows.flatMap(({ id }) => this.byId.get(id) ?? []);
  }

  /** Every defined name in any worktree, with its ASCII letters in lower case. */
  definedNames(): string[] {
    const prefix = TERM_PREFIXES.defines;
    const after = String.fromCharCode(prefix.charCodeAt(0) + 1);
    const rows = this.database.all<{ term: string }>(
      'SELECT term FROM vocabulary WHERE term > ? AND term < ?',
      prefix,
      after,
    );
    return rows.map((row) => row.term.slice(prefix.length));
  }

  /** Stores a batch in one transaction. Content that another process stored meanwhile is left as it is. */
  add(batch: Analysed[]): void {
    const stored = this.database.transaction(() => batch.map((each) => this.insert(each)));
    for (const each of stored) this.note(each);
    this.version++;
  }

  remove(contents: Stored[]): void {
    this.database.transaction(() =>
      deleteContents(
        this.database,
        contents.map(({ id }) => id),
      ),
    );
    for (const { id, key } of contents) {
      this.byId.delete(id);
      this.byKey.delete(key);
    }
    this.version++;
  }

  private insert({ hash, dialect, analysis: { packed, terms, gap, failed } }: Analysed): Stored {
    const identity = [build.extractor, Buffer.from(hash, 'hex'), dialect];
    const key = contentKey({ hash, dialect });
    const [existing] = this.database.all<Row>(
      'SELECT id, gap, failed FROM contents WHERE extractor = ? AND hash = ? AND dialect = ?',
      ...identity,
    );
    if (existing) return { id: existing.id, key, gap: existing.gap ?? undefined, failed: existing.failed === 1 };
    const insert = 'INSERT INTO contents (extractor, hash, dialect, gap, failed) VALUES (?, ?, ?, ?, ?)';
    const { id } = this.database.run(insert, ...identity, gap ?? null, Number(failed));
    this.database.run('INSERT INTO facts (content, packed) VALUES (?, ?)', id, packed);
    this.database.run('INSERT INTO terms (rowid, term) VALUES (CAST(? AS INTEGER), ?)', id, terms);
    return { id, key, gap, failed };
  }

  private note(stored: Stored): void {
    this.byId.set(stored.id, stored);
    this.byKey.set(stored.key, stored);
  }
}

/** Must run inside a transaction. */
export function deleteContents(database: Database, ids: number[]): void {
  for (const id of ids) {
    database.run('DELETE FROM contents WHERE id = ?', id);
    database.run('DELETE FROM facts WHERE content = ?', id);
    database.run('DELETE FROM terms WHERE rowid = CAST(? AS INTEGER)', id);
  }
}
