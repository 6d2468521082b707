// Chooses the guards that CI disarms, since all of them take too long.
import { git } from '../support/git.ts';
import type { Guard } from './guard.ts';
import type { Marked } from './markers.ts';

export interface Share {
  /** How many of the guards whose source or test changed last. */
  recent: number;
  /** How many of the others. Each commit moves on to the next ones. */
  rotating: number;
}

export const CI_SHARE: Share = { recent: 20, rotating: 10 };

/** The files that have changed, the latest first. Uncommitted changes are the latest. */
async function filesByLastChange(root: string): Promise<string[]> {
  const lists = await Promise.all([
    git(root, 'diff', '-z', '--name-only', '--relative', 'HEAD'),
    git(root, 'ls-files', '-z', '--others', '--exclude-standard'),
    git(root, 'log', '-z', '--name-only', '--relative', '--format='),
  ]);
  return [...new Set(lists.join('\0').split('\0'))];
}

export async function chooseShare(root: string, markers: Marked[], guards: Guard[], share: Share): Promise<Guard[]> {
  const changed = await filesByLastChange(root);
  const ageOf = ({ name, test }: Guard): number => {
    const files = [test.file, ...markers.filter((each) => each.guards.includes(name)).map(({ file }) => file)];
    return changed.findIndex((file) => files.includes(file));
  };
  const ages = new Map(guards.map((guard) => [guard, ageOf(guard)]));
  const recent = guards.toSorted((a, b) => Number(ages.get(a)) - Number(ages.get(b))).slice(0, share.recent);

  const others = guards.filter((guard) => !recent.includes(guard));
  const first = (Number(await git(root, 'rev-list', '--count', 'HEAD')) * share.rotating) % others.length;
  const rotating = [...others.slice(first), ...others.slice(0, first)].slice(0, share.rotating);
  return [...recent, ...rotating];
}
