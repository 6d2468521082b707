// The freshness barrier. `sweep` resolves to a view of the root that holds every write which had finished
// when it was called.
import { lstatSync } from 'node:fs';
import { remember } from '../../platform/collections.ts';
import { isMissing } from '../../platform/errors.ts';
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { isUnchanged } from '../../platform/stamp.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { fileNameOf, folderOf } from '../folders.ts';
import { configsUsedBy, isConfig } from '../languages/registry.ts';
import { gapsOf } from './absent.ts';
import { CONFIG, type Contents, FileMoved, isReadable, TOO_LARGE, type TreeFile, unreadable } from './content.ts';
import { linkGaps } from './links.ts';
import type { Lister, Listing } from './listing.ts';
import { Snapshot } from './snapshot.ts';
import type { TreeRules } from './tree-rules.ts';
import type { Watcher } from './watcher.ts';

export interface Tree {
  root: string;
  listing: Listing;
  snapshot: Snapshot;
  rules: TreeRules;
  /** Code of the project that is not on the disk, or is behind a link. It could matter to any answer. */
  missing: Gap[];
  /** How many files `index.exclude` leaves out. This walks the tree again. */
  countExcluded(): Promise<number>;
  /** `watcher` if some of it was passed over on the kernel's word. */
  checkedBy: 'sweep' | 'watcher';
}

interface Candidate {
  path: string;
  absolute: string;
  /** Unknown for a file with no extension, which may be a script. */
  dialect: string | undefined;
}

interface ConfigFile {
  hash: string;
  text: string;
  uses: string[];
}

export class Worktree {
  /** Paths whose entry in `files` has changed or gone since the owner last cleared this. */
  readonly unsaved = new Set<string>();

  private readonly candidates = new WeakMap<readonly string[], Candidate[]>();
  private configs = new Map<string, ConfigFile>();
  /** The inodes of files with several hard links. A write through another link raises no event in this one's folder. */
  private readonly sharedInodes = new Set<number>();
  /** Whether it may use the watcher. */
  mayWatch = false;

  private snapshot: Snapshot | undefined;
  private last: Tree | undefined;
  private running: Promise<unknown> = Promise.resolve();
  private queued: Promise<Tree> | undefined;

  constructor(
    readonly root: string,
    /** The manifest: every source and config file as last seen, at first by an earlier process. */
    readonly files: Map<string, TreeFile>,
    private readonly contents: Contents,
    readonly lister: Lister,
    readonly watcher: Watcher,
  ) {}

  /** A sweep under way may have passed a file before it was written, so callers share only the next one. */
  sweep(): Promise<Tree> {
    this.queued ??= this.running.then(() => {
      // guard: barrier
      this.queued = undefined;
      const sweep = this.look();
      this.running = Promise.allSettled([sweep]);
      return sweep;
    });
    return this.queued;
  }

  private async look(): Promise<Tree> {
    const { root, last, lister, watcher } = this;
    try {
      // A process that asks only once would pay for watches that it never uses.
      const quiet = await watcher.begin(this.mayWatch && last !== undefined);
      const listing = await lister.list(quiet === 'all');
      if (quiet === 'none') this.sharedInodes.clear();
      const shared = this.sharedInodes.size;
      const isAsBefore = last && listing.folders === last.listing.folders && shared === 0;
      let snapshot = isAsBefore ? last.snapshot : await this.inspect(listing);
      // A new link may be to a file that had been passed over by then.
      if (quiet !== 'none' && this.sharedInodes.size > shared) snapshot = await this.inspect(listing);
      const { rules } = lister;
      const absent = gapsOf(listing.absent.filter(({ mayHoldCode }) => mayHoldCode));
      this.last = {
        root,
        listing,
        snapshot,
        rules,
        missing: [...absent, ...linkGaps(root, listing.links, snapshot, rules)],
        countExcluded: () => lister.countExcluded(),
        checkedBy: quiet === 'none' ? 'sweep' : 'watcher',
      };
      return this.last;
    } catch (error) {
      // What this sweep had heard of, it may not have looked at.
      watcher.distrust();
      throw error;
    }
  }

  private async inspect(listing: Listing): Promise<Snapshot> {
    const present = new Set<string>();
    const configs = new Map<string, ConfigFile>();
    const check = (candidate: Candidate, isQuiet = false): void => {
      const file = this.refresh(candidate, isQuiet);
      if (file) present.add(file.path);
      if (file?.dialect === CONFIG) this.readConfig(candidate, file, configs);
    };
    for (const folder of listing.folders) {
      const isQuiet = this.watcher.isQuiet(folderOf(folder[0] ?? ''));
      for (const candidate of remember(this.candidates, folder, () => this.candidatesIn(folder))) {
        check(candidate, isQuiet);
        if (sliceIsUp()) await breathe();
      }
    }
    // A config may build on a file of any name. The iterator also reaches the ones added here.
    const followed = new Set<string>();
    for (const { uses } of configs.values()) {
      for (const name of uses.filter((each) => !isConfig(each) && !followed.has(each))) {
        followed.add(name);
        const paths = listing.folders.flat().filter((path) => fileNameOf(path) === name && !present.has(path));
        for (const path of paths) check({ path, absolute: `${this.root}/${path}`, dialect: CONFIG });
      }
    }
    this.configs = configs;
    if (present.size < this.files.size) {
      for (const path of this.files.keys()) if (!present.has(path)) this.record(path, undefined);
    }
    this.snapshot ??= new Snapshot(this.files.values(), new Map([...configs].map(([path, { text }]) => [path, text])));
    return this.snapshot;
  }

  private candidatesIn(paths: readonly string[]): Candidate[] {
    return paths.flatMap((path) => {
      const name = fileNameOf(path);
      const dialect = isConfig(name) ? CONFIG : this.lister.rules.dialectOf(name);
      return dialect === undefined && name.includes('.') ? [] : { path, absolute: `${this.root}/${path}`, dialect };
    });
  }

  private refresh({ path, absolute, dialect }: Candidate, isQuiet = false): TreeFile | undefined {
    const known = this.files.get(path);
    // guard: watcher-hard-links
    if (isQuiet && known?.stamp.settled && !this.sharedInodes.has(known.stamp.ino)) return known;
    let file: TreeFile | undefined;
    try {
      const stats = lstatSync(absolute);
      if (stats.nlink > 1) this.sharedInodes.add(stats.ino);
      if (known && isUnchanged(known.stamp, stats) && (!dialect || !known.dialect || known.dialect === dialect))
        return known;
      file = this.contents.inspect(this.root, path, stats.size, dialect);
    } catch (error) {
      file = isMissing(error) ? undefined : unreadable(path, dialect, error);
    }
    return file && this.record(path, file);
  }

  private record(path: string, file: TreeFile | undefined): TreeFile | undefined {
    const known = this.files.get(path);
    if (known && file && isSameContent(known, file)) {
      // Only the stamp is new, so the snapshot stands. A stamp is of use to the next process once it has settled.
      known.stamp = file.stamp;
      if (file.stamp.settled) this.unsaved.add(path);
      return known;
    }
    if (file) this.files.set(path, file);
    else this.files.delete(path);
    this.unsaved.add(path);
    this.snapshot = undefined;
    return file;
  }

  private readConfig(candidate: Candidate, file: TreeFile, into: Map<string, ConfigFile>, attempts = 3): void {
    if (!isReadable(file)) return;
    const { path, hash } = file;
    const known = this.configs.get(path);
    try {
      const text = known?.hash === hash ? known.text : this.contents.lines(this.root, file).text;
      into.set(path, known?.hash === hash ? known : { hash, text, uses: configsUsedBy(text) });
    } catch (error) {
      if (!(error instanceof FileMoved) || attempts === 0) throw error;
      const again = this.refresh(candidate);
      if (again) this.readConfig(candidate, again, into, attempts - 1);
    }
  }
}

function isSameContent(a: TreeFile, b: TreeFile): boolean {
  // Nothing but its stamp says whether a file that is too large to hash has changed.
  return a.hash === b.hash && a.dialect === b.dialect && a.problem === b.problem && a.problem !== TOO_LARGE;
}
