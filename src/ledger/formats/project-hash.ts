// Gemini CLI names a project by a hash of its folder, and older sessions name it in no other way.
import { hash } from 'node:crypto';

export const projectHashOf = (folder: string): string => hash('sha256', folder);

/** The folder with this hash, if the path is it or lies below it. The path may be of any platform. */
export function projectFolderOf(path: string, projectHash: string): string | undefined {
  const above = [...path.matchAll(/[\\/]/g)].map(({ index }) => path.slice(0, index));
  return [...above, path].find((folder) => projectHashOf(folder) === projectHash);
}
