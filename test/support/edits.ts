// Writes the transcripts of sessions that edit files, as the agents do.
import { createTwoFilesPatch, structuredPatch } from 'diff';
import { jsonLines } from './history.ts';
import { at, claudeUser, codexHeader, codexLine } from './transcripts.ts';

export const lines = (...texts) => `${texts.join('\n')}\n`;

let clock = 0;
let calls = 0;

export class ClaudeSession {
  records = [];

  /** `folder` is a `Folder`. With `agentId`, it is a subagent of the session `id`. */
  constructor(box, folder, id, agentId) {
    Object.assign(this, { box, folder, id, agentId });
    this.name = `transcripts/${agentId ? `${id}/subagents/agent-${agentId}` : id}.jsonl`;
  }

  add(record) {
    const { id, agentId, records } = this;
    const uuid = `${id}-${agentId}-${records.length}`;
    const place = { sessionId: id, cwd: this.folder.path, agentId, isSidechain: agentId !== undefined };
    clock += 1000;
    records.push({ uuid, parentUuid: records.at(-1)?.uuid ?? null, timestamp: at(clock), ...place, ...record });
    return this;
  }

  ask(text, more) {
    return this.add({ ...claudeUser(text), ...more });
  }

  /** Starts a call, and returns the function that answers it. */
  begin(name, input) {
    const id = `toolu_${++calls}`;
    this.lastCall = id;
    this.add({
      type: 'assistant',
      message: { id, model: 'model-1', content: [{ type: 'tool_use', id, name, input }] },
    });
    return (toolUseResult, block) =>
      this.add({ ...claudeUser([{ type: 'tool_result', tool_use_id: id, content: 'ok', ...block }]), toolUseResult });
  }

  /** Writes the file, as a creation if `original` is left out. */
  write(path, content, original) {
    const filePath = this.folder.write({ [path]: content }).at(path);
    const type = original === undefined ? 'create' : 'update';
    const patch = original === undefined ? [] : structuredPatch('', '', original, content).hunks;
    const result = { type, filePath, content, originalFile: original ?? null, structuredPatch: patch };
    return this.begin('Write', { file_path: filePath, content })(result);
  }

  /** A subagent's result has no details, so only the two strings are known of its edit. */
  edit(path, old, now) {
    const originalFile = this.folder.read(path);
    const updated = originalFile.replace(old, () => now);
    const filePath = this.folder.write({ [path]: updated }).at(path);
    const { hunks } = structuredPatch('', '', originalFile, updated);
    const result = { filePath, oldString: old, newString: now, originalFile, structuredPatch: hunks };
    return this.begin('Edit', { file_path: filePath, old_string: old, new_string: now })(
      this.agentId ? undefined : result,
    );
  }

  save() {
    return this.box.write({ [this.name]: jsonLines(this.records) }).at(this.name);
  }
}

export class CodexSession {
  constructor(box, folder, header) {
    Object.assign(this, { box, folder, id: header.id });
    clock += 1000;
    this.records = [codexHeader({ cwd: folder.path, timestamp: at(clock), ...header })];
    this.add('turn_context', { cwd: folder.path, model: 'model-2' });
  }

  add(type, payload) {
    clock += 1000;
    this.records.push(codexLine(type, payload, clock));
    return this;
  }

  ask(message) {
    return this.add('event_msg', { type: 'user_message', message });
  }

  /** Writes the file, which it moves to `movedTo` if that is given. */
  patch(path, content, original, movedTo) {
    this.folder.write({ [path]: null, [movedTo ?? path]: content });
    const change =
      content === null
        ? { type: 'delete', content: original }
        : original === undefined
          ? { type: 'add', content }
          : {
              type: 'update',
              unified_diff: createTwoFilesPatch('a', 'b', original, content),
              move_path: movedTo && this.folder.at(movedTo),
            };
    const changes = { [this.folder.at(path)]: change };
    return this.add('event_msg', { type: 'patch_apply_end', call_id: `call_${++calls}`, success: true, changes });
  }

  save() {
    const name = `transcripts/rollout-${this.id}.jsonl`;
    return this.box.write({ [name]: jsonLines(this.records) }).at(name);
  }
}
