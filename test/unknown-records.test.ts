import { expect, test } from 'vitest';
import { User } from './support/installation.ts';
import { claudeSession, codexSession, geminiMessages, lines } from './support/recording.ts';
import { codexLine, geminiHeader } from './support/transcripts.ts';

test('doctor counts unknown records by agent and type, while their sources are followed', async () => {
  const novel = (type, n) => codexLine('event_msg', { type, n });
  const user = new User({
    'known/a.jsonl': lines(claudeSession('s0', '/shop', 'one')),
    'spool.jsonl': '{"a":1}\n',
    'new/claude.jsonl': lines([...claudeSession('s1', '/shop', 'one'), { type: 'hologram', sessionId: 's1' }]),
    'new/codex.jsonl': lines([...codexSession({}, 'one'), novel('hum', 1), novel('whistle', 2), novel('whistle', 3)]),
    'new/gemini.jsonl': lines([geminiHeader(), ...geminiMessages('one'), { $move: 1 }]),
  });
  const ledger = user.box.ledger();
  const check = async () => (await user.ask(['doctor'])).result.items.filter((item) => item.check === 'formats');
  await ledger.record([user.at('known')]);
  await ledger.record([user.at('spool.jsonl')], { format: 'jsonl' });
  await ledger.record([user.at('new')]);
  const items = await check();
  expect(
    items.map(({ state, detail }) => `${state}: ${detail}`),
    'the unknown records',
  ).toEqual([
    'warning: 3 codex records are kept but not understood: whistle (2), hum (1)',
    'warning: 1 claude record is kept but not understood: hologram (1)',
    'warning: 1 gemini record is kept but not understood: $move (1)',
  ]);
  expect(items[1].remedy).toContain('`candor session s1 --kind other`');

  await user.ask(['--no-daemon', 'sources', 'forget', 'new']);
  expect(await check()).toMatchObject([{ state: 'ok' }]);
});
