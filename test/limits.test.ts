// Limits of docs/receipts.md, at and past their values. The others are tested with the features that have them.
import { statSync, truncateSync } from 'node:fs';
import { expect, test } from 'vitest';
import { ClaudeSession } from './support/edits.ts';
import { Sandbox, SHOP } from './support/sandbox.ts';

const MIB = 2 ** 20;
const filesOf = (count, nameOf, text) => Object.fromEntries(Array.from({ length: count }, (_, n) => [nameOf(n), text]));
const refusal = (code, words) => ({ code, cause: expect.stringContaining(words) });

test('a source file over 256 MiB is a gap even of a name that it lacks', async () => {
  const box = new Sandbox();
  const start = '// padding\n'.repeat(1000);
  const folder = box.folder({ ...SHOP, 'searched.ts': start, 'unsearched.ts': start });
  truncateSync(folder.at('searched.ts'), 256 * MIB);
  truncateSync(folder.at('unsearched.ts'), 256 * MIB + 1);
  const { receipt } = await box.index(folder).callers('rate');
  expect(receipt.gaps).toEqual([{ path: 'unsearched.ts', why: 'larger than 16 MiB' }]);
});

test('after 20 gaps, the rest are counted', async () => {
  const box = new Sandbox();
  const folder = box.folder({ ...SHOP, ...filesOf(21, (n) => `page${n}.astro`, 'rate()') });
  const { receipt } = await box.index(folder).callers('rate');
  expect([receipt.gaps.length, receipt.gapsTotal]).toEqual([20, 21]);
});

test('a line and a signature are cut at 200 characters', async () => {
  const box = new Sandbox();
  const long = 'x'.repeat(300);
  const index = box.index(box.folder({ 'a.ts': `function rate(${long}) {}\nrate('${long}');\n` }));
  const [[{ signature }], [{ text }]] = [await index.find('rate'), await index.callers('rate')].map(
    ({ result }) => result.items,
  );
  for (const cut of [signature, text]) expect(cut).toMatch(/^.{199}…$/);
});

test('`impact --diff` takes 1,000 changed files, and refuses more', async () => {
  const box = new Sandbox();
  const repo = box.repo(SHOP).write(filesOf(1000, (n) => `new/${n}.ts`, '1;\n'));
  const ask = () => box.ask(repo, ['impact', '--diff', 'HEAD', '--no-daemon']);
  expect((await ask()).error).toBeUndefined();
  repo.write({ 'more.ts': '1;\n' });
  expect((await ask()).error).toMatchObject(refusal('request-too-large', '1001 source files'));
});

test('`why` takes 100 definitions, and refuses more', async () => {
  const box = new Sandbox();
  const repo = box.repo(filesOf(100, (n) => `${n}.ts`, SHOP['tax.ts']));
  const ledger = box.ledger({ root: repo.path });
  expect((await ledger.why('rate')).result.total).toBe(100);
  repo.write({ 'more.ts': SHOP['tax.ts'] });
  await expect(ledger.why('rate')).rejects.toMatchObject(refusal('request-too-large', '101 definitions'));
});

test('`why` refuses a file over 16 MiB', async () => {
  const box = new Sandbox();
  const repo = box.repo({}).write({ 'big.txt': 'x'.repeat(16 * MIB + 1) });
  await expect(box.ledger({ root: repo.path }).why('big.txt')).rejects.toMatchObject(refusal('no-such-file', '16 MiB'));
});

test('`why` cuts a prompt at 4,000 characters, and its event has all of it', async () => {
  const box = new Sandbox();
  const repo = box.repo({});
  const ledger = box.ledger({ root: repo.path });
  const whole = 'Add a rate. '.repeat(400).trim();
  await ledger.record(new ClaudeSession(box, repo, 's').ask(whole).write('tax.ts', SHOP['tax.ts']).save());
  const [{ prompt, promptEvent }] = (await ledger.why('tax.ts')).result.items;
  expect(prompt).toBe(`${whole.slice(0, 3999)}…`);
  expect((await ledger.session(promptEvent)).result.items[0].text).toBe(whole);
});

test('`session` looks for definitions in 1,000 changed files, and says so of the others', async () => {
  const box = new Sandbox();
  const repo = box.repo({});
  const ledger = box.ledger({ root: repo.path });
  const session = new ClaudeSession(box, repo, 's').ask('Write notes');
  for (let n = 0; n < 1001; n++) session.write(`${n}.txt`, 'A note\n');
  await ledger.record(session.save());
  const { changes } = (await ledger.session('s')).result;
  expect(changes).toHaveLength(1001);
  expect(changes.filter(({ why }) => why?.includes('first 1000 files'))).toMatchObject([{ definitions: null }]);
});

test('an export over 200 MiB is refused, unless it goes to a file', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  for (let n = 0; n < 20; n++) await ledger.log({ session: 's', kind: 'other', text: '~'.repeat(10 * MIB) });
  await expect(ledger.export('s', { format: 'html' })).rejects.toMatchObject(refusal('request-too-large', '200 MiB'));
  await ledger.export('s', { format: 'html', out: box.at('s.html') });
  expect(statSync(box.at('s.html')).size).toBeGreaterThan(200 * MIB);
});
