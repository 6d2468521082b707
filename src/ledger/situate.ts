// Gives a draft its place: the repository that the agent was in, and for an edit the path within its own.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { relativeInside } from '../platform/paths.ts';
import type { EditData } from '../protocol/event.ts';
import type { Said } from './content.ts';
import type { Draft } from './formats/format.ts';
import type { Located, Repositories } from './repositories.ts';

async function locateFile(
  repositories: Repositories,
  path: string,
  { cwd, remote }: Draft['setting'],
): Promise<Located> {
  // What the transcript says of its repository holds for the files under its folder, on whatever platform.
  const isUnder = cwd !== undefined && path.startsWith(cwd) && /^[\\/]/.test(path.slice(cwd.length));
  const located = await repositories.locate(isAbsolute(path) ? dirname(path) : path, isUnder ? remote : undefined);
  return isAbsolute(path) ? { ...located, folder: join(located.folder, basename(path)) } : located;
}

const pathOf = ({ top, folder }: Located, given: string): string => (top && relativeInside(top, folder)) || given;

export async function situate(repositories: Repositories, draft: Draft): Promise<Said> {
  const { kind, text, model, setting, capture } = draft;
  const { cwd, projectHash, branch, remote, parentSession } = setting;
  const here = cwd === undefined && remote === undefined ? undefined : await repositories.locate(cwd ?? '', remote);
  let { data } = draft;
  if (kind === 'edit' && typeof data.absolutePath === 'string') {
    const { absolutePath, movedFrom } = data as EditData;
    const file = await locateFile(repositories, absolutePath, setting);
    const from = movedFrom && (await locateFile(repositories, movedFrom, setting));
    const moved = from && from.top === file.top ? pathOf(from, movedFrom) : movedFrom;
    const repository = file.id && { ...file.id };
    data = Object.assign({}, data, { path: pathOf(file, absolutePath), movedFrom: moved, repository });
  }
  const captureWhy = capture && 'why' in capture ? capture.why : undefined;
  return {
    text,
    data,
    model,
    cwd,
    projectHash,
    branch,
    repository: here?.id && { ...here.id },
    parentSession,
    captureWhy,
  };
}
