// A process's hold on an index database: the in-use lock, and for one in the cache, its entry and marker.
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from '../platform/errors.ts';
import { ensurePrivateFolder } from '../platform/files.ts';
import type { Home } from '../platform/home.ts';
import { type Lock, tryLock } from '../platform/lock.ts';
import { entriesFolder, entryOf, runFile, runFolder, stagingFolder } from './layout.ts';
import { readMarker, writeMarker } from './marker.ts';
import { volumeOf } from './volume.ts';

/** Other holders of these locks do only a rename or one small write. */
const LOCK_WAIT_MS = 3000;

export class Claim {
  readonly isManaged: boolean;
  private readonly entry: string | undefined;
  private inUse: Lock | undefined;
  private readonly marked = new Set<string>();

  constructor(
    private readonly home: Home,
    readonly path: string,
    private readonly schema: number,
  ) {
    this.entry = entryOf(home, path);
    this.isManaged = this.entry !== undefined;
  }

  /** Takes the in-use lock first, so that no cleanup can remove what is then created or opened. */
  claim(): void {
    this.marked.clear();
    if (!this.isClaimed()) {
      this.release();
      for (const folder of [this.home.cache, runFolder(this.home)]) ensurePrivateFolder(folder);
      this.inUse = this.lock('use', 'shared');
    }
    if (this.entry) this.createEntry(this.entry);
    else mkdirSync(dirname(this.path), { recursive: true });
  }

  isClaimed(): boolean {
    return this.inUse?.isInForce() === true;
  }

  /** Adds a root to the marker. Call it only once the root has been indexed, so that a failure leaves no trace. */
  markRoot(root: string): void {
    const { entry } = this;
    if (!entry || this.marked.has(root)) return;
    const volume = volumeOf(root);
    const lock = this.lock('marker', 'exclusive');
    try {
      const read = readMarker(entry);
      // Whose data an entry with no marker holds is not known, and writing a new one would be a guess.
      if ('marker' in read) {
        const others = read.marker.roots.filter(({ path }) => path !== root);
        const isRecorded = read.marker.roots.some((each) => each.path === root && each.volume.id === volume.id);
        if (!isRecorded) writeMarker(entry, { ...read.marker, roots: [...others, { path: root, volume }] });
      }
    } finally {
      lock.release();
    }
    this.marked.add(root);
  }

  release(): void {
    this.inUse?.release();
    this.inUse = undefined;
  }

  private lock(name: string, mode: 'shared' | 'exclusive'): Lock {
    const path = `${runFile(this.home, this.path)}.${name}`;
    const lock = tryLock(path, mode, LOCK_WAIT_MS);
    if (!lock) throw new Error(`another process holds ${path}`);
    return lock;
  }

  private createEntry(entry: string): void {
    if (existsSync(entry)) return;
    for (const folder of [entriesFolder(this.home), stagingFolder(this.home)]) ensurePrivateFolder(folder);
    const staged = mkdtempSync(join(stagingFolder(this.home), `${basename(entry)}~`));
    try {
      writeMarker(staged, { version: 1, schema: this.schema, roots: [] });
      renameSync(staged, entry);
    } catch (error) {
      // Another process made it first.
      if (errorCode(error) !== 'ENOTEMPTY' && errorCode(error) !== 'EEXIST') throw error;
    } finally {
      rmSync(staged, { recursive: true, force: true });
    }
  }
}
