// For questions that no name narrows down. They wait for the whole tree, or say that they are behind.
import { compareText } from '../../platform/text.ts';
import type { Unit } from '../resolve/referents.ts';
import type { View } from './view.ts';

/** Every file that has facts, in path order. The caller accounts for the gaps that matter to it. */
export async function allUnits(view: View): Promise<Unit[]> {
  await view.require(view.pending());
  const units: Unit[] = [];
  for (const path of [...view.tree.snapshot.sources.keys()].sort(compareText)) {
    const unit = view.load(path);
    if (unit && (await view.hasTimeFor(unit))) units.push(unit);
  }
  return units;
}

/** For an answer that any file could change. */
export function noteAllGaps(view: View): void {
  for (const path of view.tree.snapshot.sources.keys()) view.unit(path);
}
