// A failure to look is never taken for "none", and an error names its real cause.
import { chmodSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { addressOf } from '../src/ledger/team/address.ts';
import { Connection } from '../src/ledger/team/connection.ts';
import { Sandbox } from './support/sandbox.ts';

test('a folder that cannot be read is not taken to hold no channel store and no daemon', async () => {
  const box = new Sandbox();
  await box.ask(box, ['--no-daemon', 'channel', 'route', 'chat', '1', '/new']);
  box.write({ 'home/cache/run/x': '' });
  for (const folder of ['state', 'cache']) chmodSync(join(box.home, folder), 0);
  const ask = (...args) => box.run(['--json', '--no-daemon', ...args], { unprivileged: true });
  const { status, stdout, stderr } = await ask('channel', 'get', 'chat', '1');
  expect(JSON.parse(stdout).error?.code, 'the answer from an unreadable store').toBe('channels-unavailable');
  expect([status, stderr]).toEqual([1, '']);
  expect(JSON.parse((await ask('daemon', 'stop', '--all')).stdout).error?.code).toBe('daemon-unavailable');
});

test.runIf(process.platform === 'linux')('code is parsed under a limit on the address space', async () => {
  const box = new Sandbox();
  const under = ['sh', '-c', 'ulimit -v 4000000; exec "$@"', 'sh'];
  const reply = await box.ask(box.repo({ 'a.py': 'def pay(): pass\n' }), ['--no-daemon', 'find', 'pay'], { under });
  expect(reply.result?.items, 'the answer under ulimit -v').toMatchObject([{ path: 'a.py', line: 1 }]);
  expect(reply.receipt.gaps).toEqual([]);
});

/** A message of PostgreSQL's protocol. */
function message(type, body) {
  const bytes = Buffer.from(`${type}....${body}`, 'latin1');
  bytes.writeInt32BE(body.length + 4, 1);
  return bytes;
}

/** A server that answers the greeting, or else the first query, with an error. */
async function failing(stage, sqlstate) {
  const error = message('E', `SERROR\0C${sqlstate}\0Mit went wrong\0\0`);
  const ready = message('Z', 'I');
  const server = createServer((socket) => {
    const replies =
      stage === 'connecting'
        ? [[error]]
        : [
            [message('R', '\0\0\0\0'), ready],
            [error, ready],
          ];
    socket.on('error', () => socket.destroy()).on('data', () => socket.write(Buffer.concat(replies.shift() ?? [])));
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void server.close());
  return addressOf(`postgres://me@127.0.0.1:${server.address().port}/team?sslmode=disable`);
}

test.each([
  ['connecting', '42704', 'store-unavailable'],
  ['connecting', 'XX000', 'store-unavailable'],
  ['connecting', '42501', 'store-denied'],
  ['querying', 'XX000', 'store-unavailable'],
  ['querying', '42P01', 'store-damaged'],
  ['querying', 'XX001', 'store-damaged'],
])('a PostgreSQL error while %s with the state %s is %s', async (stage, sqlstate, code) => {
  const error = await Connection.use(await failing(stage, sqlstate), (store) => store.all('SELECT 1')).catch((e) => e);
  expect(error.code, 'the cause of a server’s error').toBe(code);
  expect(error.message).toContain('it went wrong');
});
