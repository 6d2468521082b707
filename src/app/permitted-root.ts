// Which root an MCP call is about, and whether the caller may ask about it.
import { resolve } from 'node:path';
import { gitUserOf } from '../platform/git-user.ts';
import { canonical, relativeInside } from '../platform/paths.ts';
import { enclosingRepository } from '../platform/repository.ts';
import { Problem } from '../protocol/problem.ts';
import { familyOf, findRoot, type Whereabouts } from './locate.ts';

interface Offer {
  /** From the server's command line. */
  fixed: string | undefined;
  /** The folders that the client declares. */
  declared: string[];
  /** From the call. */
  asked: string | undefined;
}

export interface Permitted {
  root: string;
  /** The root whose repository's history may be seen. Naming a repository below a root does not open that one's. */
  historyOf: string;
}

/**
 * A call may name any worktree of a repository that the server or the client is in, or a repository below such a root
 * that is not ignored.
 */
export async function permittedRoot({ fixed, declared, asked }: Offer): Promise<Permitted> {
  const itself = (root: string): Permitted => ({ root, historyOf: root });
  const own: Whereabouts = fixed === undefined ? {} : { root: fixed };
  const clients = declared.map((folder): Whereabouts => ({ cwd: folder }));
  const preferred = fixed === undefined ? (clients[0] ?? own) : own;
  if (!asked) return itself(findRoot(preferred).root);

  const bases = [preferred, own, ...clients].flatMap((whereabouts) => {
    try {
      return findRoot(whereabouts).root;
    } catch (error) {
      // A server started in the home folder, or in a worktree since removed, gains nothing from it.
      if (error instanceof Problem) return [];
      throw error;
    }
  });
  const { root: folder } = findRoot({ root: resolve(bases[0] ?? '/', asked) });
  // guard: mcp-root
  const isWithin = (base: string): boolean => relativeInside(base, folder) !== undefined;
  if (
    !bases.some((base) => isWithin(base) || familyOf(base) === familyOf(folder)) &&
    !declared.map(canonical).includes(folder)
  ) {
    throw new Problem('root-refused', {
      cause: `${folder} is neither a worktree of this repository nor a root that the client declares.`,
      remedy: `Leave out root${bases[0] ? ` to ask about ${bases[0]}` : ''}, or add that folder to the client's roots.`,
    });
  }
  // A folder inside a worktree means the worktree: an answer about a part would look complete and not be.
  const top = enclosingRepository(folder)?.top;
  const isWhole =
    top !== undefined &&
    !bases.includes(folder) &&
    bases.some((base) => relativeInside(base, top) !== undefined || familyOf(base) === familyOf(top));
  const root = isWhole ? top : folder;
  const [holder] = bases.filter(isWithin).sort((a, b) => b.length - a.length);
  if (holder === undefined || bases.some((base) => familyOf(base) === familyOf(root))) return itself(root);
  // So does one inside a plain folder. As a root of its own, it would be free of the ignore rules above it.
  // guard: mcp-ignored-root
  if (!isWhole) return itself(holder);
  const { isIgnoredFolder } = await import('../code/tree/ignored-folder.ts');
  if (!(await isIgnoredFolder(holder, root, gitUserOf(process.env)))) return { root, historyOf: holder };
  throw new Problem('root-refused', {
    cause: `${root} is another repository, which the ignore rules of ${holder} leave out.`,
    remedy: `Leave out root to ask about ${holder}, or add that folder to the client's roots.`,
  });
}
