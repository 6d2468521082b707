// What a question sees: one snapshot, with facts fetched or parsed on demand. Whatever it
// cannot supply goes into the account.
import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { append, remember } from '../../platform/collections.ts';
import { unlessMissing } from '../../platform/errors.ts';
import { breathe, finishesBy, sliceIsUp } from '../../platform/pace.ts';
import { isUnchanged } from '../../platform/stamp.ts';
import { Lines } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Progress } from '../../protocol/receipt.ts';
import type { Analyser } from '../analyser.ts';
import { type TermKind, wordPattern } from '../facts/terms.ts';
import type { StoredFacts } from '../facts/unpack.ts';
import { fileNameOf, folderOf, isUnder } from '../folders.ts';
import type { Language, ModuleTarget } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import { type Def, type Grouping, type Place, type Sources, Unit } from '../resolve/referents.ts';
import { Resolver } from '../resolve/resolver.ts';
import type { FactsStore } from '../store/facts-store.ts';
import { type Contents, contentKey, FileMoved, isReadable, type ReadableFile, TOO_LARGE } from '../tree/content.ts';
import { couldContain } from '../tree/large-files.ts';
import type { Tree } from '../tree/worktree.ts';
import { Account } from './account.ts';
import { type Catalogue, merged } from './catalogue.ts';
import { holding, matching } from './cold-scan.ts';
import { Headroom } from './memory.ts';
import { Namesakes } from './namesakes.ts';
import type { OtherFiles } from './other-files.ts';

interface Setting {
  tree: Tree;
  catalogue: Catalogue;
  analyser: Analyser;
  contents: Contents;
  otherFiles: OtherFiles;
  /** On the `performance.now()` clock. */
  deadline: number;
  /** Whether a file that changes under the question makes it `behind`, rather than ask again. */
  toleratesChange: boolean;
  onProgress(progress: Progress): void;
}

const TOO_LATE = 'not analysed in the time allowed; ask again, or run `candor index`';
/** Files that were analysed just in time are still examined. */
const GRACE_MS = 10_000;

const searchKey = (name: string, folder: string | undefined): string =>
  folder === undefined ? name : `${name}\0${folder}`;

export class View implements Sources {
  readonly tree: Tree;
  readonly store: FactsStore;
  readonly otherFiles: OtherFiles;
  readonly account: Account;
  readonly headroom: Headroom;
  resolver = new Resolver(this);
  private readonly units = new Map<string, Unit>();
  /** Files that resolution asked for in this round. */
  private readonly wanted: Set<ReadableFile>;
  /** Names whose definitions resolution asked for in this round, by the folder that it asked about, if any. */
  private readonly wantedNames: Map<string | undefined, string[]>;
  private namesakes: Namesakes;
  private readonly cited = new Set<ReadableFile>();
  private readonly scanned: Set<string>;

  private readonly search = (file: ReadableFile): Buffer => this.bytes(file, { isOnlySearched: true });
  private readonly progress: Progress = { done: 0, total: 0 };

  constructor(
    private readonly setting: Setting,
    whole?: View,
  ) {
    this.tree = setting.tree;
    this.store = setting.catalogue.store;
    this.otherFiles = setting.otherFiles;
    this.account = whole?.account ?? new Account(setting.tree);
    this.wanted = whole?.wanted ?? new Set();
    this.wantedNames = whole?.wantedNames ?? new Map();
    this.scanned = whole?.scanned ?? new Set();
    this.headroom =
      whole?.headroom ?? new Headroom([() => this.store.dropUnpacked(), () => setting.catalogue.dropKept()]);
    this.namesakes = new Namesakes(setting.catalogue, this, whole?.namesakes);
  }

  /** A view for the same question, whose units and definitions are its own and go when it does. */
  apart(): View {
    return new View(this.setting, this);
  }

  /** What questions of one kind share for as long as the tree and its facts stay as they are. */
  kept<T extends object>(Kind: new () => T): T {
    return this.pending().length > 0 ? new Kind() : this.setting.catalogue.kept(Kind);
  }

  /** Runs a question until resolution has asked for no file that was not analysed yet. */
  async complete<Result>(answer: (view: View) => Promise<Result>): Promise<Result> {
    for (;;) {
      const result = await answer(this);
      if (this.wanted.size + this.wantedNames.size === 0) return result;
      const wanted = [...this.wanted];
      this.wanted.clear();
      await this.require(wanted);
      await Promise.all([...this.wantedNames].map(([folder, names]) => this.analyseContaining(names, folder)));
      this.wantedNames.clear();
      this.namesakes = new Namesakes(this.setting.catalogue, this);
      this.resolver = new Resolver(this);
      // Gaps come from the last round alone, so that a cold index reports the same as a warm one.
      this.account.gaps.clear();
    }
  }

  pending(): ReadableFile[] {
    return this.setting.catalogue.pending();
  }

  /** Has files analysed ahead of the backlog. Those that are not ready in time make the answer `behind`. */
  async require(files: ReadableFile[], deadline: number = this.setting.deadline): Promise<void> {
    const { moved, late } = await this.analyse(
      files.filter(({ path }) => !this.account.goesWithout(path)),
      deadline,
    );
    for (const { path } of moved) this.noteMoved(new FileMoved(path));
    this.account.goWithout(late, TOO_LATE);
  }

  /** Has files analysed if that can be done by the deadline. Returns those for which it could not. */
  async analyse(files: ReadableFile[], deadline: number): Promise<{ moved: ReadableFile[]; late: ReadableFile[] }> {
    const lacksFacts = (file: ReadableFile): boolean => !this.store.get(contentKey(file));
    const needed = files.filter(lacksFacts);
    if (needed.length === 0) return { moved: [], late: [] };
    this.progress.total += needed.length;
    const work = this.setting.analyser.analyse(this.tree.root, needed, true, () => {
      this.progress.done++;
      this.setting.onProgress(this.progress);
    });
    return (await finishesBy(work, deadline))
      ? { moved: await work, late: [] }
      : { moved: [], late: needed.filter(lacksFacts) };
  }

  /** Every file that defines or mentions one of the names, or imports by one of the keys, in path order. */
  async unitsWith(kind: TermKind, names: string[]): Promise<Unit[]> {
    await this.accountFor(names);
    const units: Unit[] = [];
    for (const { path } of this.filesUnder(kind, names)) {
      const unit = this.load(path);
      if (unit) units.push(unit);
      if (sliceIsUp()) await breathe();
    }
    return units;
  }

  /** Has the files that hold one of the names analysed. Any for which that fails becomes a gap. */
  async accountFor(names: string[]): Promise<void> {
    await this.analyseContaining(names);
    // A file with a gap is filed under all its words, and any of them may be a definition or an import.
    const pattern = wordPattern(names);
    for (const file of names.includes('') || !this.setting.catalogue.hasGaps()
      ? []
      : this.filesUnder('mentions', names)) {
      const gap = this.store.get(contentKey(file))?.gap;
      // guard: gaps
      if (gap && pattern.test(this.lines(file.path).text)) this.account.gaps.set(file.path, gap);
    }
    await this.noteUnread(names);
  }

  importKeysOf({ path, language }: Unit): string[] {
    return this.setting.catalogue.rules(language).importKeys?.(path) ?? [];
  }

  /** The files that could import this one by a specifier that leads to it. */
  async importersOf(module: Unit): Promise<Unit[]> {
    const keys = this.importKeysOf(module);
    // `.` and `..` hold no word to search for, and come from the same package's folder or below.
    if (keys.includes('')) {
      const near = this.pending().filter((file) => isUnder(folderOf(folderOf(module.path)), file.path));
      await this.require(await matching(near, /['"`](\.\.?\/)*\.\.?\/?['"`]/, this.search));
    }
    return keys.length > 0 ? this.unitsWith('imports', keys) : [];
  }

  /** A file that the answer rests on. If it has a gap, so does the answer. */
  unit(path: string): Unit | undefined {
    const gap = this.noteGap(path);
    const unit = this.load(path);
    // A file of which only the words are known says nothing about what it does not export.
    return gap && !unit?.facts.symbols.length && !unit?.facts.exports.length ? undefined : unit;
  }

  noteGap(path: string): string | undefined {
    const file = this.tree.snapshot.sources.get(path);
    const gap = file && (isReadable(file) ? this.store.get(contentKey(file))?.gap : file.problem);
    if (gap) this.account.gaps.set(path, gap);
    return gap;
  }

  /** A file's facts, where a gap in them would not make the answer less complete. */
  load(path: string): Unit | undefined {
    const known = this.units.get(path);
    const file = known ? undefined : this.tree.snapshot.sources.get(path);
    if (!file || !isReadable(file)) return known;
    const facts = this.peek(file);
    const language = languageOf(file.dialect);
    return facts && language && remember(this.units, path, () => new Unit(path, facts, language));
  }

  /** As `load`, but the view does not hold on to them. */
  peek(file: ReadableFile): StoredFacts | undefined {
    const stored = this.store.get(contentKey(file));
    if (!stored && !this.account.goesWithout(file.path)) this.wanted.add(file);
    this.headroom.check();
    return stored && this.store.facts(stored);
  }

  /** The facts of other content than the path now has. They are for looking at, and take no part in resolution. */
  async unitOf(path: string, dialect: string, bytes: Buffer): Promise<Unit | undefined> {
    const language = languageOf(dialect);
    const file = this.setting.contents.adopt(path, dialect, bytes);
    const { late } = bytes.length > LIMITS.fileBytes ? { late: [] } : await this.analyse([file], this.setting.deadline);
    this.account.goWithout(late, TOO_LATE);
    const stored = this.store.get(contentKey(file));
    const why = stored ? stored.gap : 'not analysed';
    if (why) this.account.gaps.set(path, `its earlier version: ${why}`);
    return stored && language && new Unit(path, this.store.facts(stored), language);
  }

  bytes(file: ReadableFile, options?: { isOnlySearched: boolean }): Buffer {
    try {
      return this.setting.contents.bytes(this.tree.root, file, options);
    } catch (error) {
      this.noteMoved(error);
      return Buffer.alloc(0);
    }
  }

  definitionsOf(name: string, language: Language, place?: Place): Def[] {
    return this.namesakes.of(name, language, place);
  }

  someDefinition(name: string, language: Language, passes: (def: Def) => boolean): boolean {
    return this.namesakes.some(name, language, passes);
  }

  definitionsInGroups(name: string, language: Language, groups: string[], grouping: Grouping): Def[] {
    return this.namesakes.inGroups(name, language, groups, grouping);
  }

  usersOf(name: string): Unit[] {
    this.want(name, undefined);
    return this.filesUnder('mentions', [name]).flatMap(({ path }) => this.load(path) ?? []);
  }

  resolveModule(from: Unit, specifier: string): ModuleTarget {
    const { target, gaps } = this.setting.catalogue.resolve(from.language, from.path, specifier);
    for (const { path, why } of gaps) this.account.gaps.set(path, why);
    const isLinked = target.is === 'outside' && this.startsAtLink(from.path, specifier);
    if (target.is === 'unknown' || isLinked) this.noteLinks(specifier);
    return isLinked ? { is: 'unknown' } : target;
  }

  submodule(language: Language, path: string, name: string): string | undefined {
    return this.setting.catalogue.rules(language).submodule?.(path, name);
  }

  /** The text of a source file as the barrier saw it. */
  lines(path: string): Lines {
    const file = this.tree.snapshot.sources.get(path);
    try {
      if (file && isReadable(file)) {
        // guard: watcher-cited-files
        this.checkCited(file);
        return this.setting.contents.lines(this.tree.root, file);
      }
    } catch (error) {
      this.noteMoved(error);
    }
    return new Lines('');
  }

  /** Lets the daemon answer others. Says whether there is still time to look at a file. */
  async hasTimeFor(file: { path: string }, remedy = 'narrow the question with path:name'): Promise<boolean> {
    if (sliceIsUp()) await breathe();
    this.headroom.check();
    // guard: walk-deadline
    if (performance.now() < this.setting.deadline + GRACE_MS) return true;
    this.account.goWithout([file], `not examined in the time allowed; ${remedy}`);
    return false;
  }

  /** The watcher misses a write that raises no event, so a file that the answer quotes is looked at itself. */
  private checkCited(file: ReadableFile): void {
    if (this.tree.checkedBy === 'sweep' || this.cited.has(file)) return;
    this.cited.add(file);
    const stats = unlessMissing(() => lstatSync(join(this.tree.root, file.path)));
    if (!stats || !isUnchanged({ ...file.stamp, settled: true }, stats)) throw new FileMoved(file.path);
  }

  filesUnder(kind: TermKind, names: string[]): ReadableFile[] {
    return merged(names.map((name) => this.setting.catalogue.filesUnder(kind, name)));
  }

  /** On a cold tree, the files whose text holds a name are the only ones that can use or define it. */
  async analyseContaining(names: string[], folder?: string): Promise<void> {
    const fresh = names.filter((name) => name !== '' && !this.isScanned(name, folder));
    for (const name of fresh) this.scanned.add(searchKey(name, folder));
    if (fresh.length === 0) return;
    const files = folder === undefined ? this.pending() : this.setting.catalogue.pendingIn(folder);
    await this.require(await holding(files, fresh, this.search, { asDeclarations: folder !== undefined }));
  }

  /** Has the files that hold a name analysed before the next round. */
  want(name: string, folder: string | undefined): void {
    if (!this.isScanned(name, folder) && this.pending().length > 0) append(this.wantedNames, folder, name);
  }

  private isScanned(name: string, folder: string | undefined): boolean {
    return this.scanned.has(name) || this.scanned.has(searchKey(name, folder));
  }

  private async noteUnread(names: string[]): Promise<void> {
    const { searches } = this.setting.catalogue;
    for (const file of this.tree.snapshot.unread.filter(({ problem }) => problem === TOO_LARGE)) {
      const key = [file.path, ...names].join('\0');
      const found = searches.get(key) ?? (await couldContain(join(this.tree.root, file.path), wordPattern(names)));
      searches.set(key, found);
      if (found) this.account.gaps.set(file.path, TOO_LARGE);
    }
  }

  /** Whether what looks like an installed package is a link beside the importer, or beside a folder above it. */
  private startsAtLink(importer: string, specifier: string): boolean {
    return this.tree.listing.irregular.some(
      ({ path }) =>
        isUnder(folderOf(path).replace(/(^|\/)src$/, ''), importer) &&
        fileNameOf(path).replace(/\.py$/, '') === specifier.split(/[/.]/, 1)[0],
    );
  }

  /** An import that leads nowhere may lead through a link. */
  private noteLinks(specifier: string): void {
    const parts = new Set(specifier.split(/[/.]/));
    for (const { path, why } of this.tree.listing.irregular) {
      const [stem] = fileNameOf(path).split('.');
      if (stem && parts.has(stem)) this.account.gaps.set(path, why);
    }
  }

  private noteMoved(error: unknown): void {
    if (!(error instanceof FileMoved) || !this.setting.toleratesChange) throw error;
    this.account.goWithout([error], `${error.path} keeps changing`);
  }
}
