// Turns paths that a caller typed into paths of the tree. Nothing is opened by such a path.
import { isAbsolute, resolve } from 'node:path';
import picomatch from 'picomatch';
import { canonical, relativeInside } from '../../platform/paths.ts';
import { Problem } from '../../protocol/problem.ts';
import { fileNameOf, isUnder } from '../folders.ts';
import type { Unit } from '../resolve/referents.ts';
import { isReadable } from '../tree/content.ts';
import type { View } from './view.ts';

/** A question's view, and the folder of the tree that its caller is in. */
export interface Asking {
  view: View;
  folder: string;
}

/** What a path may mean: from the caller's folder first, then from the root. */
function readingsInside({ view: { tree }, folder }: Asking, typed: string): string[] {
  const inside = (path: string): string[] => [relativeInside(tree.root, path) ?? []].flat();
  const spellings = [typed, typed.replaceAll('\\', '/')];
  return isAbsolute(typed)
    ? [...inside(resolve(typed)), ...inside(canonical(typed))]
    : spellings.flatMap((each) => [...inside(resolve(tree.root, folder, each)), ...inside(resolve(tree.root, each))]);
}

function readings(asking: Asking, typed: string): string[] {
  const paths = readingsInside(asking, typed);
  if (paths.length > 0) return paths;
  throw new Problem('outside-root', {
    cause: `${typed} is outside the root, ${asking.view.tree.root}.`,
    remedy: 'Give a path inside the root, or name the other folder as the root.',
  });
}

/** The source file that some text names, if it names one. */
export function sourceNamed(asking: Asking, typed: string): string | undefined {
  return readingsInside(asking, typed).find((path) => asking.view.tree.snapshot.sources.has(path));
}

/** The path of the source file that the caller means. */
export function sourcePath(asking: Asking, typed: string): string {
  const { snapshot, listing } = asking.view.tree;
  const found = sourceNamed(asking, typed);
  if (found !== undefined) return found;

  const paths = readings(asking, typed);
  const left = [...listing.irregular, ...listing.excluded, ...listing.absent, ...listing.gaps].find((gap) =>
    paths.some((path) => isUnder(gap.path, path)),
  );
  const isListed = listing.folders.some((files) => paths.some((path) => files.includes(path)));
  const holds = (file: string): boolean => paths.some((path) => isUnder(path, file));
  if (!left && !isListed && listing.folders.some((files) => files.some(holds)))
    throw new Problem('no-such-file', {
      cause: `${typed} is a folder.`,
      remedy: "Give the path of one source file. `map`, with this folder as its path, lists the folder's files.",
    });
  const why = left
    ? `${left.path} is left out: ${left.why}`
    : isListed
      ? 'it is not source code'
      : 'there is no such file, or an ignore rule names it';
  const namesakes = [...snapshot.sources.keys()].filter((path) => fileNameOf(path) === fileNameOf(typed)).sort();
  throw new Problem('no-such-file', {
    cause: `${typed} is not in the index: ${why}.`,
    remedy:
      namesakes.length > 0
        ? `Did you mean ${namesakes.slice(0, 5).join(', ')}?`
        : 'Give the path of a source file from the root.',
  });
}

/** A file's facts, analysed now if need be. With none to be had, the receipt says why. */
export async function unitAt(view: View, path: string): Promise<Unit | undefined> {
  const file = view.tree.snapshot.sources.get(path);
  if (file && isReadable(file)) await view.require([file]);
  return view.unit(path);
}

/** A filter for `--path`, which is a file, a folder or a glob. One that matches no file at all is an error. */
export function pathFilter(asking: Asking, typed: string | undefined): (path: string) => boolean {
  if (typed === undefined) return () => true;
  const filters = readings(asking, typed).flatMap((reading) => [
    (path: string): boolean => isUnder(reading, path),
    ...(picomatch.scan(reading).isGlob
      ? [picomatch(typed.includes('/') ? reading : `**/${typed}`, { dot: true })]
      : []),
  ]);
  const { folders } = asking.view.tree.listing;
  const filter = filters.find((matches) => folders.some((files) => files.some((path) => matches(path))));
  if (filter) return (path) => filter(path);
  throw new Problem('no-such-file', {
    cause: `No file of the tree is in or matches ${typed}.`,
    remedy: 'Give a file, a folder or a glob from the root. Ignored files are not searched.',
  });
}
