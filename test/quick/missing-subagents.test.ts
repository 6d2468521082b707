// A transcript names a subagent whose own transcript the ledger lacks.
import { describe, expect, test } from 'vitest';
import { jsonLines, prompts } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import {
  at,
  claudeChain,
  claudeEdit,
  claudeUser,
  codexHeader,
  codexLine,
  geminiHeader,
  uuid7,
} from '../support/transcripts.ts';

const inFolder = (cwd, records, more) => records.map((record) => ({ ...record, cwd, ...more }));

const claudeParent = (cwd, type = 'general-purpose') =>
  inFolder(
    cwd,
    claudeChain(claudeUser('delegate'), ...claudeEdit('Agent', { subagent_type: type }, { agentId: 'ab12cd3' })),
  );

const codexParent = (cwd, agentId) => [
  codexHeader({ cwd }),
  codexLine('response_item', { type: 'function_call', name: 'spawn_agent', call_id: 'c1', arguments: '{}' }),
  codexLine('response_item', { type: 'function_call_output', call_id: 'c1', output: `{"agent_id":"${agentId}"}` }),
];

/** For each agent: the parent's session and file, and the subagent's session and file. */
const AGENTS = {
  claude: (cwd, childCwd = cwd) => ({
    session: 's1',
    parent: { 'tr/s1.jsonl': jsonLines(claudeParent(cwd)) },
    child: 's1/ab12cd3',
    file: {
      'tr/s1/subagents/agent-ab12cd3.jsonl': jsonLines(
        inFolder(childCwd, prompts('s1', ['work']), { isSidechain: true, agentId: 'ab12cd3' }),
      ),
    },
  }),
  codex: (cwd, childCwd = cwd) => ({
    session: uuid7(0),
    parent: { [`tr/rollout-2026-01-01T00-00-00-${uuid7(0)}.jsonl`]: jsonLines(codexParent(cwd, uuid7(1))) },
    child: uuid7(1),
    file: {
      [`tr/rollout-2026-01-01T00-00-01-${uuid7(1)}.jsonl`]: jsonLines([codexHeader({ id: uuid7(1), cwd: childCwd })]),
    },
  }),
  gemini: (cwd, childCwd = cwd) => {
    const opening = (id, folder) => ({
      id,
      type: 'user',
      timestamp: at(0),
      content: `<session_context>working in the directory: ${folder}`,
    });
    const toolCalls = [{ id: 'c1', name: 'invoke_agent', args: {}, status: 'success', result: 'done', agentId: 'g2' }];
    const call = { id: 'm2', type: 'gemini', timestamp: at(1), content: '', toolCalls };
    return {
      session: 'g1',
      parent: { 'tr/chats/session-g1.jsonl': jsonLines([geminiHeader(), opening('m1', cwd), call]) },
      child: 'g2',
      file: { 'tr/chats/g1/g2.jsonl': jsonLines([geminiHeader({ sessionId: 'g2' }), opening('m3', childCwd)]) },
    };
  },
};

async function recorded(filesIn) {
  const box = new Sandbox();
  const shop = box.folder({ 'tax.py': 'def tax(amount):\n    return amount\n' });
  const ledger = box.ledger({ root: shop.path });
  await ledger.record(box.write(filesIn(shop.path)).at('tr'));
  return { box, shop, ledger };
}

const gapsOf = async (reply) => (await reply).receipt.gaps;

describe.for(Object.keys(AGENTS))('a subagent of %s', (agent) => {
  test('is a gap in each question until its file is recorded, and not again once it is erased', async () => {
    const { box, shop, ledger } = await recorded((cwd) => AGENTS[agent](cwd).parent);
    const { session, child, file } = AGENTS[agent](shop.path);
    const gaps = async () => [
      await gapsOf(ledger.search('anything')),
      await gapsOf(ledger.session(session)),
      await gapsOf(ledger.export(session)),
      await gapsOf(ledger.why('tax.py')),
    ];
    const named = [{ path: expect.stringMatching(/\.jsonl$/), why: expect.stringContaining(`: ${child};`) }];
    expect(await gaps(), 'a missing subagent gave no gap').toEqual([named, named, named, named]);
    box.write(file);
    expect(await gaps()).toEqual([[], [], [], []]);
    await ledger.erase({ session: child });
    expect(await gaps()).toEqual([[], [], [], []]);
  });

  test('is no gap if it is excluded', async () => {
    const box = new Sandbox();
    const { session, child, parent, file } = AGENTS[agent](box.at('shop'), box.folder({}, 'private').path);
    box.configure({ ledger: { exclude: [box.at('private')] } });
    const ledger = box.ledger();
    await ledger.record(box.write({ ...parent, ...file }).at('tr'));
    expect((await ledger.sessions()).result.items.map(({ id }) => id)).not.toContain(child);
    expect(await gapsOf(ledger.session(session)), 'an excluded subagent was a gap').toEqual([]);
  });
});

describe('a missing subagent', () => {
  test('is no gap in a question that it could not change', async () => {
    const { box, shop, ledger } = await recorded((cwd) => ({
      ...AGENTS.claude(cwd).parent,
      'tr/other.jsonl': jsonLines(prompts('other', ['alone'])),
    }));
    const elsewhere = box.folder({ 'a.py': 'x = 1\n' }, 'elsewhere');
    const filters = [{ agent: 'codex' }, { since: '2026-02-01' }, { until: '2025-12-01' }, { kind: 'prompt' }];
    for (const filter of [...filters, { repo: elsewhere.path }])
      expect(await gapsOf(ledger.search('x', filter)), JSON.stringify(filter)).toEqual([]);
    expect(
      await gapsOf(ledger.search('x', { agent: 'claude', repo: shop.path })),
      'a missing subagent gave no gap',
    ).toHaveLength(1);
    expect(await gapsOf(ledger.session('other'))).toEqual([]);
    expect(await gapsOf(box.ledger({ root: elsewhere.path }).why('a.py'))).toEqual([]);
  });

  test('that cannot edit is no gap in `why`', async () => {
    const { ledger } = await recorded((cwd) => ({ 'tr/s1.jsonl': jsonLines(claudeParent(cwd, 'Explore')) }));
    expect([await gapsOf(ledger.why('tax.py')), (await gapsOf(ledger.search('x'))).length]).toEqual([[], 1]);
  });

  test.each(['s1', 'forked'])('is no gap if its work is recorded from another file, under session %s', async (id) => {
    const { ledger } = await recorded((cwd) => ({
      ...AGENTS.claude(cwd).parent,
      'tr/renamed.jsonl': jsonLines(inFolder(cwd, prompts(id, ['work']), { isSidechain: true, agentId: 'ab12cd3' })),
    }));
    expect(await gapsOf(ledger.session('s1'))).toEqual([]);
  });

  test("is not imagined from another tool's `agent_id`", async () => {
    const { ledger } = await recorded((cwd) => ({ 'tr/rollout.jsonl': jsonLines(codexParent(cwd, 'support-7')) }));
    expect(await gapsOf(ledger.search('x'))).toEqual([]);
  });

  test('shares one gap in a search with the others, until that is accepted', async () => {
    const { ledger } = await recorded((cwd) => ({ ...AGENTS.claude(cwd).parent, ...AGENTS.codex(cwd).parent }));
    for (const count of ["2 subagents'", "1 subagent's"]) {
      const [{ why }, ...others] = await gapsOf(ledger.search('x'));
      expect([why, others]).toEqual([expect.stringContaining(count), []]);
      await ledger.forget(/sources forget ([\w-]+)/.exec(why)[1]);
    }
    expect([await gapsOf(ledger.search('x')), (await gapsOf(ledger.session('s1'))).length]).toEqual([[], 1]);
  });
});
