// One index database and the worktrees that are asked about through it. Every question goes through `ask`:
// past the barrier, onto a view of that moment, and back with the evidence for its receipt.
import { isDeepStrictEqual } from 'node:util';
import { LRUCache } from 'lru-cache';
import { remember } from '../platform/collections.ts';
import { errorMessage } from '../platform/errors.ts';
import type { GitUser } from '../platform/git-user.ts';
import type { Evidence, Progress } from '../protocol/receipt.ts';
import { Analyser } from './analyser.ts';
import { ParserPool } from './parse/pool.ts';
import { Catalogue } from './query/catalogue.ts';
import { OtherFiles } from './query/other-files.ts';
import { View } from './query/view.ts';
import { FactsRemoved } from './store/facts-store.ts';
import type { IndexFile } from './store/index-file.ts';
import { type IndexPlace, Storage } from './store/storage.ts';
import { Contents, FileMoved } from './tree/content.ts';
import { Lister } from './tree/listing.ts';
import type { Snapshot } from './tree/snapshot.ts';
import { TreeRules, type TreeSettings } from './tree/tree-rules.ts';
import { TRUSTED_MS, Watcher } from './tree/watcher.ts';
import { type Tree, Worktree } from './tree/worktree.ts';

export interface CodeIndexOptions {
  place: IndexPlace;
  /** Whether a path is one of Candor's own files, which must never be read as part of a tree. */
  isOwn(absolutePath: string): boolean;
  /** Whether to analyse the rest of a tree after answering. Only a long-lived process should. */
  background: boolean;
}

export interface Question<Result> {
  root: string;
  user: GitUser;
  settings: TreeSettings;
  /** How long to wait for analysis before answering `behind`. */
  waitMs: number;
  /** How long a parser may take over one file. */
  parseMs: number;
  mayWatch: boolean;
  onProgress(progress: Progress): void;
  answer(view: View): Promise<Result>;
  /** Filled in as it is learnt, so that an error has a receipt too. */
  evidence: Evidence;
}

/** A tree that changes under this many attempts in a row is answered as `behind`. */
const ATTEMPTS = 4;
const WORKTREES_KEPT = 64;
/** For this long after a question, its tree is swept in the background whenever the watcher's word runs out. */
const IN_USE_MS = 300_000;

/** A sweep under way must not set its watches again. */
function retire(worktree: Worktree): void {
  worktree.mayWatch = false;
  worktree.watcher.close();
}

export class CodeIndex {
  private readonly storage: Storage;
  private readonly contents = new Contents();
  private readonly pool = new ParserPool(() => this.parseMs);
  private readonly worktrees = new LRUCache<string, Worktree>({
    max: WORKTREES_KEPT,
    dispose: (worktree) => retire(worktree),
  });
  private readonly catalogues = new WeakMap<Snapshot, Catalogue>();
  private readonly otherFiles = new WeakMap<Worktree, OtherFiles>();
  private readonly asked = new WeakMap<Worktree, number>();
  private analyser: Analyser | undefined;
  private parseMs = 0;
  private backlogFailure: string | undefined;
  private isClosed = false;

  constructor(private readonly options: CodeIndexOptions) {
    this.storage = new Storage(options.place);
  }

  get isOnDisk(): boolean {
    return this.storage.isOnDisk;
  }

  async ask<Result>(question: Question<Result>): Promise<Result> {
    this.parseMs = question.parseMs;
    const deadline = performance.now() + question.waitMs;
    const { evidence } = question;
    try {
      for (let attempt = 1; ; attempt++) {
        const index = this.storage.current();
        try {
          return await this.attempt(question, index, deadline, attempt >= ATTEMPTS);
        } catch (error) {
          const mayRetry =
            error instanceof FileMoved || error instanceof FactsRemoved || this.storage.recover(error, index);
          if (!mayRetry || attempt > ATTEMPTS || this.isClosed) throw error;
        }
      }
    } finally {
      const backlog = this.backlogFailure ? [`background analysis stopped: ${this.backlogFailure}`] : [];
      this.backlogFailure = undefined;
      evidence.newIndex = this.storage.takeIsNew() || undefined;
      evidence.notes = [...(evidence.notes ?? []), ...this.storage.takeNotes(), ...backlog];
    }
  }

  /** Does, between questions, what the next one would otherwise have to. */
  tend(): void {
    this.storage.tend();
    for (const worktree of this.worktrees.values()) {
      const isInUse = performance.now() - (this.asked.get(worktree) ?? 0) < IN_USE_MS;
      if (!isInUse || (worktree.watcher.ageMs ?? 0) < TRUSTED_MS * 0.8) continue;
      worktree.watcher.distrust();
      // A failure leaves the watcher distrusted, so the next question meets it again and reports it.
      void Promise.allSettled([worktree.sweep()]);
    }
  }

  /** Frees what is kept in memory about a root. */
  forget(root: string): void {
    for (const [key, worktree] of [...this.worktrees]) if (worktree.root === root) this.worktrees.delete(key);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.worktrees.clear();
    await this.pool.close();
    this.storage.finish();
  }

  private async attempt<Result>(
    question: Question<Result>,
    index: IndexFile,
    deadline: number,
    isLast: boolean,
  ): Promise<Result> {
    const worktree = this.worktree(question, index);
    worktree.mayWatch = question.mayWatch;
    this.asked.set(worktree, performance.now());
    const tree = await worktree.sweep();
    index.write(() => {
      index.manifests.save(tree.root, worktree.files, worktree.unsaved);
      index.facts.noteUse();
    });
    worktree.unsaved.clear();
    index.facts.refresh();

    if (this.analyser?.index !== index) this.analyser = new Analyser(index, this.pool, this.contents);
    const { analyser, contents } = this;
    const catalogue = this.catalogue(tree, index);
    this.pool.expect(catalogue.pendingBytes());
    const view = new View({
      tree,
      catalogue,
      analyser,
      contents,
      otherFiles: remember(this.otherFiles, worktree, () => new OtherFiles()),
      deadline,
      toleratesChange: isLast,
      onProgress: question.onProgress,
    });
    const removed = new Set<string>();
    index.facts.removalWatchers.add(removed);
    try {
      const result = await view.complete(question.answer);
      index.facts.refresh();
      // A file whose facts were collected meanwhile may have been passed over as not having the name.
      if ([...removed].some((key) => tree.snapshot.byContent.has(key))) throw new FactsRemoved();
      return result;
    } catch (error) {
      // Perhaps by a write that raised no event.
      if (error instanceof FileMoved) worktree.watcher.distrust();
      throw error;
    } finally {
      index.facts.removalWatchers.delete(removed);
      Object.assign(question.evidence, view.account.evidence());
      if (this.options.background && !this.isClosed) this.workOffBacklog(tree, catalogue, analyser);
    }
  }

  /** Callers with different git settings may see different files in one root. */
  private worktree({ root, user, settings }: Question<unknown>, index: IndexFile): Worktree {
    const key = JSON.stringify([root, user]);
    // guard: tree-settings
    if (!isDeepStrictEqual(this.worktrees.get(key)?.lister.rules.settings, settings)) this.worktrees.delete(key);
    return remember(this.worktrees, key, () => {
      const watcher = new Watcher(root);
      const lister = new Lister(root, user, this.options.isOwn, watcher, new TreeRules(root, settings));
      return new Worktree(root, index.manifests.load(root), this.contents, lister, watcher);
    });
  }

  private catalogue({ snapshot }: Tree, index: IndexFile): Catalogue {
    const known = this.catalogues.get(snapshot);
    const catalogue = known?.store === index.facts ? known : new Catalogue(snapshot, index.facts);
    this.catalogues.set(snapshot, catalogue);
    return catalogue;
  }

  private workOffBacklog({ root }: Tree, catalogue: Catalogue, analyser: Analyser): void {
    if (catalogue.isQueued) return;
    catalogue.isQueued = true;
    // After the reply has gone out.
    setImmediate(async () => {
      try {
        const pending = this.isClosed ? [] : catalogue.pending();
        await analyser.analyse(root, pending, false);
        if (pending.length > 0 && analyser.isIdle && !this.isClosed) {
          this.pool.expect(0);
          analyser.index.compact();
        }
      } catch (error) {
        if (analyser === this.analyser) this.backlogFailure = errorMessage(error);
      }
      catalogue.isQueued = false;
    });
  }
}
