// Finds a file by the end of its path, for languages in which the build or the environment says where to look.
import { append } from '../../../platform/collections.ts';
import { fileNameOf } from '../../folders.ts';
import type { ModuleTarget } from '../language.ts';

function sharedFolders(a: string, b: string): number {
  const theirs = b.split('/');
  return a.split('/').findIndex((part, at) => part !== theirs[at]);
}

export class PathEndings {
  private readonly byName = new Map<string, string[]>();

  constructor(paths: Iterable<string>) {
    for (const path of paths) append(this.byName, fileNameOf(path), path);
  }

  /** Any of the files that end so, the nearest first. Steps up at the start of `ending` say nothing of where it is. */
  find(from: string, ending: string): ModuleTarget | undefined {
    const wanted = `/${ending.replace(/^(\.\.?\/)+/, '')}`;
    const paths = (this.byName.get(fileNameOf(ending)) ?? [])
      .filter((path) => path !== from && `/${path}`.endsWith(wanted))
      .sort((a, b) => sharedFolders(from, b) - sharedFolders(from, a) || (a < b ? -1 : 1));
    return paths.length > 0 ? { is: 'files', paths, doubtful: paths.length > 1 } : undefined;
  }
}
