// The files and folders whose text an event may hold, for any agent.
import { win32 } from 'node:path';
import type { EventKind, Json } from '../../protocol/event.ts';
import { pathsInPatches } from './codex/patch.ts';
import { resolveFrom } from './shared/edit.ts';
import { isObject, listOf, objectOf, stringOf } from './shared/json.ts';

const FOLDER_KEYS = ['workdir', 'working_directory', 'directory'];
const PATH_KEYS = ['file_path', 'absolute_path', 'notebook_path', 'path', 'paths', 'dir_path'];
const ATTACHED_KEYS = ['filename', 'path'];

const stringsIn = (value: Json | undefined): string[] =>
  [value, ...listOf(value)].filter((each) => typeof each === 'string');

/** It cannot see the paths within a shell command or a script, except those of a patch. */
export function pathsOfCall(input: Json | undefined, cwd: string | undefined): string[] {
  const fields = objectOf(input);
  const folder = FOLDER_KEYS.map((key) => stringOf(fields[key])).find(Boolean);
  const base = folder ? resolveFrom(cwd, folder) : cwd;
  const texts = (isObject(input) ? Object.values(input) : [input]).flatMap(stringsIn);
  const named = [...PATH_KEYS.flatMap((key) => stringsIn(fields[key])), ...pathsInPatches(texts)];
  return [...(folder ? ['.'] : []), ...named].map((path) => resolveFrom(base, path.trim()));
}

/** Other than the file that it edits. A tool's result shows those of its call. */
export function filesShownBy(kind: EventKind, data: Json | undefined, cwd: string | undefined): string[] {
  const { input, movedFrom, type, details } = objectOf(data);
  if (kind === 'tool-call') return pathsOfCall(input, cwd);
  // It is relative if the file stayed in its worktree. The rule for Windows takes both kinds of path.
  if (kind === 'edit') return stringsIn(movedFrom).filter((path) => win32.isAbsolute(path));
  const attached = objectOf(kind === 'system' && type === 'attachment' ? details : undefined);
  return ATTACHED_KEYS.flatMap((key) => stringsIn(attached[key])).map((path) => resolveFrom(cwd, path));
}
