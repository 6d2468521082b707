// Applies the successful edits of a real transcript to tracked files. It shares no code with Candor's readers.
import { TrackedFile } from '../support/provenance.ts';

function recordsIn(text) {
  // A few lines hold two records.
  return text
    .split('\n')
    .filter((line) => line.trim())
    .flatMap((line) => line.split(/(?<=\})(?=\{"(?:parentUuid|type)":)/))
    .map((line) => JSON.parse(line));
}

/** Where the original is not recorded, the file is made of what its edits expected to find. */
function replace(file, old, now, by, all) {
  if (!file.text.includes(old)) file.become(`${file.text}\n${old}\n`, null);
  file.become(all ? file.text.split(old).join(now) : file.text.replace(old, () => now), by);
}

function replayClaude(records, fileAt) {
  const calls = new Map();
  for (const { message, toolUseResult: result } of records) {
    for (const block of Array.isArray(message?.content) ? message.content : []) {
      if (block.type === 'tool_use' && /^(Edit|MultiEdit|Write)$/.test(block.name)) calls.set(block.id, block.input);
      const input = block.type === 'tool_result' && !block.is_error && calls.get(block.tool_use_id);
      if (!input) continue;
      const [file, by] = [fileAt(input.file_path), block.tool_use_id];
      // This also takes in what a shell command changed meanwhile.
      const original = result?.originalFile ?? result?.originalFileContents;
      if (original) file.become(original, null);
      if (input.content !== undefined) file.become(input.content, by);
      for (const edit of input.content === undefined ? (input.edits ?? [input]) : [])
        replace(file, edit.old_string, edit.new_string, by, edit.replace_all);
    }
  }
}

function applyPatch(patch, by, fileAt) {
  for (const [, action, path, body] of patch.matchAll(/^\*\*\* (Add|Update) File: (.+)\n((?:(?!\*\*\* ).*\n)*)/gm)) {
    const side = (chunk, mark) =>
      chunk
        .split('\n')
        .slice(0, -1)
        .flatMap((line) => (line[0] === mark ? [] : `${line.slice(1)}\n`))
        .join('');
    if (action === 'Add') fileAt(path).become(side(body, '-'), by);
    else
      for (const chunk of body.split(/^@@.*\n/m).filter(Boolean))
        replace(fileAt(path), side(chunk, '+'), side(chunk, '-'), by);
  }
}

function replayCodex(records, fileAt, cwd) {
  const patches = new Map();
  for (const { payload = {} } of records) {
    if (payload.name === 'apply_patch') patches.set(payload.call_id, payload.input);
    if (payload.type === 'custom_tool_call_output' && patches.has(payload.call_id) && /Success\./.test(payload.output))
      applyPatch(patches.get(payload.call_id), payload.call_id, (path) =>
        fileAt(path[0] === '/' ? path : `${cwd}/${path}`),
      );
  }
}

/** The folder that a transcript was made in. */
export function folderOf(text) {
  const first = recordsIn(text).find((record) => record.cwd ?? record.payload?.cwd);
  return first?.cwd ?? first?.payload.cwd;
}

/** Tracked files by their absolute paths. */
export function replay(agent, text) {
  const files = new Map();
  const fileAt = (path) => files.get(path) ?? files.set(path, new TrackedFile()).get(path);
  (agent === 'claude' ? replayClaude : replayCodex)(recordsIn(text), fileAt, folderOf(text));
  return files;
}
