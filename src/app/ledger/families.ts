import { join } from 'node:path';
import { entriesFolder } from '../../cache/layout.ts';
import { readMarker } from '../../cache/marker.ts';
import { namesIn } from '../../cache/survey.ts';
import type { Home } from '../../platform/home.ts';

/** The roots of each cache entry. They are worktrees of one repository, which tells whose a deleted one was. */
export function markedFamilies(home: Home): string[][] {
  const folder = entriesFolder(home);
  return namesIn(folder).flatMap((name) => {
    const read = readMarker(join(folder, name));
    return 'marker' in read ? [read.marker.roots.map(({ path }) => path)] : [];
  });
}
