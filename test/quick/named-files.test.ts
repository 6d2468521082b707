import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { writeNamedFile } from '../../src/app/ledger/user-files.ts';
import { findHome } from '../../src/platform/home.ts';
import { recordedInOrder } from '../support/families.ts';
import { outcomeOf, prompts } from '../support/history.ts';
import { ledgerPath } from '../support/ledger.ts';
import { Sandbox } from '../support/sandbox.ts';

const recorded = () => recordedInOrder({ 't.jsonl': prompts('s', ['hello']) });

test('an export replaces a file only when told to', async () => {
  const { box, ledger } = await recorded();
  box.write({ 'notes.md': 'precious', empty: '' });
  symlinkSync('nowhere', box.at('dangling'));
  for (const out of ['notes.md', 'empty', 'dangling'])
    expect(await outcomeOf(ledger.export('s', { out: box.at(out) }))).toMatchObject({
      code: 'cannot-write',
      remedy: expect.stringContaining('--force'),
    });
  expect(box.read('notes.md')).toBe('precious');
  await ledger.export('s', { out: box.at('notes.md'), force: true });
  expect(box.read('notes.md')).toContain('hello');
});

test("no export or backup is forced over a source or Candor's own files", async () => {
  const { box, ledger } = await recorded();
  box.configure({});
  symlinkSync('t.jsonl', box.at('link'));
  for (const path of [
    ledgerPath(box),
    ...['t.jsonl', 'link', 'home/config.json', 'home/cache/x'].map((name) => box.at(name)),
  ])
    for (const write of [
      () => ledger.export('s', { out: path, force: true }),
      () => ledger.backup(path, { force: true }),
    ])
      expect(await outcomeOf(write()), 'a protected file is written').toMatchObject({
        cause: expect.stringMatching(/own files|recorded source/),
      });
});

test('a file that appears while the export is written is not replaced', () => {
  const box = new Sandbox();
  const call = { resolve: (name) => box.at(name), host: { home: findHome(box.home) } };
  const racing = (staged) => {
    writeFileSync(staged, 'ours');
    box.write({ out: 'theirs' });
  };
  expect(() => writeNamedFile(call, undefined, { given: 'out', force: false }, racing)).toThrow('it exists');
  expect([readdirSync(box.path), box.read('out')]).toEqual([['out'], 'theirs']);
});
