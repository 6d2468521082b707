// Ledgers that released versions wrote. See fixtures/README.md.
import { chmodSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ledgerPath, sql } from './support/ledger.ts';
import { Folder, Sandbox } from './support/sandbox.ts';

const FIXTURES = join(import.meta.dirname, 'fixtures');

describe.for(readdirSync(FIXTURES).filter((name) => name.startsWith('ledger-')))('%s', (name) => {
  const at = (...parts) => join(FIXTURES, name, ...parts);
  const expected = JSON.parse(readFileSync(at('expected.json'), 'utf8'));

  function open() {
    const box = new Sandbox();
    new Folder(box.home).write({ 'state/ledger.db': gunzipSync(readFileSync(at('ledger.db.gz'))) });
    return { box, ledger: box.ledger() };
  }

  test('verifies against its checkpoint, as does its bundle', async () => {
    const { ledger } = open();
    const { result, receipt } = await ledger.verify({ checkpoint: at('checkpoint.txt'), key: expected.key });
    expect(result).toMatchObject({ events: expected.ledger.size, anchored: true, erased: 2 });
    expect(receipt.ledger).toEqual(expected.ledger);
    expect((await ledger.verify({ bundle: at('bundle.txt'), key: expected.key })).result.session).toBe('claude-1');
  });

  test('no longer verifies once its quarantined line is removed', async () => {
    const { box, ledger } = open();
    await ledger.verify();
    sql(box, 'DELETE FROM quarantine');
    await expect(ledger.verify()).rejects.toThrow('has been removed');
  });

  test('gives the answers that it gave', async () => {
    const { ledger } = open();
    const sessions = (await ledger.sessions()).result.items;
    expect(sessions).toMatchObject(expected.sessions);
    const events = await Promise.all(sessions.map(async ({ id }) => (await ledger.session(id)).result.items));
    expect(events.flat()).toMatchObject(expected.events);
    expect((await ledger.secrets()).result.items).toMatchObject(expected.secrets);
    expect((await ledger.search('税率')).result.total).toBe(1);
    expect((await ledger.quarantine()).result.items).toMatchObject([{ source: 'jsonl', text: '{"torn' }]);
  });

  test("is restored from that version's backup", async () => {
    const box = new Sandbox();
    box.write({ backup: gunzipSync(readFileSync(at('backup.db.gz'))) });
    const ledger = box.ledger();
    await ledger.restore(box.at('backup'));
    const { receipt } = await ledger.verify({ checkpoint: at('checkpoint.txt'), key: expected.key });
    expect(receipt.ledger, 'the restored ledger').toEqual(expected.ledger);
    expect((await ledger.sessions()).result.items).toMatchObject(expected.sessions);
  });

  test('is read and backed up where it cannot be written, and takes no event', async () => {
    const { box } = open();
    chmodSync(ledgerPath(box), 0o400);
    const ask = (...args) => box.ask(box, [...args, '--no-daemon'], { unprivileged: true, input: 'Refused' });
    const { result, error } = await ask('verify', '--checkpoint', at('checkpoint.txt'), '--key', expected.key);
    expect(error, 'a read-only ledger did not open').toBeUndefined();
    expect(result).toMatchObject({ events: expected.ledger.size, anchored: true });
    expect((await ask('sessions')).result.items).toMatchObject(expected.sessions);
    expect((await ask('log', '--session', 's', '--kind', 'other')).error.code).toBe('ledger-unavailable');
    expect((await ask('backup', 'backup')).error).toBeUndefined();
    const restored = new Sandbox().ledger();
    await restored.restore(box.at('backup'));
    expect((await restored.verify()).receipt.ledger).toEqual(expected.ledger);
  });

  test('knows its records again, erased ones too, and can be added to', async () => {
    const { box, ledger } = open();
    for (const format of ['claude', 'codex', 'gemini', 'ipx', 'jsonl']) {
      // With other line ends no checkpoint fits, so only the fingerprints can tell.
      box.write({ [format]: readFileSync(at('sources', `${format}.jsonl`), 'utf8').replaceAll('\n', '\r\n') });
      const source = format === 'ipx' || format === 'jsonl' ? format : undefined;
      if (source) await ledger.rebaseline(source);
      const { result } = await ledger.record(box.at(format), { format, source });
      expect(result, format).toMatchObject({ added: 0, quarantined: 0 });
      expect(result.known, format).toBeGreaterThan(0);
    }
    expect(
      (await ledger.log({ session: 'notes', kind: 'system', text: 'Shipped\0', key: 'ship' })).result.repeated,
    ).toBe(true);
    for (const event of expected.logged ?? []) expect((await ledger.log(event)).result.repeated).toBe(true);
    await ledger.log({ session: 'notes', kind: 'system', text: 'Years later' });
    await ledger.erase({ session: 'codex-1' });
    expect((await ledger.verify({ checkpoint: at('checkpoint.txt') })).result.anchored).toBe(true);
  });
});
