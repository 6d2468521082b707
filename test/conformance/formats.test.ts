// The format adapters against transcripts that the real clients wrote.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { conflictsIn, ofKind, outline, readAll, recognisedBy, stored, totalUsage } from '../support/formats.ts';
import { COUNTS, OWN } from './counts.ts';
import { reference } from './reference.ts';

function recordsOf(name) {
  const text = readFileSync(reference('transcripts', name), 'utf8');
  if (name.endsWith('.json')) return [JSON.parse(text)];
  const lines = COUNTS[name].lines_with_several_records ? text.replaceAll('}{"', '}\n{"') : text;
  return lines
    .split('\n')
    .filter((line) => line.trim())
    .map((line) => JSON.parse(line));
}

const draftsOf = (name, records = recordsOf(name), options = {}) =>
  readAll(COUNTS[name].agent, records, { path: reference('transcripts', name), ...options });
/** The records of Claude Code subagents that stand in their parent's file. The counts leave them out. */
const copiesIn = (records) => records.flatMap(({ data }) => (data?.type === 'agent_progress' ? data.message : []));
const sum = (items, count) => items.reduce((total, item) => total + (count(item) ?? 0), 0);

/** Input with cached tokens, cached tokens read, and output, worked out from the records in another way. */
const STATED_USAGE = {
  claude(records) {
    const responses = new Map();
    for (const { type, message, requestId } of [...records, ...copiesIn(records)]) {
      const key = `${message?.id}:${requestId}`;
      if (type === 'assistant' && !(responses.get(key)?.output_tokens > message.usage.output_tokens))
        responses.set(key, message.usage);
    }
    const all = [...responses.values()];
    return [
      sum(all, (u) => u.input_tokens + u.cache_read_input_tokens + u.cache_creation_input_tokens),
      sum(all, (u) => u.cache_read_input_tokens),
      sum(all, (u) => u.output_tokens),
    ];
  },
  codex(records, from) {
    const totalAt = (end) =>
      records.slice(0, end).findLast(({ payload }) => payload?.info)?.payload.info.total_token_usage;
    return ['input_tokens', 'cached_input_tokens', 'output_tokens'].map(
      (field) => (totalAt(records.length)?.[field] ?? 0) - (totalAt(from)?.[field] ?? 0),
    );
  },
  gemini(records) {
    const messages = (records[0].messages ?? records).filter(({ tokens }) => tokens);
    const all = [...new Map(messages.map(({ id, tokens }) => [id, tokens])).values()];
    return [sum(all, (t) => t.input), sum(all, (t) => t.cached), sum(all, (t) => t.total - t.input)];
  },
};

describe.each(Object.keys(COUNTS))('%s', (name) => {
  const { agent, from = 0, ...want } = { ...COUNTS[name], ...OWN[name] };
  const records = recordsOf(name);
  const events = stored(draftsOf(name, records));

  test('is recognised by its own format alone', () => expect(recognisedBy(records)).toEqual([agent]));

  test('gives the counted prompts, commands, calls and edits', () => {
    const ownCalls = records.slice(from).filter(({ payload }) => /^(function|custom_tool)_call$/.test(payload?.type));
    expect(ofKind(events, 'prompt')).toHaveLength(want.human_prompts);
    const copiedCalls = copiesIn(records).filter(({ message }) => message.content[0].type === 'tool_use');
    expect(ofKind(events, 'tool-call')).toHaveLength(from ? ownCalls.length : want.tool_calls + copiedCalls.length);
    expect(ofKind(events, 'edit')).toHaveLength(want.file_edits);
    const types = outline(events);
    if (agent !== 'codex') expect(types.filter((type) => type === 'command')).toHaveLength(want.user_commands);
    expect(types.filter((type) => type === 'replay')).toHaveLength(from ? 1 : 0);
  });

  test('names the edited files by absolute paths', () => {
    const paths = [...new Set(ofKind(events, 'edit').map(({ data }) => data.absolutePath))];
    const asWritten = (path) =>
      path.startsWith('/') && want.edited_paths.find((each) => path === each || path.endsWith(`/${each}`));
    expect(paths.map(asWritten).sort()).toEqual(want.edited_paths.toSorted());
  });

  test('counts each token once', () => {
    const { input, output, cacheRead, cacheWrite } = totalUsage(events);
    expect([input + cacheRead + cacheWrite, cacheRead, output]).toEqual(STATED_USAGE[agent](records, from));
  });

  test('understands every record, finds no conflict and keeps no media', () => {
    expect(ofKind(events, 'other')).toEqual([]);
    expect(conflictsIn(events)).toEqual([]);
    expect(outline(events)).not.toContain(undefined);
    expect(/iVBORw0KGgo|gAAAAAB|"signature":"/.test(JSON.stringify(events))).toBe(false);
  });

  test('links to a recorded event wherever the parent is in the file', () => {
    const [ids, uuids] = [new Set(events.map(({ id }) => id)), new Set(records.map(({ uuid }) => uuid))];
    expect(events.filter(({ parent }) => parent && uuids.has(parent) && !ids.has(parent))).toEqual([]);
  });

  test('gives the same drafts when resumed after every record, from a state without text', () => {
    const onState = (state) => expect(state).toMatch(/^[^ /]{1,8000}$/);
    expect(draftsOf(name, records, { resume: true, onState })).toEqual(draftsOf(name, records));
  });
});

describe('the text of Claude Code edits', () => {
  const names = Object.keys(COUNTS).filter((name) => COUNTS[name].agent === 'claude' && COUNTS[name].file_edits);

  test.each(names)('turns each original file into the edited one in %s', (name) => {
    const records = recordsOf(name);
    for (const { parent, data } of ofKind(draftsOf(name, records), 'edit')) {
      const { originalFile, oldString, newString, replaceAll } = records.find(
        ({ uuid }) => uuid === parent.split(':')[0],
      ).toolUseResult;
      if (!originalFile?.includes(oldString) || !newString) continue;
      const lines = originalFile.split('\n');
      for (const { line, removed, added } of data.hunks) {
        const [old, now] = [removed, added].map((text) => text.split('\n').slice(0, -1));
        expect(lines.splice(line - 1, old.length, ...now)).toEqual(old);
      }
      expect(lines.join('\n')).toBe(originalFile[replaceAll ? 'replaceAll' : 'replace'](oldString, () => newString));
    }
  });

  test.each(names)('is the file’s own without the original, or is marked as inferred, in %s', (name) => {
    const records = recordsOf(name);
    const bare = records.map((record) =>
      record.toolUseResult?.originalFile
        ? { ...record, toolUseResult: { ...record.toolUseResult, originalFile: null } }
        : record,
    );
    for (const { parent, text, data } of ofKind(draftsOf(name, bare), 'edit')) {
      const { originalFile, oldString, newString } = records.find(
        ({ uuid }) => uuid === parent.split(':')[0],
      ).toolUseResult;
      if (!originalFile?.includes(oldString) || data.indentInferred) continue;
      const edited = originalFile.replaceAll(oldString, () => newString).split('\n');
      expect(edited).toEqual(expect.arrayContaining(text.split('\n').slice(0, -1)));
    }
  });
});

test('a rewritten Gemini document adds only what is new, as does its copy in lines', () => {
  const names = [1, 2, 3].map((n) => `gemini/2026-01-growing-${n}.json`);
  const [{ messages, ...header }] = recordsOf(names[2]);
  const events = stored(...names.map((name) => draftsOf(name)), draftsOf(names[2], [header, ...messages]));
  expect(events).toHaveLength(stored(draftsOf(names[2])).length);
  expect(conflictsIn(events)).toEqual([]);
});

test('a Codex rollout without its outcome records gives the same edits', () => {
  const name = 'codex/v0.130-plan-patches.jsonl';
  const bare = recordsOf(name).filter(({ payload }) => payload.type !== 'patch_apply_end');
  const edits = (drafts) => ofKind(drafts, 'edit').map(({ id, version, data }) => ({ id, version, data }));
  expect(edits(draftsOf(name, bare))).toEqual(edits(draftsOf(name)));
});

test('a parent names the subagent that names it', () => {
  const session = 'ae4a77f8-aedd-4bc1-888f-c94edc91af04';
  const [first] = draftsOf(`claude/v2.1.39-subagents/${session}/subagents/agent-aac57f5.jsonl`);
  expect(first).toMatchObject({ data: { type: 'instruction' }, setting: { parentSession: session } });
  expect(draftsOf(`claude/v2.1.39-subagents/${session}.jsonl`).map(({ data }) => data.child)).toContain(first.session);
  const children = draftsOf('codex/v0.118-parent-spawn.jsonl').map(({ data }) => data.child);
  expect(children).toContain('019d7d09-b449-7180-ae04-3b7cfb51b201');
});
