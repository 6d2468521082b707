// The files and folders that a tool call names in its arguments, for any agent.
import type { Json } from '../../protocol/event.ts';
import { pathsInPatches } from './codex/patch.ts';
import { resolveFrom } from './shared/edit.ts';
import { isObject, listOf, objectOf, stringOf } from './shared/json.ts';

const FOLDER_KEYS = ['workdir', 'working_directory', 'directory'];
const PATH_KEYS = ['file_path', 'absolute_path', 'notebook_path', 'path', 'paths', 'dir_path'];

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
