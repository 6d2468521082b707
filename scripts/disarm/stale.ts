import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { planEdits } from './edits.ts';
import type { Guard } from './guard.ts';
import type { Marked } from './markers.ts';

/** One line for each row that could not be run as it stands, and for each marker that has no row. */
export function staleRows(root: string, markers: Marked[], guards: Guard[]): string[] {
  const names = guards.map(({ name }) => name);
  const ofRows = guards.flatMap((guard, at) => {
    const { name, test } = guard;
    const patch = planEdits(root, markers, guard);
    if (names.indexOf(name) !== at) return `${name}: two rows have this name`;
    // guard: stale-row
    if ('why' in patch) return `${name}: ${patch.why}`;
    return existsSync(join(root, test.file)) ? [] : `${name}: ${test.file} does not exist`;
  });
  const ofMarkers = markers.flatMap(({ guards: marked, file }) =>
    marked.filter((name) => !names.includes(name)).map((name) => `${name}: marked in ${file}, but it has no row`),
  );
  return [...ofRows, ...ofMarkers];
}
