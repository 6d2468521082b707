// Finds the definitions of a name for resolution. A walk of the tree asks for every name in every place, so the cost
// of one search must not grow with the namesakes that are elsewhere.
import { LRUCache } from 'lru-cache';
import { append, remember, unique } from '../../platform/collections.ts';
import { type Facts, Flag, has } from '../facts/facts.ts';
import { kindOfAddress } from '../facts/terms.ts';
import { folderOf } from '../folders.ts';
import type { Language } from '../languages/language.ts';
import { languageOf } from '../languages/registry.ts';
import type { Def, Grouping, Place, Unit } from '../resolve/referents.ts';
import type { ReadableFile } from '../tree/content.ts';
import { type Catalogue, merged } from './catalogue.ts';

interface Files {
  load(path: string): Unit | undefined;
  peek(file: ReadableFile): Facts | undefined;
  want(name: string, folder: string | undefined): void;
}

type FilesByName = Map<string, ReadableFile[]>;

const NAMES_KEPT = 500_000;

function keyAt(name: string, place: Place | undefined): string {
  return place ? `${name}\0${place.folder ?? `\0${place.addresses.join('\0')}`}` : name;
}

export class Namesakes {
  private readonly found = new Map<Language, Map<string, Def[]>>();
  // The catalogue makes a new list whenever more files have been analysed.
  private readonly definers = new WeakMap<ReadableFile[], FilesByName>();
  // The parts of a walk share these, which hold no facts.
  private folders: LRUCache<string, FilesByName> | undefined;
  private readonly groups = new Map<Language, Map<string, FilesByName>>();

  /** `whole` is given for a part of a walk. */
  constructor(
    private readonly catalogue: Catalogue,
    private readonly files: Files,
    private readonly whole?: Namesakes,
  ) {}

  of(name: string, language: Language, place?: Place): Def[] {
    const found = remember(this.found, language, () => new Map<string, Def[]>());
    // guard: namesakes-by-place
    return remember(found, keyAt(name, place), () =>
      this.nominated(name, place).flatMap((file) => this.named(name, language, file)),
    );
  }

  some(name: string, language: Language, passes: (def: Def) => boolean): boolean {
    return this.nominated(name).some((file) => this.named(name, language, file).some(passes));
  }

  inGroups(name: string, language: Language, groups: string[], { place, groupsOf }: Grouping): Def[] {
    const known = remember((this.whole ?? this).groups, language, () => new Map<string, FilesByName>());
    const members = remember(known, keyAt(name, place), () => {
      const files: FilesByName = new Map();
      for (const file of this.nominated(name, place))
        for (const group of unique(this.named(name, language, file).flatMap(groupsOf))) append(files, group, file);
      return files;
    });
    return merged(groups.map((group) => members.get(group) ?? [])).flatMap((file) => this.named(name, language, file));
  }

  private named(name: string, language: Language, { path, dialect }: ReadableFile): Def[] {
    return (languageOf(dialect) === language && this.files.load(path)?.named(name)) || [];
  }

  private nominated(name: string, { folder, addresses }: Partial<Place> = {}): ReadableFile[] {
    const { catalogue } = this;
    // guard: cold-definitions
    this.files.want(name, folder);
    if (addresses) return merged(addresses.map((each) => catalogue.filesUnder(kindOfAddress(each, name), each)));
    if (folder === undefined) return catalogue.filesUnder('defines', name);
    // The index knows contents, not folders. A walk opens all of a folder's files anyway, and other questions do not.
    if (this.whole) return this.namesIn(folder, this.whole).get(name) ?? [];
    const all = catalogue.filesUnder('defines', name);
    // guard: namesakes-by-folder
    const byFolder = remember(this.definers, all, () => {
      const files: FilesByName = new Map();
      for (const file of all) append(files, folderOf(file.path), file);
      return files;
    });
    return byFolder.get(folder) ?? [];
  }

  private namesIn(folder: string, whole: Namesakes): FilesByName {
    // A folder that counted for more than the whole cache would not be kept at all.
    const sizeCalculation = ({ size }: FilesByName): number => Math.min(size + 1, NAMES_KEPT / 2);
    whole.folders ??= new LRUCache({ maxSize: NAMES_KEPT, sizeCalculation });
    const known = whole.folders.get(folder);
    if (known) return known;
    const names: FilesByName = new Map();
    for (const file of this.catalogue.filesIn(folder)) {
      // guard: folder-not-held
      const defined = this.files.peek(file)?.symbols.filter((symbol) => has(symbol, Flag.definition)) ?? [];
      for (const name of unique(defined.map((symbol) => symbol.name))) append(names, name, file);
    }
    whole.folders.set(folder, names);
    return names;
  }
}
