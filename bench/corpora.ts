// Real code to measure on. Each corpus is cached as a git repository, and only ever used through a copy.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { git, run } from './command.ts';
import { unpackDebian } from './debian.ts';
import { cachedFolder, scratchFolder } from './folders.ts';
import { npmPack } from './npm.ts';

interface Source {
  key: string;
  /** Puts the files in `folder`, and returns their version. */
  fetch(folder: string): Promise<string>;
}

function fromNpm(name: string, version: string): Source {
  const key = `${name}@${version}`;
  return {
    key,
    async fetch(folder) {
      const tarball = await npmPack(key, scratchFolder('pack'));
      const members = ['package/src', 'package/package.json'];
      await run({ file: 'tar', args: ['-xzf', tarball, '--strip-components=1', ...members], cwd: folder });
      return version;
    },
  };
}

/** The package's folder `from` becomes the corpus's folder `to`. */
function fromDebian(name: string, from: string, to: string): Source {
  return {
    key: name,
    async fetch(folder) {
      const unpacked = scratchFolder('unpacked');
      const version = await unpackDebian(name, unpacked);
      cpSync(join(unpacked, from), join(folder, to), { recursive: true, verbatimSymlinks: true });
      return version;
    },
  };
}

const SOURCES = {
  rxjs: fromNpm('rxjs', '7.8.2'),
  effect: fromNpm('effect', '3.17.7'),
  'hls.js': fromNpm('hls.js', '1.5.20'),
  hardhat: fromNpm('hardhat', '2.22.17'),
  Django: fromDebian('python3-django', 'usr/lib/python3/dist-packages/django', 'django'),
  Go: fromDebian('golang-1.19-src', 'usr/share/go-1.19/src', 'src'),
} satisfies Record<string, Source>;

export type CorpusName = keyof typeof SOURCES;

export const CORPUS_NAMES = Object.keys(SOURCES) as CorpusName[];

export interface Corpus {
  name: CorpusName;
  version: string;
  /** The root of a new repository with these files, free to be edited. */
  copy(): Promise<string>;
}

export async function getCorpus(name: CorpusName): Promise<Corpus> {
  const source = SOURCES[name];
  const origin = await cachedFolder(source.key, async (folder) => {
    const version = await source.fetch(folder);
    await git(folder, 'init', '--quiet');
    await git(folder, 'add', '--all', '--force');
    await git(folder, 'commit', '--quiet', '--message', version);
  });
  return {
    name,
    version: (await git(origin, 'log', '-1', '--format=%s')).trim(),
    async copy() {
      const root = scratchFolder(name);
      await git(root, 'clone', '--quiet', origin, '.');
      return root;
    },
  };
}
