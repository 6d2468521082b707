import { appendFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { recordedInOrder } from '../support/families.ts';
import { eventsOf, jsonLines, note, prompts, textsOf, writeRecords } from '../support/history.ts';
import { filesHolding, sql } from '../support/ledger.ts';

const [first, second, third] = prompts('s', ['zebrafish', 'kept', 'narwhal']);

async function backedUp() {
  const { box, ledger } = await recordedInOrder({ 't.jsonl': [first, second] });
  await ledger.backup(box.at('backup'));
  return { box, ledger, restore: (options) => ledger.restore(box.at('backup'), options) };
}

test('a restoration counts what it rolls back', async () => {
  const { box, ledger, restore } = await backedUp();
  expect((await restore()).result.rolledBack).toEqual({ events: 0, sessions: 0, logged: 0 });
  await ledger.record(writeRecords(box, 'u.jsonl', prompts('u', ['one', 'two'])));
  await note(ledger, 'deploys', 'only here');
  expect((await restore()).result.rolledBack).toEqual({ events: 3, sessions: 2, logged: 1 });
});

test('a restoration repeats later erasures, also of what the backup never had', async () => {
  const { box, ledger, restore } = await backedUp();
  appendFileSync(box.at('t.jsonl'), jsonLines([third]));
  const [old, , recent] = await eventsOf(ledger, 's');
  await ledger.erase([old.id, recent.id]);
  // The second time, the histories have parted.
  for (const _time of [1, 2]) {
    expect((await restore()).result.erasedAgain, 'an erasure is undone').toBe(1);
    expect(await textsOf(ledger, 's'), 'an erased record is read again').toEqual([null, 'kept', null]);
    expect([filesHolding(box, 'zebrafish'), filesHolding(box, 'narwhal')]).toEqual([[], []]);
    await ledger.verify();
  }
  await restore({ undoErasures: true });
  expect(await textsOf(ledger, 's')).toEqual(['zebrafish', 'kept', 'narwhal']);
});

test('a restored ledger verifies after the erasure of a later source, or of the second of two equal records', async () => {
  const { box, ledger, restore } = await backedUp();
  const unknown = { type: 'unheard-of', sessionId: 'u', note: 'twice' };
  await ledger.record(writeRecords(box, 'u.jsonl', [...prompts('u', ['one']), unknown, unknown]));
  await ledger.erase([(await eventsOf(ledger, 'u'))[2].id]);
  await restore();
  await ledger.verify();
  await ledger.record(box.at('u.jsonl'));
  expect((await textsOf(ledger, 'u')).filter((text) => text?.includes('twice'))).toHaveLength(1);
  await ledger.verify();
});

test('a restoration repeats the erasure of a rescanned event, a logged one and a quarantined line', async () => {
  const { box, ledger } = await recordedInOrder({ 't.jsonl': prompts('s', ['zebrafish ticket-123456']) });
  appendFileSync(box.at('t.jsonl'), '{wombat\n');
  await note(ledger, 'deploys', 'okapi');
  await ledger.record(box.at('t.jsonl'));
  await ledger.backup(box.at('backup'));
  box.configure({ secrets: { rules: { ticket: 'ticket-\\d+' } } });
  expect((await ledger.secrets({ rescan: true })).result.superseded).toBe(1);
  await ledger.erase({ before: '2100-01-01' });
  expect((await ledger.restore(box.at('backup'))).result.erasedAgain).toBe(2);
  for (const word of ['zebrafish', 'wombat', 'okapi']) expect(filesHolding(box, word), word).toEqual([]);
  await ledger.verify();
});

test('a restoration says when it cannot read the erasures, and damage does not pass for one', async () => {
  const { box, ledger, restore } = await backedUp();
  sql(box, "UPDATE listing SET state = 'erased'");
  expect((await restore()).result.erasedAgain).toBe(0);
  await ledger.erase({ session: 's' });
  sql(box, 'DROP TABLE listing');
  expect(await restore()).toMatchObject({
    result: { rolledBack: null },
    receipt: { gaps: [{ why: expect.stringContaining('later erasures were not repeated') }] },
  });
  expect(await textsOf(ledger, 's')).toEqual(['zebrafish', 'kept']);
});

test("the restoration of another ledger's backup says that erasures were not repeated", async () => {
  const { box } = await backedUp();
  const { ledger } = await recordedInOrder({ 't.jsonl': [first] });
  await ledger.erase({ session: 's' });
  expect((await ledger.restore(box.at('backup'))).receipt.notes.join()).toContain('were not repeated');
});
