// What a successful Edit, MultiEdit, Write or NotebookEdit did to its file.
import type { JsonObject } from '../../../protocol/event.ts';
import type { FileChange } from '../shared/edit.ts';
import { betweenFiles, betweenFragments, joined } from '../shared/hunks.ts';
import { listOf, objectOf, stringOf } from '../shared/json.ts';
import { agreesWith, readPatch, restore } from './patch.ts';

type Change = Omit<FileChange, 'path'>;
type Replacement = { old: string; now: string; all: boolean };

export const EDIT_TOOLS = new Set<unknown>(['Edit', 'MultiEdit', 'Write', 'NotebookEdit']);

/** The tool that gives such a result, for a result whose call is not in the file. */
export function toolOfResult(result: JsonObject): string | undefined {
  if (!Array.isArray(result.structuredPatch)) return undefined;
  if (Array.isArray(result.edits)) return 'MultiEdit';
  return typeof result.content === 'string' ? 'Write' : 'Edit';
}

/** The result's strings are preferred: the client may have adjusted those of the call. */
function replacementsOf(input: JsonObject, result: JsonObject): Replacement[] {
  const single = {
    old_string: result.oldString ?? input.old_string,
    new_string: result.newString ?? input.new_string,
    replace_all: result.replaceAll ?? input.replace_all,
  };
  return listOf(result.edits ?? input.edits ?? [single])
    .map(objectOf)
    .flatMap(({ old_string: old, new_string: now, replace_all: all }) =>
      typeof old === 'string' && typeof now === 'string' ? { old, now, all: all === true } : [],
    );
}

/** Repeated replacement can multiply a text's length. Past this, the patch is used instead. */
const MAX_REPLAYED_LENGTH = 50_000_000;

function replay(original: string, replacements: Replacement[]): string | undefined {
  let text = original;
  for (const { old, now, all } of replacements) {
    const at = text.indexOf(old);
    if (at < 0 || (old === '' && text !== '')) return undefined;
    const kept = all && old !== '' ? text.split(old) : [text.slice(0, at), text.slice(at + old.length)];
    if (text.length + kept.length * now.length > MAX_REPLAYED_LENGTH) return undefined;
    text = kept.join(now);
  }
  return text;
}

function replaced(input: JsonObject, result: JsonObject): Change | undefined {
  const replacements = replacementsOf(input, result);
  const patch = readPatch(result.structuredPatch);
  if (replacements.length === 0 && patch.length === 0) return undefined;
  const recorded = stringOf(result.originalFile ?? result.originalFileContents);
  // Replacing nothing is how these tools create a file.
  const change = replacements[0]?.old === '' && !recorded ? 'create' : 'update';
  const original = change === 'create' ? '' : recorded;
  const updated = original === undefined ? undefined : replay(original, replacements);
  if (original !== undefined && updated !== undefined && agreesWith(patch, updated))
    return { change, ...betweenFiles(original, updated) };
  if (patch.length === 0) return { change, ...joined(replacements.map(({ old, now }) => betweenFragments(old, now))) };
  const before = { file: original, fragments: replacements.map(({ old }) => old) };
  return { change, ...restore(patch, before, { fragments: replacements.map(({ now }) => now) }) };
}

function written(input: JsonObject, result: JsonObject, output: string): Change | undefined {
  const content = stringOf(result.content) ?? stringOf(input.content);
  if (content === undefined) return undefined;
  if (result.type === 'create' || (result.type === undefined && output.startsWith('File created')))
    return { change: 'create', ...betweenFiles('', content) };
  const original = stringOf(result.originalFile);
  if (original !== undefined) return { change: 'update', ...betweenFiles(original, content) };
  const patch = readPatch(result.structuredPatch);
  if (patch.length === 0) return { change: 'write', ...betweenFiles('', content) };
  return { change: 'update', ...restore(patch, { fragments: [] }, { file: content, fragments: [] }) };
}

function cellEdited(input: JsonObject, result: JsonObject): Change | undefined {
  if (result.error) return undefined;
  const mode = stringOf(input.edit_mode) ?? 'replace';
  const extra = { cell: { id: stringOf(result.cell_id ?? input.cell_id), mode } };
  const [original, updated] = [stringOf(result.original_file), stringOf(result.updated_file)];
  if (original && updated) return { change: 'update', extra, ...betweenFiles(original, updated) };
  const source = mode === 'delete' ? '' : stringOf(result.new_source ?? input.new_source);
  return source === undefined ? undefined : { change: 'update', extra, ...betweenFragments('', source) };
}

/** `result` is the record's `toolUseResult`, which subagents lack. `output` is what the model was told. */
export function changeOf(tool: string, input: JsonObject, result: JsonObject, output: string): FileChange | undefined {
  const path = stringOf(result.filePath) || stringOf(input.file_path) || stringOf(input.notebook_path);
  if (!path) return undefined;
  const read = tool === 'Write' ? written : tool === 'NotebookEdit' ? cellEdited : replaced;
  const change = read(input, result, output);
  return change && { path, ...change };
}
