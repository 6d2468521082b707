// Dates, cursors, the arguments of the ledger's questions, chat commands and bots' state files.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseDate } from '../../src/protocol/dates.ts';
import { paginate } from '../../src/protocol/paging.ts';
import { fuzz, mutatedDocument, mutatedJson, mutatedText, ODD_TEXTS, outcomeOf } from '../support/mutate.ts';
import { Sandbox } from '../support/sandbox.ts';

const { openChannels } = await import('../../dist/channels.js');

function unlessRefused(read) {
  try {
    return read();
  } catch (error) {
    if (error.code === 'bad-usage' || error.code === 'stale-cursor') return undefined;
    throw error;
  }
}

test('a time is read as it was written, in any zone', () => {
  const times = fc.date({ min: new Date('0001-01-02'), max: new Date('9999-12-30'), noInvalidDate: true });
  return fuzz(300, fc.tuple(times, fc.integer({ min: -12, max: 14 })), ([time, hours]) => {
    const local = new Date(time.getTime() + hours * 3_600_000).toISOString();
    const zone = `${hours < 0 ? '-' : '+'}${String(Math.abs(hours)).padStart(2, '0')}`;
    for (const end of [`${zone}:00`, `${zone}00`]) expect(parseDate(local.replace('Z', end))).toBe(time.getTime());
  });
});

test('a damaged date is refused, or is a time near the day that it names', () =>
  fuzz(1000, fc.oneof(...['2026-02-28T23:59:59.5+01:00', '2024-12-31', '12h'].map(mutatedText)), (text) => {
    const ms = unlessRefused(() => parseDate(text));
    if (ms === undefined) return;
    const [day] = /\d{4}-\d\d-\d\d/.exec(text) ?? [];
    if (day) expect(Math.abs(ms - Date.parse(day))).toBeLessThanOrEqual(2 * 86_400_000);
    else expect(ms).toBeLessThanOrEqual(Date.now());
  }));

test('a damaged cursor is refused, or goes on from the place that it names', () => {
  const items = Array.from({ length: 30 }, (_, line) => ({ path: 'a', line }));
  return fuzz(500, mutatedText(paginate(items, { limit: 12 }).next), (cursor) => {
    const page = unlessRefused(() => paginate(items, { cursor }));
    if (page) expect(page.items).toEqual(items.slice(Number(cursor.split('-')[0])));
  });
});

test("damaged arguments of the ledger's questions are answered or refused by name", async () => {
  const box = new Sandbox();
  const ledger = box.ledger({ root: box.repo({ 'a.txt': 'one\ntwo\n' }).path });
  for (const text of ['one two', 'two three']) await ledger.log({ session: 'notes', kind: 'other', text });
  const questions = Object.entries({
    sessions: { repo: box.at('shop'), since: '2020-01-01', until: '0h', agent: 'library', limit: 1, cursor: '0-n2' },
    session: { id: 'notes', kind: 'other', skip: 1, limit: 1 },
    search: { text: '"one two" thr*', since: '7d', cursor: '1-n2' },
    why: { target: 'a.txt:1-2', limit: 1 },
    export: { id: 'notes', format: 'html' },
    log: { session: 'more', kind: 'edit', text: 'four', key: 'k' },
  }).map(([name, input]) => fc.tuple(fc.constant(name), mutatedJson(input)));
  await fuzz(300, fc.oneof(...questions), ([name, text]) => outcomeOf(ledger[name](JSON.parse(text))));
  await ledger.verify();
});

function channelsIn(box) {
  const channels = openChannels({ home: box.home });
  box.closers.push(() => channels.close());
  return channels;
}

test('any chat text is a command or reaches the agent whole, and changes nothing when it comes again', async () => {
  const box = new Sandbox();
  const channels = channelsIn(box);
  await channels.addProject('shop', box.folder({}).path);
  const typed = ['/new start here', '/switch_project@bot "shop"', '／status', '/projects'].map(mutatedText);
  const texts = fc.tuple(fc.oneof(...typed), fc.constantFrom('', '', ...ODD_TEXTS)).map((parts) => parts.join(''));
  let count = 0;
  await fuzz(200, texts, async (text) => {
    const route = async () => (await channels.route('c', 'chat', text, { messageId: `m${count}` })).result;
    count++;
    const before = (await channels.get('c', 'chat')).result;
    const routed = await route();
    if (routed.command === null) expect(routed.message).toBe(text.trim() === '' ? null : text);
    if (before && !/new|switch/.test(routed.command)) expect(routed.revision).toBe(before.revision);
    expect(await route()).toEqual(routed);
  });
});

test('a damaged state file is imported whole or not at all', async () => {
  const box = new Sandbox();
  const channels = channelsIn(box);
  const state = { activeByChatId: { a: 's1', b: 's2' }, projectByChatId: { a: '/shop', b: null }, version: 1 };
  let count = 0;
  await fuzz(150, mutatedDocument(state), async (bytes) => {
    const channel = `c${count++}`;
    const { error } = await outcomeOf(channels.import(box.write({ state: bytes }).at('state'), { channel }));
    const { items } = (await channels.list(channel)).result;
    if (error) return expect([error.code, items]).toEqual(['bad-import', []]);
    for (const [chat, session] of Object.entries(JSON.parse(bytes.toString().trim()).activeByChatId))
      expect(items).toContainEqual(expect.objectContaining({ chat, session }));
  });
});
