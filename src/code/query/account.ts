// What one answer lacks, and why. It becomes the receipt.
import { compareText } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Evidence, Freshness, Gap } from '../../protocol/receipt.ts';
import { fileNameOf } from '../folders.ts';
import { CONFIG, TOO_LARGE } from '../tree/content.ts';
import { INVALID_NAME } from '../tree/listing.ts';
import type { Tree } from '../tree/worktree.ts';

export class Account {
  /** Files that matter to the answer and were not fully analysed, with the reason. */
  readonly gaps = new Map<string, string>();
  readonly notes = new Set<string>();
  /** If so, code that the tree lacks cannot matter. */
  isAboutOneFile = false;
  private readonly lacking = new Map<string, string>();

  constructor(private readonly tree: Tree) {}

  /** Records files that could matter and that the answer will not wait for. It is then `behind`. */
  goWithout(files: { path: string }[], why: string): void {
    for (const { path } of files) if (!this.lacking.has(path)) this.lacking.set(path, why);
  }

  goesWithout(path: string): boolean {
    return this.lacking.has(path);
  }

  evidence(): Evidence {
    const { snapshot, listing, checkedBy } = this.tree;
    const all = new Map([...this.gaps, ...this.unknowable().map(({ path, why }) => [path, why] as const)]);
    const gaps = [...all].map(([path, why]) => ({ path, why })).sort((a, b) => compareText(a.path, b.path));
    const [why] = this.lacking.values();
    const freshness: Freshness = why
      ? { state: 'behind', checkedBy, pending: this.lacking.size, why }
      : { state: 'current', checkedBy };
    return {
      tree: { digest: snapshot.digest, head: listing.head },
      freshness,
      gaps: gaps.slice(0, LIMITS.gapsListed),
      gapsTotal: gaps.length > LIMITS.gapsListed ? gaps.length : undefined,
      notes: [...this.notes],
    };
  }

  /** What could not even be searched for a name, and so is a gap of every answer. */
  private unknowable(): Gap[] {
    const { snapshot, listing, rules, missing } = this.tree;
    const unread = snapshot.unread.filter(({ dialect, problem }) => problem !== TOO_LARGE || dialect === CONFIG);
    return [
      ...listing.gaps,
      ...(this.isAboutOneFile ? [] : missing),
      ...listing.irregular.filter((gap) => gap.why === INVALID_NAME && rules.couldBeSource(fileNameOf(gap.path))),
      ...unread.map(({ path, problem = '' }) => ({ path, why: problem })),
    ];
  }
}
