// With `bashEditDiffEnabled`, the client compares the working tree before and after a shell command.
import type { Capture, JsonObject } from '../../../protocol/event.ts';
import { editPart, type FileChange } from '../shared/edit.ts';
import { listOf, objectOf, stringOf } from '../shared/json.ts';
import type { Part } from '../shared/parts.ts';
import { readPatch, restore } from './patch.ts';

const UNLISTED: Capture = { state: 'partial', why: 'the agent named the file as changed, but kept no diff of it' };
const SHARED: Capture = { state: 'unknown', why: 'another command ran at the same time, and may have made the change' };

function changeOf(file: JsonObject): FileChange | undefined {
  const path = stringOf(file.filePath);
  if (!path) return undefined;
  const change = file.created === true ? 'create' : file.deleted === true ? 'delete' : 'update';
  return { path, change, ...restore(readPatch(file.hunks), { fragments: [] }, { fragments: [] }) };
}

/** The diff shows `mv` as one file deleted and another created with the same text, which wrote no line. */
function withMoves(changes: FileChange[]): FileChange[] {
  const textOf = ({ hunks }: FileChange): string => hunks.map(({ removed, added }) => removed + added).join('');
  const deleted = changes.filter((file) => file.change === 'delete' && textOf(file) !== '');
  const sources = new Map(deleted.map((file) => [textOf(file), file]));
  const moved = new Set<FileChange>();
  return changes
    .map((file): FileChange => {
      const source = file.change === 'create' ? sources.get(textOf(file)) : undefined;
      if (!source || moved.has(source)) return file;
      moved.add(source);
      return { path: file.path, change: 'update', movedFrom: source.path, hunks: [] };
    })
    .filter((file) => !moved.has(file));
}

/** One edit for each file in a result's `bashEditDiff`. Only the first few files come with their lines. */
export function shellEdits(diff: JsonObject, tool: string, callId: string, cwd: string | undefined): Part[] {
  const changes = listOf(diff.files).flatMap((file) => changeOf(objectOf(file)) ?? []);
  const edits = withMoves(changes).map((change) => editPart(change, tool, callId, cwd));
  const listed = new Set(changes.map(({ path }) => path));
  const [created, deleted] = [new Set(listOf(diff.createdFiles)), new Set(listOf(diff.deletedFiles))];
  for (const path of listOf(diff.changedFiles)) {
    if (typeof path !== 'string' || path === '' || listed.has(path)) continue;
    const change = created.has(path) ? 'create' : deleted.has(path) ? 'delete' : 'update';
    edits.push({ ...editPart({ path, change, hunks: [] }, tool, callId, cwd), capture: UNLISTED });
  }
  return diff.shared === true ? edits.map((edit) => ({ ...edit, capture: SHARED })) : edits;
}
