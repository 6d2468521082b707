// For questions that no name narrows down. They wait for the whole tree, or say that they are behind.
import { compareText } from '../../platform/text.ts';
import type { Unit } from '../resolve/referents.ts';
import type { View } from './view.ts';

/** The facts of a large tree do not fit in memory together, so what these many files needed is then let go. */
const FILES_AT_ONCE = 500;

interface Walk {
  skips?(path: string): boolean;
  /** What to do about files for which there was no time. */
  remedy?: string;
}

/**
 * Visits every file that has facts, in path order. `visit` must resolve through the view that it is given, and keep
 * no unit or definition. The caller accounts for the gaps that matter to it.
 */
export async function walkTree(
  view: View,
  visit: (unit: Unit, view: View) => void,
  { skips, remedy = 'raise index.waitSeconds' }: Walk = {},
): Promise<void> {
  await view.require(view.pending());
  const paths = [...view.tree.snapshot.sources.keys()].filter((path) => !skips?.(path)).sort(compareText);
  let part = view;
  for (const [at, path] of paths.entries()) {
    if (at % FILES_AT_ONCE === 0) part = view.apart();
    const unit = (await view.hasTimeFor({ path }, remedy)) && part.load(path);
    if (unit) visit(unit, part);
  }
}

/** For an answer that any file could change. */
export function noteAllGaps(view: View): void {
  for (const path of view.tree.snapshot.sources.keys()) view.noteGap(path);
}
