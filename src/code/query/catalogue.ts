// What is worth remembering about one snapshot between questions. It is dropped when the tree changes.
import { append, remember } from '../../platform/collections.ts';
import type { Gap } from '../../protocol/receipt.ts';
import { folderOf } from '../folders.ts';
import type { Language, ModuleRules, ModuleTarget } from '../languages/language.ts';
import type { FactsStore } from '../store/facts-store.ts';
import { contentKey, isReadable, type ReadableFile } from '../tree/content.ts';
import type { Snapshot } from '../tree/snapshot.ts';

export class Catalogue {
  /** Whether its backlog is with the parsers. */
  isQueued = false;
  /** For files too large to analyse: whether a search for some names found any. */
  readonly searches = new Map<string, boolean>();
  private waiting: { version: number; files: ReadableFile[] } | undefined;
  private readonly rulesByLanguage = new Map<Language, ModuleRules>();
  private readonly modules = new Map<string, { target: ModuleTarget; gaps: Gap[] }>();
  private partial: { version: number; any: boolean } | undefined;
  private byFolder: Map<string, ReadableFile[]> | undefined;
  private reported: Gap[] = [];

  constructor(
    private readonly snapshot: Snapshot,
    readonly store: FactsStore,
  ) {}

  /** One file for each content that has no facts yet. */
  pending(): ReadableFile[] {
    if (this.waiting?.version !== this.store.version) {
      const files: ReadableFile[] = [];
      for (const [key, [file]] of this.snapshot.byContent) if (file && !this.store.get(key)) files.push(file);
      this.waiting = { version: this.store.version, files };
    }
    return this.waiting.files;
  }

  /** Whether any file was analysed only in part. */
  hasGaps(): boolean {
    if (this.partial?.version !== this.store.version)
      this.partial = {
        version: this.store.version,
        any: [...this.snapshot.byContent.keys()].some((key) => this.store.get(key)?.gap),
      };
    return this.partial.any;
  }

  pendingIn(folder: string): ReadableFile[] {
    if (!this.byFolder) {
      this.byFolder = new Map();
      for (const file of this.snapshot.sources.values())
        if (isReadable(file)) append(this.byFolder, folderOf(file.path), file);
    }
    return (this.byFolder.get(folder) ?? []).filter((file) => !this.store.get(contentKey(file)));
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
}
