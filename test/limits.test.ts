// Limits of docs/receipts.md, at and past their values. The others are tested with the features that have them.
import { statSync, truncateSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { ClaudeSession } from './support/edits.ts';
import { daemonsOf } from './support/processes.ts';
import { places, Sandbox, SHOP } from './support/sandbox.ts';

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

describe('with a heap of 100 MiB', () => {
  const env = { NODE_OPTIONS: '--max-old-space-size=100' };
  const lines = (count, lineOf) => Array.from({ length: count }, (_, n) => `${lineOf(n)}\n`).join('');
  const DEFINITIONS = lines(4000, (n) => `function f${n}() {}`);
  const users = (count, name, textOf) =>
    Object.fromEntries(
      Array.from({ length: count }, (_, n) => [
        `${name}${n}.ts`,
        `import { ${name} } from './tax';\n${textOf(n)}${name}();`,
      ]),
    );

  async function indexed(files) {
    const box = new Sandbox();
    const folder = box.folder({ 'tax.ts': 'export function rate() {}\nexport function levy() {}\n', ...files });
    await box.index(folder).index();
    return { box, folder, ask: (...args) => box.ask(folder, args, { env }) };
  }

  test.each([
    ['definitions', DEFINITIONS],
    ['uses', lines(4000, (n) => `rate(${n});`)],
  ])('a question with too many %s is refused, and the daemon goes on', async (_, text) => {
    const { box, ask } = await indexed(users(120, 'rate', (n) => `${text}// ${n}\n`));
    expect(places(await ask('find', 'rate'))).toEqual(['tax.ts:1']);
    const daemons = daemonsOf(box);
    const { error } = await ask('callers', 'rate');
    expect(error).toMatchObject(refusal('request-too-large', 'heap of 100 MiB'));
    expect(places(await ask('find', 'rate'))).toEqual(['tax.ts:1']);
    expect([daemons.length, daemonsOf(box)]).toEqual([1, daemons]);
  });

  test('the heap is known however its size is given', async () => {
    const { box, folder } = await indexed(users(120, 'rate', (n) => `${DEFINITIONS}// ${n}\n`));
    const percentage = '--max-old-space-size-percentage';
    const memory = Math.min(process.constrainedMemory() || Infinity, totalmem());
    for (const flags of [
      '--max-old-space-size="100"',
      '--max-old-space-size=4000 "--max_old_space_size=100"',
      ...(process.allowedNodeEnvironmentFlags.has(percentage) ? [`${percentage}=${(100.2 * MIB * 100) / memory}`] : []),
    ]) {
      const { error } = await box.ask(folder, ['callers', 'rate', '--no-daemon'], { env: { NODE_OPTIONS: flags } });
      expect(error, flags).toMatchObject(refusal('request-too-large', 'heap of 100 MiB'));
    }
    const under = ['sh', '-c', 'exec "$0" --max-heap-size=148 --max-semi-space-size=16 "$@"'];
    const { error } = await box.ask(folder, ['callers', 'rate', '--no-daemon'], { under });
    expect(error).toMatchObject(refusal('request-too-large', 'heap of 100 MiB'));
  });

  test('a refused `map` leaves nothing in the heap', async () => {
    const long = 'x'.repeat(1000);
    const file = (n) => [
      `f${n}.ts`,
      `import * as next from './f${n + 1}';\n` +
        lines(50, (at) => `export function ${long}${n}_${at}() { next.${long}${n + 1}_${at}(); }`),
    ];
    const { ask } = await indexed({
      ...Object.fromEntries(Array.from({ length: 1600 }, (_, n) => file(n))),
      ...users(25, 'levy', (n) => `${DEFINITIONS}// ${n}\n`),
    });
    for (let n = 0; n < 3; n++)
      expect((await ask('map')).error).toMatchObject(refusal('request-too-large', 'heap of 100 MiB'));
    expect((await ask('callers', 'levy')).error, 'its counts were kept').toBeUndefined();
  });

  test('`map` does not hold all of a folder at once', async () => {
    const file = (n) => [`f${n}.go`, `package flat\nvar v${n} = F0_0()\n${lines(60, (at) => `func F${n}_${at}() {}`)}`];
    const { ask } = await indexed(Object.fromEntries(Array.from({ length: 3000 }, (_, n) => file(n))));
    const { result, error } = await ask('map');
    expect(error, 'the folder was held').toBeUndefined();
    expect(result.items[0]).toMatchObject({ path: 'f0.go', dependents: 2999 });
  });

  test('neither copies of a file nor what an earlier question left count against a question', async () => {
    const distinct = (n) => `${DEFINITIONS}// ${n}\n`;
    const { box, ask } = await indexed({
      ...users(150, 'rate', (n) => distinct(Math.min(n, 25))),
      ...users(25, 'levy', distinct),
    });
    expect((await ask('callers', 'rate')).result.total).toBe(150);
    const daemons = daemonsOf(box);
    expect((await ask('callers', 'levy')).result.total).toBe(25);
    expect([daemons.length, daemonsOf(box)]).toEqual([1, daemons]);
  });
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

test('a writer of the ledger is waited for 120 s, and then nothing is stored', async () => {
  const box = new Sandbox();
  const cli = box.otherBuild({ edits: { 'src/ledger/store/file.ts': [/BUSY_MS = 120_000/, 'BUSY_MS = 200'] } });
  const log = (input) => box.ask(box, ['log', '--session', 's', '--kind', 'other', '--no-daemon'], { cli, input });
  await log('first');
  for (const [file, words] of [
    ['ledger.db', 'is locked'],
    ['ledger.lock', 'for 0.2 s'],
  ]) {
    const writer = new DatabaseSync(join(box.home, 'state', file));
    writer.exec('BEGIN EXCLUSIVE');
    const reply = await log('refused').finally(() => writer.exec('ROLLBACK'));
    writer.close();
    expect(reply).toMatchObject({ status: 1, error: refusal('ledger-unavailable', words) });
  }
  await log('second');
  expect((await box.ledger().session('s')).result.items.map(({ text }) => text)).toEqual(['first', 'second']);
});

test('a daemon has 15 s to start, and then the answer is made in process and says so', async () => {
  const box = new Sandbox();
  // This daemon never listens, and stays for as long as the file does.
  const hold = box.write({ hold: '' }).at('hold');
  const stall = `const { existsSync } = await import('node:fs');
    await new Promise(() => setInterval(() => existsSync(${JSON.stringify(hold)}) || process.exit(0), 20));`;
  const cli = box.otherBuild({
    edits: {
      'src/daemon/launch.ts': [/START_MS = 15_000/, 'START_MS = 200'],
      'src/entries/daemon.ts': [/^await serve/m, `${stall}\nawait serve`],
    },
  });
  const reply = await box.ask(box.repo(SHOP), ['callers', 'rate'], { cli });
  expect([reply.status, places(reply)]).toEqual([0, ['cart.ts:3']]);
  expect(reply.receipt.daemon).toEqual({
    state: 'unknown',
    why: 'no daemon was listening after 0.2 s; answered in process',
  });
  box.write({ hold: null });
  await expect.poll(() => daemonsOf(box)).toEqual([]);
});
