// Transcripts that the real clients wrote, through the built product.
import { appendFileSync, readFileSync, utimesSync } from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { command } from '../support/ledger.ts';
import { comparable, eventsIn, expectVerified } from '../support/recording.ts';
import { Sandbox } from '../support/sandbox.ts';
import { COUNTS, OWN } from './counts.ts';
import { reference } from './reference.ts';

const NAMES = Object.keys(COUNTS);
const bytesOf = (name) => readFileSync(reference('transcripts', name));

/** The calls of a subagent that has no file of its own, which stand in its parent's `progress` records. */
const COPIED_CALLS = { 'claude/v2.1.41-progress.jsonl': 18 };

/** Prompts, tool calls and edits, less any copy of a parent's history. */
function counted(name) {
  const { from, human_prompts, tool_calls, file_edits } = { ...COUNTS[name], ...OWN[name] };
  const isCall = (line) => /^(function|custom_tool)_call$/.test(JSON.parse(line).payload?.type);
  const calls = from ? String(bytesOf(name)).trim().split('\n').slice(from).filter(isCall).length : tool_calls;
  return [human_prompts, calls + (COPIED_CALLS[name] ?? 0), file_edits];
}

const sums = (rows) => [0, 1, 2].map((column) => rows.reduce((sum, row) => sum + row[column], 0));

async function listed(ledger, filter) {
  const { items } = (await ledger.sessions({ all: true, ...filter })).result;
  return sums(items.map(({ prompts, toolCalls, edits }) => [prompts, toolCalls, edits]));
}

describe.each(NAMES)('%s', (name) => {
  test('alone gives the counted prompts, tool calls and edits, and verifies', async () => {
    const box = new Sandbox();
    expect(await command(box, ['record', reference('transcripts', name)])).toMatchObject({
      status: 0,
      result: { quarantined: 0, conflicts: 0, items: [{ format: COUNTS[name].agent, state: 'current' }] },
      receipt: { gaps: [] },
    });
    const ledger = box.ledger();
    expect(await listed(ledger)).toEqual(counted(name));
    await expectVerified(ledger);
  });

  test('gives the same events in pieces as in one pass', async () => {
    const bytes = bytesOf(name);
    async function inPieces(count) {
      const box = new Sandbox();
      const ledger = box.ledger();
      const path = box.at(basename(name));
      const size = Math.ceil(bytes.length / count);
      for (let from = 0; from < bytes.length; from += size) {
        appendFileSync(path, bytes.subarray(from, from + size));
        // Records with no time take the file's.
        utimesSync(path, 1e9, 1e9);
        expect((await ledger.record(path)).result).toMatchObject({ quarantined: 0, items: [{ generation: 1 }] });
      }
      return comparable(await eventsIn(ledger));
    }
    expect(await inPieces(23)).toEqual(await inPieces(1));
  });
});

test('all together in the agents’ own folders, they give the counted totals', async () => {
  const box = new Sandbox();
  const places = {
    claude: (name) => `.claude/projects/-work/${name.replace('v2.1.39-subagents/', '')}`,
    codex: (name) => `.codex/sessions/2026/01/01/rollout-${name}`,
    gemini: (name) => `.gemini/tmp/work/chats/session-${name}`,
  };
  const user = box.folder({}, 'user');
  for (const name of NAMES) user.write({ [places[COUNTS[name].agent](name.replace(/^\w+\//, ''))]: bytesOf(name) });
  const record = () => command(box, ['record', '--all'], { env: { HOME: user.path } });
  expect(await record()).toMatchObject({
    status: 0,
    result: { total: NAMES.length, quarantined: 0, conflicts: 0 },
    receipt: { gaps: [] },
  });

  const ledger = box.ledger();
  // These are earlier states of the third.
  const distinct = NAMES.filter((name) => !/growing-[12]/.test(name));
  for (const agent of Object.keys(places)) {
    const own = distinct.filter((name) => COUNTS[name].agent === agent);
    expect(await listed(ledger, { agent }), agent).toEqual(sums(own.map(counted)));
  }
  const { items } = (await ledger.secrets({ all: true })).result;
  expect([...new Set(items.map(({ preview }) => preview))]).toEqual([expect.stringMatching(/^secret_key_base: /)]);
  expect((await record()).result.added).toBe(0);
  await expectVerified(ledger);
});
