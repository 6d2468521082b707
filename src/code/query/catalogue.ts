// What is worth remembering about one snapshot between questions. It is dropped when the tree changes.
import { append, remember, unique } from '../../platform/collections.ts';
import { compareText } from '../../platform/text.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { type TermKind, term } from '../facts/terms.ts';
import { folderOf } from '../folders.ts';
import type { Language, ModuleRules, ModuleTarget } from '../languages/language.ts';
import type { FactsStore } from '../store/facts-store.ts';
import { contentKey, isReadable, type ReadableFile } from '../tree/content.ts';
import type { Snapshot } from '../tree/snapshot.ts';

/** What holds until more is analysed. */
interface OfStore {
  version: number;
  pending?: ReadableFile[];
  hasGaps?: boolean;
  files: Map<string, ReadableFile[]>;
  kept: Map<unknown, object>;
}

const TERMS_KEPT = 50_000;

/** One list in path order, from several. */
export function merged(lists: ReadableFile[][]): ReadableFile[] {
  return lists.length === 1
    ? (lists[0] as ReadableFile[])
    : unique(lists.flat()).sort((a, b) => compareText(a.path, b.path));
}

export class Catalogue {
  /** Whether its backlog is with the parsers. */
  isQueued = false;
  /** For files too large to analyse: whether a search for some names found any. */
  readonly searches = new Map<string, boolean>();
  private ofStore: OfStore | undefined;
  private readonly rulesByLanguage = new Map<Language, ModuleRules>();
  private readonly modules = new Map<string, { target: ModuleTarget; gaps: Gap[] }>();

  private byFolder: Map<string, ReadableFile[]> | undefined;
  private reported: Gap[] = [];

  constructor(
    private readonly snapshot: Snapshot,
    readonly store: FactsStore,
  ) {}

  /** One file for each content that has no facts yet. */
  pending(): ReadableFile[] {
    const known = this.known();
    if (!known.pending) {
      known.pending = [];
      for (const [key, [file]] of this.snapshot.byContent) if (file && !this.store.get(key)) known.pending.push(file);
    }
    return known.pending;
  }

  pendingBytes(): number {
    return this.pending().reduce((bytes, { stamp }) => bytes + stamp.size, 0);
  }

  /** Whether any file was analysed only in part. */
  hasGaps(): boolean {
    const known = this.known();
    known.hasGaps ??= [...this.snapshot.byContent.keys()].some((key) => this.store.get(key)?.gap);
    return known.hasGaps;
  }

  /** The analysed files that are filed under a name, in path order. */
  filesUnder(kind: TermKind, name: string): ReadableFile[] {
    const { files } = this.known();
    if (files.size > TERMS_KEPT) files.clear();
    return remember(files, term(kind, name), () =>
      this.store
        .filedUnder(kind, name)
        .flatMap(({ key }) => this.snapshot.byContent.get(key) ?? [])
        .sort((a, b) => compareText(a.path, b.path)),
    );
  }

  kept<T extends object>(Kind: new () => T): T {
    // guard: map-of-this-tree
    return remember(this.known().kept, Kind, () => new Kind()) as T;
  }

  dropKept(): void {
    // guard: refused-counts-dropped
    this.ofStore?.kept.clear();
  }

  pendingIn(folder: string): ReadableFile[] {
    return this.filesIn(folder).filter((file) => !this.store.get(contentKey(file)));
  }

  /** Those directly in a folder, in path order. */
  filesIn(folder: string): ReadableFile[] {
    if (!this.byFolder) {
      this.byFolder = new Map();
      for (const file of this.snapshot.sources.values())
        if (isReadable(file)) append(this.byFolder, folderOf(file.path), file);
    }
    return (this.byFolder.get(folder) ?? []).toSorted((a, b) => compareText(a.path, b.path));
  }

  rules(language: Language): ModuleRules {
    return remember(
      this.rulesByLanguage,
      language,
      () =>
        language.modules?.({
          paths: new Set([...this.snapshot.sources.keys()].sort()),
          configs: this.snapshot.configs,
          reportGap: (path, why) => this.reported.push({ path, why }),
        }) ?? { resolve: () => ({ is: 'unknown' }) },
    );
  }

  /** Resolves an import, and gives the broken config files that it met. */
  resolve(language: Language, from: string, specifier: string): { target: ModuleTarget; gaps: Gap[] } {
    return remember(this.modules, `${from}\0${specifier}`, () => {
      this.reported = [];
      return { target: this.rules(language).resolve(from, specifier), gaps: this.reported };
    });
  }

  private known(): OfStore {
    const { version } = this.store;
    if (this.ofStore?.version !== version) this.ofStore = { version, files: new Map(), kept: new Map() };
    return this.ofStore;
  }
}
