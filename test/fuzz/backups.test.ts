// Damaged backups, given to `restore`.
import { readFileSync } from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fuzz, mutatedBytes, outcomeOf } from '../support/mutate.ts';
import { Sandbox } from '../support/sandbox.ts';

const PAGE = 8192;

test('a damaged backup is refused and changes nothing, or restores the same events', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  for (const text of ['one', 'two']) await ledger.log({ session: 's', kind: 'other', text });
  await box.ask(box, ['channel', 'route', 'a', 'b', 'hi', '--no-daemon']);
  expect((await ledger.backup(box.at('sound'))).result.channels).toBe(true);
  const sound = readFileSync(box.at('sound'));
  const state = async (of) => {
    const { result, receipt } = await of.session('s');
    return [result.items, receipt.ledger, (await of.verify()).result.events];
  };
  const before = await state(ledger);

  // Most of a small database is padding, and a shift of all later pages is refused at once.
  const used = [...sound.keys()].filter((at) => sound[at] !== 0);
  const overwritten = fc.noBias(fc.nat(used.length - 1)).chain((n) => {
    const part = sound.subarray(used[n], used[n] + 64);
    return mutatedBytes(part).map((bytes) => ({ at: used[n], bytes: bytes.subarray(0, part.length) }));
  });
  const header = mutatedBytes(sound.subarray(0, 100)).map((bytes) => ({ at: 0, bytes }));
  const cut = fc.nat(sound.length / PAGE - 1).map((pages) => ({ length: pages * PAGE }));
  const cell = fc.record({
    column: fc.constantFrom('backup SET checkpoint', 'backup_files SET name', 'backup_files SET bytes'),
    value: fc.constantFrom('NULL', '7', "''", "'text'", "x''", "x'00ff'"),
    row: fc.integer({ min: 1, max: 3 }),
  });
  const check = async ({ at, bytes, length, column, value, row }) => {
    const damaged = Buffer.from(sound.subarray(0, length));
    bytes?.copy(damaged, at);
    const path = box.write({ damaged: null }).write({ damaged }).at('damaged');
    if (column) {
      const db = new DatabaseSync(path);
      db.exec(`UPDATE ${column} = ${value} WHERE rowid = ${row}`);
      db.close();
    }
    const { error } = await outcomeOf(ledger.restore(path));
    if (error) {
      expect(error.code, error.cause).toMatch(/^(ledger|channels)-(damaged|tampered|too-new)$/);
      expect(error.cause).toContain('Nothing was restored');
    }
    expect(await state(ledger)).toEqual(before);
    expect((await ledger.checkpoint()).result.note).toBeTypeOf('string');
  };
  const renamed = Buffer.from(sound.toString('latin1').replace('is_sourced INTEGER', 'is_sourcud INTEGER'), 'latin1');
  const { error } = await ledger.restore(box.write({ renamed }).at('renamed')).catch((error) => ({ error }));
  expect(error?.cause, 'its tables are not checked').toMatch(/tables are not a ledger's/);
  await check({ column: 'backup_files SET bytes', value: "x'00ff'", row: 1 });
  await fuzz(150, fc.oneof(overwritten, overwritten, header, cut, cell), check, { shrinks: false });
});
