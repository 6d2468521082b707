// A process's hold on an index database: the in-use lock, and for one in the cache, its entry and marker.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { errorCode } from '../platform/errors.ts';
import { ensurePrivateFolder } from '../platform/files.ts';
import type { Home } from '../platform/home.ts';
import type { Lock } from '../platform/lock.ts';
import { entriesFolder, entryOf, lockedAs, runFolder, stagingFolder, USED_FILE } from './layout.ts';
import { lockInUse, withMarkerLocked } from './locks.ts';
import { markerPath, readMarker, writeMarker } from './marker.ts';
import { isSameVolume, volumeOf } from './volume.ts';

export class Claim {
  readonly isManaged: boolean;
  private readonly entry: string | undefined;
  private inUse: Lock | undefined;
  /** For each root, the version of the marker that was seen to name it. */
  private readonly marked = new Map<string, string>();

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
    if (!this.isClaimed()) {
      this.release();
      for (const folder of [this.home.cache, runFolder(this.home)]) ensurePrivateFolder(folder);
      this.inUse = lockInUse(this.home, lockedAs(this.home, this.path));
    }
    if (this.entry) this.createEntry(this.entry);
    else mkdirSync(dirname(this.path), { recursive: true });
  }

  isClaimed(): boolean {
    return this.inUse?.isInForce() === true;
  }

  /**
   * Records that a root was answered from this entry: the time, and the root in the marker. Call it only once
   * the root has been indexed, so that a failure adds nothing.
   */
  recordUse(root: string): void {
    const { entry } = this;
    if (!entry) return;
    touch(join(entry, USED_FILE));
    // A cleanup may have taken the root out while it was gone for a time.
    if (this.marked.get(root) === markerVersion(entry)) return;
    const volume = volumeOf(root);
    withMarkerLocked(this.home, this.path, () => {
      const read = readMarker(entry);
      // Whose data an entry with no marker holds is not known, and writing a new one would be a guess.
      if (
        'marker' in read &&
        !read.marker.roots.some((each) => each.path === root && isSameVolume(each.volume, volume))
      ) {
        const others = read.marker.roots.filter(({ path }) => path !== root);
        writeMarker(entry, { ...read.marker, roots: [...others, { path: root, volume }] });
      }
      this.marked.set(root, markerVersion(entry));
    });
  }

  markedRoots(): string[] {
    const read = this.entry ? readMarker(this.entry) : undefined;
    return read && 'marker' in read ? read.marker.roots.map(({ path }) => path) : [];
  }

  release(): void {
    this.inUse?.release();
    this.inUse = undefined;
  }

  private createEntry(entry: string): void {
    // The rename below also takes the place of an entry that someone has emptied.
    if (existsSync(entry) && readdirSync(entry).length > 0) return;
    for (const folder of [entriesFolder(this.home), stagingFolder(this.home)]) ensurePrivateFolder(folder);
    const staged = mkdtempSync(join(stagingFolder(this.home), `${basename(entry)}~new-`));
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

function touch(path: string): void {
  const now = new Date();
  if (!existsSync(path)) writeFileSync(path, '', { mode: 0o600 });
  utimesSync(path, now, now);
}

function markerVersion(entry: string): string {
  const stats = statSync(markerPath(entry), { throwIfNoEntry: false });
  return `${stats?.ino} ${stats?.size} ${stats?.ctimeMs}`;
}
