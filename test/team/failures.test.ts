// A store that cannot be used: a clear error, no password anywhere, and a recorder that carries on.
import { execFileSync } from 'node:child_process';
import { appendFileSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { passwordOf } from '../../scripts/support/postgres.ts';
import { jsonLines, outcomeOf, prompts } from '../support/history.ts';
import { command, filesHolding } from '../support/ledger.ts';
import { machine, relay, useCluster } from '../support/team.ts';

const team = useCluster();
const PASSWORD = passwordOf('ada');

test('each way to get the store wrong has its own error, and none shows the password', async () => {
  const good = (await team.store()).url('ada');
  const { box, say } = machine();
  await say('s1', ['one']);
  const empty = (await team.cluster.database())('ada');
  const hangsUp = (await relay(team.cluster, (_, __, cut) => cut()))(good);
  const cases = [
    ['store-unavailable', /terminated|ECONNRESET/, 'push', hangsUp],
    ['store-denied', /password authentication failed/, 'push', good.replace(PASSWORD, `${PASSWORD}x`)],
    ['store-denied', /asks for a password/, 'push', good.replace(`:${PASSWORD}`, '')],
    ['store-denied', /failed/, 'ui', '--no-open', '--store', good.replace('ada:', 'bob:')],
    ['store-unavailable', /does not exist/, 'push', `${good}0000?password=${PASSWORD}`],
    ['store-denied', /permission denied/, 'push', empty],
    ['no-such-store', /holds no team store/, 'sessions', '--store', empty],
    ['store-unavailable', /SSL/, 'push', `${good}?sslmode=require`],
    ['bad-usage', /cannot be read/, 'push', `${good}?sslmode=verify-full&sslrootcert=missing.pem`],
    ['bad-usage', /postgres:\/\//, 'push', good.replace('postgres', 'mysql')],
    ...['/', '#', '?'].map((mark) => ['bad-usage', /URL/, 'push', good.replace(PASSWORD, `12${mark}${PASSWORD}`)]),
    ['bad-usage', /No store is named/, 'push'],
    ['bad-usage', /unknown option/, 'sessions', `--stor=${good}`],
    ['bad-usage', /unknown command/, good],
    ['no-such-session', /postgres/, 'session', good],
    ['bad-usage', /--rescan/, 'secrets', '--rescan', '--store', good],
  ];
  for (const [code, cause, ...args] of cases) {
    const reply = await command(box, args);
    expect.soft(reply.error, args.join(' ')).toMatchObject({ code, cause: expect.stringMatching(cause) });
    expect(JSON.stringify(reply), 'a password was shown').not.toMatch(/Hush7|Quiet9/);
  }
  expect(filesHolding(box, PASSWORD)).toEqual([]);
  expect(team.cluster.log).not.toContain(PASSWORD);
  const viaEnvironment = await command(box, ['push', good.replace(`:${PASSWORD}`, '')], {
    env: { PGPASSWORD: PASSWORD },
  });
  expect(viaEnvironment.result.pushed).toBe(1);
  writeFileSync(box.at('.pgpass'), `127.0.0.1:${team.cluster.port}:*:ada:${PASSWORD}\n`, { mode: 0o600 });
  const viaFile = await box.run(['push', good.replace(`:${PASSWORD}`, '')], { env: { HOME: box.path } });
  expect(viaFile).toMatchObject({ status: 0, stderr: '' });
});

test('a newer schema is refused, and left as it is', async () => {
  const { url, sql } = await team.store();
  const { ledger, say } = machine();
  await say('s1', ['one']);
  await sql('keeper', 'INSERT INTO candor.versions VALUES (99)');
  expect((await outcomeOf(ledger.push(url('ada')))).code, 'a newer store was written to').toBe('store-too-new');
  expect(await outcomeOf(ledger.sessions({ store: url('ada') }))).toMatchObject({ code: 'store-too-new' });
  expect(await sql('keeper', 'TABLE candor.machines')).toEqual([]);
});

test('the recorder pushes on an interval, an outage only delays it, and doctor says how far behind it is', async () => {
  const { url, sql } = await team.store();
  const { box, ledger } = machine();
  const records = prompts('s1', ['one', 'two', 'three']);
  const path = box.write({ 't.jsonl': jsonLines(records.slice(0, 1)) }).at('t.jsonl');
  const stored = async () => (await sql('admin', 'TABLE candor.contents')).length;
  const finding = async () => (await box.ask(box, ['doctor'])).result.items.find(({ check }) => check === 'push');
  box.configure({ store: { allRepos: true, pushSeconds: 0.1 } });
  await box.run(['record', path, '--background'], { env: { CANDOR_STORE: url('ada') } });
  await expect.poll(stored).toBe(1);

  await team.cluster.stop();
  try {
    appendFileSync(path, jsonLines(records.slice(1)));
    await expect
      .poll(finding)
      .toMatchObject({ state: 'warning', detail: expect.stringMatching(/2 events behind.*ECONNREFUSED/) });
    expect(await outcomeOf(ledger.push(url('ada')))).toMatchObject({ code: 'store-unavailable' });
  } finally {
    await team.cluster.start();
  }
  await expect.poll(stored).toBe(3);
  await expect.poll(finding).toMatchObject({ state: 'ok', detail: expect.stringContaining('0 events behind') });
  expect(filesHolding(box, 'Not pushed')).toHaveLength(1);
  expect(filesHolding(box, PASSWORD)).toEqual([]);
});

test('the recorder logs that the store has lost events', async () => {
  const url = (await team.cluster.database('ada'))('ada');
  const { box, ledger, say } = machine();
  await say('s1', ['one']);
  await ledger.push(url);
  await team.cluster.sql(url, 'DROP SCHEMA candor CASCADE');
  box.configure({ store: { pushSeconds: 0.1 } });
  await box.run(['record', box.at('s1.jsonl'), '--background'], { env: { CANDOR_STORE: url } });
  await expect.poll(() => filesHolding(box, 'it has lost some')).toHaveLength(1);
});

test('TLS is verified as the URL asks', async () => {
  const good = (await team.store()).url('ada');
  const { box, ledger } = machine();
  const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
  execFileSync('openssl', `${request} -keyout key -out root`.split(' '), { cwd: box.path, stdio: 'pipe' });
  await team.cluster.stop();
  await team.cluster.start(['ssl=on'], { 'server.crt': box.read('root'), 'server.key': box.read('key') });
  const outcome = async (host, query) =>
    (await outcomeOf(ledger.sessions({ store: `${good.replace('127.0.0.1', host)}?${query}` }))).cause ?? 'answered';
  const trusting = `sslmode=verify-full&sslrootcert=${box.at('root')}`;
  expect(await outcome('localhost', trusting)).toBe('answered');
  expect(await outcome('127.0.0.1', trusting)).toMatch(/does not match/);
  expect(await outcome('localhost', 'sslmode=verify-full')).toMatch(/self.signed/);
  expect(await outcome('localhost', 'sslmode=require')).toBe('answered');
});
