// What holds for every format: recognition, discovery, hunks, and surviving damage. All records are synthetic.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { agentFolders, isTranscriptPath } from '../../src/ledger/formats/folders.ts';
import { BadRecord } from '../../src/ledger/formats/format.ts';
import { FORMATS } from '../../src/ledger/formats/registry.ts';
import { betweenFiles } from '../../src/ledger/formats/shared/hunks.ts';
import { digest } from '../../src/ledger/formats/shared/json.ts';
import { readAll, readBothWays, recognisedBy } from '../support/formats.ts';
import { item, SAMPLES } from '../support/samples.ts';
import * as make from '../support/transcripts.ts';

describe('recognition of synthetic files', () => {
  test.each(Object.keys(SAMPLES))('%s is taken for no other format', (name) => {
    expect(recognisedBy(SAMPLES[name])).toEqual(name === 'jsonl' ? [] : [name]);
  });

  test.each([
    { display: 'go', pastedContents: {}, timestamp: 1, project: '/shop', sessionId: 's' },
    { session_id: 's', ts: 1, text: 'go' },
    { id: 'a', timestamp: make.at(0), level: 'info' },
    { type: 'user', message: 'signed in' },
    [{ sessionId: 's', messageId: 0, type: 'user', message: 'go' }],
  ])('a log of %j is none of them', (record) => {
    for (const name of ['claude', 'codex', 'gemini', 'ipx'])
      expect(FORMATS[name].recognise([record, record], '/history.jsonl')).toEqual({ is: 'other' });
  });

  test.each([
    ['claude', { type: 'permission-mode', sessionId: 's' }],
    ['codex', { id: 'a', timestamp: make.at(0), instructions: null }],
    ['gemini', make.geminiHeader()],
  ])('%s is undecided before there is anything to record', (name, record) => {
    expect(FORMATS[name].recognise([record], '/a.jsonl').is).toBe('undecided');
  });
});

describe.each(Object.keys(SAMPLES))('damaged synthetic %s records', (name) => {
  const records = SAMPLES[name];
  const pathsIn = (value, path) => [
    path,
    ...(value && typeof value === 'object' ? Object.keys(value) : []).flatMap((key) =>
      pathsIn(value[key], [...path, key]),
    ),
  ];
  const paths = records.flatMap((record, index) => pathsIn(record, [index]));
  const onError = (error) => {
    if (!(error instanceof BadRecord) || FORMATS[name].kind !== 'spool') throw error;
  };
  function damaged(changes) {
    const copy = structuredClone(records);
    for (const [path, value] of changes) {
      const owner = path.slice(0, -1).reduce((within, key) => within?.[key], copy);
      if (owner && typeof owner === 'object') owner[path.at(-1)] = value;
    }
    return FORMATS[name].recognise(copy, '').is === 'this' ? copy : [...records, ...copy];
  }

  test('are read, or refused as bad, and resume alike', () => {
    const odd = fc.constantFrom(null, '', -1, 1e308, [], [null], {}, { toString: 1 }, '__proto__', 'constructor');
    const values = fc.oneof(odd, fc.jsonValue({ maxDepth: 2 })).map((value) => JSON.parse(JSON.stringify(value)));
    const changes = fc.array(fc.tuple(fc.constantFrom(...paths), values), { minLength: 1, maxLength: 4 });
    const property = fc.property(changes, (each) => void readBothWays(name, damaged(each), { onError }));
    fc.assert(property, { seed: 7, numRuns: 1000 });
  });

  test('may nest deeper than the stack', () => {
    const deep = JSON.parse(`${'[{"a":'.repeat(20_000)}1${'}]'.repeat(20_000)}`);
    for (const path of paths) readAll(name, damaged([[path, deep]]), { onError });
  });
});

test('the state stays small over a long synthetic transcript of unanswered calls', () => {
  const many = (record) => Array.from({ length: 1500 }, (_, n) => record(`id${n}`));
  const long = {
    claude: make.claudeChain(
      ...many((id) => [
        { type: 'assistant', message: { id, content: [{ type: 'tool_use', id, name: 'Edit' }] } },
        { type: 'progress' },
      ]).flat(),
    ),
    codex: [SAMPLES.codex[0], ...many((id) => item({ ...SAMPLES.codex[6].payload, call_id: id }))],
    gemini: [SAMPLES.gemini[0], ...many((id) => ({ id, type: 'user', content: 'go' }))],
  };
  for (const [name, records] of Object.entries(long))
    readAll(name, records, { onState: (state) => expect(state.length).toBeLessThan(16_000) });
});

test('the hash in versions never changes', () => {
  expect(digest({ b: [1, null, true], a: 'é' })).toBe('_0r99JBS6m3uaOu1T8GPZY6zDOd456YHuAcGfNQY_4k');
});

describe('hunks', () => {
  const text = (lines) => lines.map((line) => `${line}\n`).join('');

  test('turn the old text into the new, with no unchanged line at either end', () => {
    const lines = fc.array(fc.constantFrom('a', 'b', 'c', '', '\td', 'e\r'), { maxLength: 30 });
    const property = fc.property(lines, lines, (old, now) => {
      const result = [...old];
      for (const { line, removed, added } of betweenFiles(text(old), text(now)).hunks) {
        const [gone, come] = [removed, added].map((each) => each.split('\n').slice(0, -1));
        expect(result.splice(line - 1, gone.length, ...come)).toEqual(gone);
        expect(gone.filter((each) => come.includes(each))).toEqual([]);
      }
      expect(result).toEqual(now);
    });
    fc.assert(property, { seed: 7, numRuns: 500 });
  });

  test('are exact for a large rewrite, and say so when the comparison was given up', () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `line ${n}`);
    const rewritten = betweenFiles(text(lines), text(lines.map((line, n) => (n % 2 ? line : `${line}!`))));
    expect([rewritten.hunks.length, rewritten.isCoarse]).toEqual([10_000, false]);
    expect(betweenFiles(text(lines), text(lines.toReversed())).isCoarse).toBe(true);
  });
});

describe('the agents’ folders', () => {
  test('follow their variables', () => {
    const paths = (env) => agentFolders(env, '/h').map(({ path }) => path);
    expect(paths({ CODEX_HOME: '' })).toEqual([
      '/h/.claude/projects',
      '/h/.codex/sessions',
      '/h/.codex/archived_sessions',
      '/h/.gemini/tmp',
    ]);
    const moved = paths({ CLAUDE_CONFIG_DIR: '/a', CODEX_HOME: '/b', GEMINI_CLI_HOME: '/c' });
    expect(moved).toEqual(['/a/projects', '/b/sessions', '/b/archived_sessions', '/c/.gemini/tmp']);
  });

  test.each([
    ['claude', 'p/s.jsonl', true],
    ['claude', 'p/agent-1.jsonl', true],
    ['claude', 'p\\s\\subagents\\agent-1.jsonl', true],
    ['claude', 'p/s/subagents/workflows/w/agent-1.jsonl', true],
    ['claude', 'p/s/subagents/workflows/w/journal.jsonl', false],
    ['claude', 'p/s/subagents/agent-1.meta.json', false],
    ['claude', 'p/s/tool-results/out.jsonl', false],
    ['codex', '2026/01/02/rollout-x.jsonl', true],
    ['codex', 'rollout-x.jsonl.zst', true],
    ['codex', 'rollout-x.jsonl.tmp', false],
    ['gemini', 'p/chats/session-x.json', true],
    ['gemini', 'p/chats/parent/child.jsonl', true],
    ['gemini', 'p/chats/session-x.jsonl.unreadable-1', false],
    ['gemini', 'p/chats/session-x.jsonl.tmp-1', false],
    ['gemini', 'p/logs.json', false],
  ])('of %s hold a transcript at %s: %s', (format, path, expected) => {
    expect(isTranscriptPath(format, path)).toBe(expected);
  });
});
