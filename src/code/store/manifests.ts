// Each worktree's paths, stamps and hashes, so that the next process need not read every file again.
// A row is true on its own ("with this stamp, that hash"), so a stale one costs a read and never an answer.
import type { Database } from '../../platform/sqlite.ts';
import { isReadable, type TreeFile } from '../tree/content.ts';

interface Row {
  path: string;
  hash: string;
  dialect: string;
  encoded: number;
  size: number;
  mtime: number;
  ctime: number;
  inode: number;
  settled: number;
}

export class Manifests {
  /** The id under which each root's whole manifest is known to be stored. */
  private readonly inStep = new Map<string, number>();

  constructor(private readonly database: Database) {}

  load(root: string): Map<string, TreeFile> {
    const id = this.idOf(root);
    if (id === undefined) return new Map();
    this.inStep.set(root, id);
    const rows = this.database.all<Row>(
      'SELECT path, lower(hex(hash)) AS hash, dialect, encoded, size, mtime, ctime, inode, settled FROM files WHERE root = ?',
      id,
    );
    const files = rows.map(
      ({ path, hash, dialect, encoded, size, mtime, ctime, inode, settled }): [string, TreeFile] => {
        const stamp = { size, mtimeMs: mtime, ctimeMs: ctime, ino: inode, settled: settled === 1 };
        return [path, { path, dialect, stamp, hash, encoded: encoded === 1 }];
      },
    );
    return new Map(files);
  }

  /** Writes the `changed` paths, or all of them if the stored manifest is not the one that was loaded. */
  save(root: string, files: ReadonlyMap<string, TreeFile>, changed: ReadonlySet<string>): void {
    const isInStep = (id: number | undefined): boolean => id !== undefined && id === this.inStep.get(root);
    if (changed.size === 0 && isInStep(this.idOf(root))) return;
    const saved = this.database.transaction(() => {
      const id = this.idOf(root) ?? this.database.run('INSERT INTO roots (path) VALUES (?)', root).id;
      const stored = isInStep(id) ? [] : this.database.all<Row>('SELECT path FROM files WHERE root = ?', id);
      const paths = isInStep(id) ? changed : new Set([...files.keys(), ...stored.map(({ path }) => path)]);
      for (const path of paths) this.write(id, path, files.get(path));
      return id;
    });
    this.inStep.set(root, saved);
  }

  private write(root: number, path: string, file: TreeFile | undefined): void {
    const release =
      'INSERT OR REPLACE INTO released SELECT root, hash, dialect, ? FROM files WHERE root = ? AND path = ? AND lower(hex(hash)) != ?';
    this.database.run(release, Date.now(), root, path, file?.hash ?? '');
    if (!file || !isReadable(file)) {
      this.database.run('DELETE FROM files WHERE root = ? AND path = ?', root, path);
      return;
    }
    const { size, mtimeMs, ctimeMs, ino, settled } = file.stamp;
    const values = [
      Buffer.from(file.hash, 'hex'),
      file.dialect,
      Number(file.encoded),
      size,
      mtimeMs,
      ctimeMs,
      ino,
      Number(settled),
    ];
    this.database.run('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', root, path, ...values);
  }

  private idOf(root: string): number | undefined {
    return this.database.value<number>('SELECT id FROM roots WHERE path = ?', root);
  }
}
