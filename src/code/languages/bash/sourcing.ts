// What `source` and `.` name. A specifier is the argument as written, without its quotes.
import { folderOf, joinPath } from '../../folders.ts';
import { PathEndings } from '../common/path-endings.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';

/** What is computed, and the plain path after it. */
const PARTS = /^(?:(.*[$)}`*~][^/]*)\/)?([^$)}`*~]+)$/s;
const OWN_FOLDER = /BASH_SOURCE|\$\{?0\b/;
const ELSEWHERE = /^(\/|~|\$\{?HOME\b)/;

export class Sourcing implements ModuleRules {
  private readonly endings: PathEndings;

  constructor(private readonly tree: ModuleTree) {
    this.endings = new PathEndings(tree.paths);
  }

  resolve(from: string, specifier: string): ModuleTarget {
    if (ELSEWHERE.test(specifier)) return { is: 'outside' };
    const [, computed, path] = PARTS.exec(specifier) ?? [];
    if (path === undefined) return { is: 'unknown' };
    const beside = joinPath(folderOf(from), path);
    if ((computed === undefined || OWN_FOLDER.test(computed)) && this.tree.paths.has(beside))
      return { is: 'files', paths: [beside], doubtful: false };
    return this.endings.find(from, path) ?? { is: 'unknown' };
  }
}
