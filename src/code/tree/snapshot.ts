import { createHash } from 'node:crypto';
import { append } from '../../platform/collections.ts';
import { CONFIG, contentKey, isReadable, NOT_SOURCE, type ReadableFile, type TreeFile } from './content.ts';

/** The source and config files of a root at one moment. */
export class Snapshot {
  readonly sources = new Map<string, TreeFile>();
  /** The source files that could be read, by content key. Identical files share one. */
  readonly byContent = new Map<string, ReadableFile[]>();
  /** Source and config files that were not read. */
  readonly unread: TreeFile[] = [];
  readonly digest: string;

  constructor(
    files: Iterable<TreeFile>,
    readonly configs: ReadonlyMap<string, string>,
  ) {
    const rows: string[] = [];
    for (const file of files) {
      if (file.dialect === NOT_SOURCE) continue;
      rows.push(`${file.path}\0${file.hash ?? file.stamp.size}`);
      if (!isReadable(file)) this.unread.push(file);
      if (file.dialect === CONFIG) continue;
      this.sources.set(file.path, file);
      if (isReadable(file)) append(this.byContent, contentKey(file), file);
    }
    this.digest = createHash('sha256').update(rows.sort().join('\0')).digest('hex').slice(0, 32);
  }
}
