// Faults that damaged input has shown, each in its smallest form.
import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readConfig } from '../../src/app/config.ts';
import { readPatch } from '../../src/ledger/formats/claude/patch.ts';
import { finishesWithin } from '../../src/platform/time-limit.ts';
import { FILES, User } from '../support/installation.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';
import { framesOf } from './recorded.ts';

const { openChannels } = await import('../../dist/channels.js');

test('a setting under the key __proto__ is named, and a rule of that name is in force', () => {
  const box = new Sandbox();
  box.configure('{"ledger":{"__proto__":{"exclude":["/a"]}},"secrets":{"rules":{"__proto__":"acme"}}}');
  const { values, faults } = readConfig(box.at('home/config.json'));
  expect(faults).toMatchObject([{ message: expect.stringContaining('"ledger.__proto__"'), stopsRecording: true }]);
  expect(Object.entries(values['secrets.rules'])).toEqual([['__proto__', 'acme']]);
});

test("a journal with a damaged range is refused, and the agent's file is left whole", async () => {
  const user = new User({ [FILES.cursor]: '{"mcpServers":{"other":{"command":"other"}}}' });
  await user.setup();
  const [settings, journal] = [user.read(FILES.cursor), JSON.parse(user.box.read('home/state/setup.json'))];
  journal.files[0].undo.from = null;
  user.box.write({ 'home/state/setup.json': JSON.stringify(journal) });
  const { error } = await user.setup(['--remove']);
  expect(user.read(FILES.cursor), 'the settings were damaged').toBe(settings);
  expect(error.code).toBe('bad-setup-journal');
});

test('an excluded folder with a NUL is a broken setting', async () => {
  const box = new Sandbox();
  box.configure({ ledger: { exclude: ['/a\0b'] } });
  const logged = box.ledger().log({ session: 's', kind: 'other', text: 'one' });
  await expect(logged).rejects.toMatchObject({ code: 'bad-config', cause: expect.stringContaining('ledger.exclude') });
});

test("a line number that no file has is not taken from Claude's patch", () => {
  expect(readPatch([{ oldStart: 7, newStart: Number.MAX_SAFE_INTEGER }])).toMatchObject([{ oldStart: 7, newStart: 1 }]);
});

test('a hash in a bundle has one spelling', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  for (const text of ['one', 'two']) await ledger.log({ session: 's', kind: 'other', text });
  const { text, key } = (await ledger.export('s', { format: 'bundle' })).result;
  const bundle = box.write({ bundle: text.replace('"proof":["', '$&!') }).at('bundle');
  await expect(ledger.verify({ bundle, key })).rejects.toMatchObject({ code: 'ledger-tampered' });
});

test.each([
  ['is too long', 'x'.repeat(300)],
  ['leads through too many links', 'loop'],
])('a path that %s is refused by name', async (why, name) => {
  const box = new Sandbox();
  symlinkSync('loop', box.at('loop'));
  const [repo, path, cause] = [box.repo(SHOP), box.at(name), expect.stringContaining(why)];
  await expect(box.index(repo).outline(path)).rejects.toMatchObject({ code: 'no-such-file', cause });
  await expect(box.index(repo, { db: path }).status()).rejects.toMatchObject({ code: 'no-such-file', cause });
  for (const name of ['forget', 'rebaseline'])
    await expect(box.ledger()[name](path)).rejects.toMatchObject({ code: 'no-such-file', cause });

  const channels = openChannels({ home: box.home });
  box.closers.push(() => channels.close());
  await expect(channels.bind('c', 'a', { project: path })).rejects.toMatchObject({ code: 'no-such-project' });
  box.write({ 'c.state.json': JSON.stringify({ activeByChatId: { a: 's' }, projectByChatId: { a: path } }) });
  await expect(channels.import(box.at('c.state.json'))).rejects.toMatchObject({ code: 'bad-import', cause });
});

test.each([
  ['is too long', 'x'.repeat(300)],
  ['is a loop of links', 'loop'],
])('an excluded folder that %s does not stop the ledger', async (_, name) => {
  const box = new Sandbox();
  symlinkSync('loop', box.at('loop'));
  box.configure({ ledger: { exclude: [box.at(name)] } });
  const { result, receipt } = await box.ledger().record(box.write({ a: '{}\n' }).at('a'), { format: 'jsonl' });
  expect(result.added).toBe(1);
  expect(receipt.notes).toEqual([expect.stringContaining('the repository of a folder is unknown')]);
});

test('a zstd block that its decoder would never finish is given up', () => {
  const endless = Buffer.from(
    'KLUv/WSIAz0DAAoeHqgQ8Pv/BlAzkh4QEuH/XxH69b0nFpGHNrTwhA9e8MADBhFSFDkBlgI4ycXv9b0nFpGHNrTwhA9e8MADBhFSFDkBlgI4ycXv9b0nFpGHNrTwhA9e8MADBhFSFDkBlgI4ycXv9b0nFpGH',
    'base64',
  );
  const path = new Sandbox().write({ endless }).at('endless');
  // The outer limit only ends a test that would hang.
  const read = () =>
    expect(
      finishesWithin(20_000, () => framesOf(path)),
      'the decoder hung',
    ).toBe(true);
  expect(read).toThrow('a block was not decoded within');
});
