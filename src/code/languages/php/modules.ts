// The file that a `require` or an `include` names.
import { foldersAbove, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTree } from '../language.ts';

export function phpModules({ paths }: ModuleTree): ModuleRules {
  return {
    resolve(from, specifier) {
      if (specifier.startsWith('/')) return { is: 'outside' };
      // The include path is not known. A folder above the file is the likeliest to be on it.
      const folders = foldersAbove(from).slice(0, specifier.startsWith('.') ? 1 : undefined);
      const candidates = folders.map((folder) => joinPath(folder, specifier));
      const path = candidates.find((each) => paths.has(each));
      return path ? { is: 'files', paths: [path], doubtful: path !== candidates[0] } : { is: 'unknown' };
    },
  };
}
