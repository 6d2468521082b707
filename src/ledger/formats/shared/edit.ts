import { posix, win32 } from 'node:path';
import type { EditData, JsonObject } from '../../../protocol/event.ts';
import type { Difference } from './hunks.ts';
import { type Part, plainPart } from './parts.ts';

/** What happened to one file. Paths are as the agent wrote them. */
export interface FileChange extends Difference {
  path: string;
  change: EditData['change'];
  movedFrom?: string;
  /** Further fields for the event's `data`. */
  extra?: JsonObject;
}

const WINDOWS_ABSOLUTE = /^([A-Za-z]:[\\/]|\\\\)/;

/** Resolves by the rules of the machine that wrote the transcript, which need not be this one. */
export function resolveFrom(folder: string | undefined, path: string): string {
  if (WINDOWS_ABSOLUTE.test(path)) return win32.normalize(path);
  if (folder && WINDOWS_ABSOLUTE.test(folder))
    return win32.join(win32.isAbsolute(path) ? win32.parse(folder).root : folder, path);
  return folder && !posix.isAbsolute(path) ? posix.join(folder, path) : posix.normalize(path);
}

export function editPart(file: FileChange, tool: string, callId: string, cwd: string | undefined): Part {
  const { change, hunks, movedFrom } = file;
  const path = resolveFrom(cwd, file.path);
  const data: EditData = { tool, callId, path, absolutePath: path, change, hunks, ...file.extra };
  if (movedFrom !== undefined) data.movedFrom = resolveFrom(cwd, movedFrom);
  const edit = plainPart('edit', hunks.map(({ added }) => added).join(''), data);
  if (file.isCoarse) edit.capture = { state: 'partial', why: 'the change was too large to compare line by line' };
  return edit;
}
