// What `#include` names. The build's search path is not known, so a header is found by the end of its path.
import { folderOf, joinPath } from '../../folders.ts';
import { PathEndings } from '../common/path-endings.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';
import { SYSTEM_HEADERS } from './standard-names.ts';

export class Includes implements ModuleRules {
  private readonly endings: PathEndings;

  constructor(private readonly tree: ModuleTree) {
    this.endings = new PathEndings(tree.paths);
  }

  /** A specifier keeps its angle brackets. */
  resolve(from: string, specifier: string): ModuleTarget {
    const isAngled = specifier.startsWith('<');
    const name = isAngled ? specifier.slice(1, -1) : specifier;
    const isSystem = !name.includes('.') || name.startsWith('sys/') || SYSTEM_HEADERS.has(name.replace(/\.h$/, ''));
    if (isAngled && isSystem) return { is: 'outside' };
    const beside = joinPath(folderOf(from), name);
    if (!isAngled && beside !== from && this.tree.paths.has(beside))
      return { is: 'files', paths: [beside], doubtful: false };
    return this.endings.find(from, name) ?? { is: isAngled || isSystem ? 'outside' : 'unknown' };
  }
}
