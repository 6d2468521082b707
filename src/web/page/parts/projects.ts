import { lastPart } from '../format.ts';

/** Stands for the project of the sessions that have none. */
export const NO_FOLDER = 'No folder';

/** Agents make their worktrees inside the checkout, and those are the same project. */
const WORKTREE = /[\\/](\.\w+[\\/]|\.)worktrees[\\/].*/;

export const projectOf = ({ cwd }: { cwd?: string | null }): string | undefined => cwd?.replace(WORKTREE, '');

/** The shortest end of its path that no other project has. */
export function nameAmong(path: string, all: string[]): string {
  const parts = path.split(/(?=[\\/])/);
  const rivals = all.filter((other) => other !== path && lastPart(other) === lastPart(path));
  const ends = parts.map((_, at) => parts.slice(-1 - at).join(''));
  return ends.find((end) => !rivals.some((other) => other.endsWith(end)))?.replace(/^[\\/](?=.)/, '') ?? path;
}
