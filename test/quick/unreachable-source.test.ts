import { renameSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { jsonLines, prompts } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';

test('a copy does not take the place of a source that cannot be looked at', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  const files = { 't.jsonl': jsonLines(prompts('s', ['one'])) };
  const [live, copies] = [box.folder(files, 'live'), box.folder(files, 'copies')];
  await ledger.record(live.at('t.jsonl'));
  // Permissions would not stop root, and a loop of links stops anybody.
  renameSync(live.path, box.at('away'));
  symlinkSync(live.path, live.path);
  await ledger.record(copies.at('t.jsonl'));
  expect((await ledger.sessions()).receipt.freshness.state).toBe('behind');
});
