// The filters of `refs`, `callers` and `impact`. They count what they leave out, so that a short list cannot pass for a whole one.
import { compareText } from '../../platform/text.ts';
import type { Input } from '../../protocol/operations.ts';
import { type Paging, paginate } from '../../protocol/paging.ts';
import type { Accounted, List } from '../../protocol/results.ts';
import { type Asking, pathFilter } from './paths.ts';
import { isTestFile } from './test-files.ts';

interface Placed {
  path: string;
  /** A mention has none, and `certain` does not apply to it. */
  confidence?: 'certain' | 'possible';
}

export class Filter {
  private leftOut = 0;
  private readonly isInPath: (path: string) => boolean;

  constructor(
    asking: Asking,
    private readonly input: Pick<Input<'refs'>, 'path' | 'noTests' | 'certain' | 'byFile'>,
  ) {
    this.isInPath = pathFilter(asking, input.path);
  }

  keeps({ path, confidence }: Placed): boolean {
    const { noTests, certain } = this.input;
    return this.isInPath(path) && !(noTests && isTestFile(path)) && !(certain && confidence === 'possible');
  }

  apply<Item extends Placed>(items: Item[]): Item[] {
    const kept = items.filter((item) => this.keeps(item));
    this.leftOut += items.length - kept.length;
    return kept;
  }

  /** A page of the items that were kept, with the count of all that was left out so far. Counts by file replace the items. */
  page<Item extends Placed>(kept: Item[], paging: Paging): List<Item> & Pick<Accounted, 'filtered' | 'files'> {
    const { path, noTests, certain, byFile } = this.input;
    const counts = new Map<string, number>();
    for (const item of byFile ? kept : []) counts.set(item.path, (counts.get(item.path) ?? 0) + 1);
    const files = [...counts].map(([file, count]) => ({ path: file, count }));
    return {
      ...(byFile ? { items: [], total: kept.length } : paginate(kept, paging)),
      ...(path !== undefined || noTests || certain ? { filtered: this.leftOut } : {}),
      ...(byFile ? { files: files.sort((a, b) => b.count - a.count || compareText(a.path, b.path)) } : {}),
    };
  }
}
