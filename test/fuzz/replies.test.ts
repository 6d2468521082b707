// Damaged lines from a mock daemon, as real clients read them.
import { once } from 'node:events';
import { readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROTOCOL } from '../../src/daemon/wire.ts';
import { fuzz, mutatedDocument, mutatedJson } from '../support/mutate.ts';
import { daemonsOf } from '../support/processes.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';

/** Takes the place of a repository's daemon, as another build. It says `lines` to each client, and hangs up. */
async function mockDaemon() {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  const { result, receipt } = await box.ask(repo, ['callers', 'rate']);
  const run = join(box.home, 'cache/run');
  const socket = join(
    run,
    readdirSync(run).find((name) => name.endsWith('.sock')),
  );
  await box.run(['daemon', 'stop', '--all']);
  await expect.poll(() => daemonsOf(box)).toEqual([]);
  rmSync(socket, { force: true });
  const { build: _build, daemon: _daemon, ...rest } = receipt;
  const evidence = { ...rest, gaps: [{ path: 'a.ts', why: 'minified' }], notes: ['from the mock'] };
  const hello = {
    protocol: PROTOCOL,
    build: 'mock',
    db: receipt.db,
    pid: process.pid,
    startedAt: '2020-01-01T00:00:00Z',
    roots: [repo.path],
  };
  const mock = { box, repo, hello, result, evidence, lines: [] };
  const server = createServer((client) => {
    client.on('error', () => client.destroy()).resume();
    client.end(Buffer.concat(mock.lines.flatMap((line) => [Buffer.from(line), Buffer.from('\n')])));
  });
  await once(server.listen(socket), 'listening');
  box.closers.push(() => server.close());
  return mock;
}

test('a damaged reply is answered in process, or still reads as a reply', async () => {
  const mock = await mockDaemon();
  const { box, repo, hello, result, evidence } = mock;
  const { call } = await box.mcp(repo);
  const error = { code: 'no-such-symbol', cause: 'None.', remedy: 'Try another.' };
  const messages = [{ hello }, { working: { done: 1, total: 2 } }, { answer: { result, evidence } }];
  const sound = messages.map((message) => JSON.stringify(message));
  mock.lines = sound;
  expect((await call('callers', { symbol: 'rate' })).receipt.notes).toEqual(['from the mock']);
  const damaged = [...messages, messages[2], { answer: { error, evidence } }].map((message, at) =>
    mutatedDocument(message).map((line) => sound.with(Math.min(at, 2), line)),
  );
  const check = async (lines) => {
    mock.lines = lines;
    const { text, receipt, places } = await call('callers', { symbol: 'rate' });
    expect(text).not.toContain('Error (internal)');
    if (/^(matched|skewed)$/.test(receipt.daemon.state)) return;
    expect(receipt.daemon.why).toBeTypeOf('string');
    if (receipt.daemon.state === 'none') expect(places).toEqual(['cart.ts:3']);
  };
  await fuzz(300, fc.oneof(...damaged), check, { shrinks: false });
});

test('`daemon status` shows a daemon whose greeting is damaged', async () => {
  const mock = await mockDaemon();
  const check = async (hello) => {
    mock.lines = [`{"hello":${hello}}`];
    const { status, stderr } = await mock.box.run(['daemon', 'status', '--all']);
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  };
  await check(JSON.stringify({ ...mock.hello, roots: 7, build: { toString: 1 } }));
  await fuzz(20, mutatedJson(mock.hello), check, { shrinks: false });
});
