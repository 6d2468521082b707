// What `require` loads. The load path is not known, but by custom it holds each `lib` folder.
import { append } from '../../../platform/collections.ts';
import { fileNameOf, folderOf, isUnder, joinPath } from '../../folders.ts';
import type { ModuleRules, ModuleTarget, ModuleTree } from '../language.ts';

export class RubyModules implements ModuleRules {
  private readonly byFileName = new Map<string, string[]>();

  constructor({ paths }: ModuleTree) {
    for (const path of paths) if (/\.(rb|rake)$/.test(path)) append(this.byFileName, fileNameOf(path), path);
  }

  resolve(from: string, specifier: string): ModuleTarget {
    const file = /\.(rb|rake)$/.test(specifier) ? specifier : `${specifier}.rb`;
    const namesakes = this.byFileName.get(fileNameOf(file)) ?? [];
    if (specifier.startsWith('.')) {
      const path = joinPath(folderOf(from), file);
      return namesakes.includes(path) ? { is: 'files', paths: [path], doubtful: false } : { is: 'unknown' };
    }
    const endingIn = (end: string): string[] =>
      namesakes.filter((path) => path !== from && `/${path}`.endsWith(`/${end}`));
    const inLibraries = endingIn(`lib/${file}`);
    const own = inLibraries.filter((path) => isUnder(joinPath(path.slice(0, -`lib/${file}`.length)), from));
    if (inLibraries.length > 0) return { is: 'files', paths: own.length > 0 ? own : inLibraries, doubtful: false };
    // A file deeper in a `lib` folder is required by its whole path from there.
    const others = endingIn(file).filter((path) => !/(^|\/)lib\//.test(path));
    return others.length > 0 ? { is: 'files', paths: others, doubtful: true } : { is: 'outside' };
  }
}
