import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PROJECT } from './support/build.ts';
import { Sandbox, SHOP } from './support/sandbox.ts';
import { SECRETS } from './support/secrets.ts';
import { claudeChain, claudeUser } from './support/transcripts.ts';

/** Every TCP or UDP socket and every name lookup in Node is an asynchronous resource of one of these types. */
const watcher = (log) => `
import { createHook } from 'node:async_hooks';
import { appendFileSync } from 'node:fs';
appendFileSync(${JSON.stringify(`${log}.started`)}, process.argv[1] + '\\n');
createHook({
  init: (_, type) => /^(TCP|UDP|GET(ADDR|NAME)INFO|QUERY|DNS|TLS|HTTP)/.test(type) && appendFileSync(${JSON.stringify(log)}, type + '\\n'),
}).enable();`;

test('recording and querying open no network connection, in any process', async () => {
  const box = new Sandbox();
  const log = box.at('network');
  const repo = box.repo(SHOP);
  // A remote that this test owns: git would come here if it were asked to fetch anything.
  let visits = 0;
  const remote = createServer((socket) => socket.destroy(void visits++));
  await new Promise((resolve) => remote.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => remote.close());
  repo.git('remote', 'add', 'origin', `http://127.0.0.1:${remote.address().port}/shop.git`);
  const records = claudeChain({ ...claudeUser(`rate ${Object.values(SECRETS)[0].text}`), cwd: repo.path });
  box.write({ 'watch.mjs': watcher(log), 't.jsonl': records.map((record) => `${JSON.stringify(record)}\n`).join('') });
  vi.stubEnv('NODE_OPTIONS', `--import ${pathToFileURL(box.at('watch.mjs'))}`);
  onTestFinished(() => vi.unstubAllEnvs());

  for (const args of [
    ['record', box.at('t.jsonl'), '--background'],
    ['log', '--session', 'mine', '--kind', 'other'],
    ['sources'],
    ['sessions', '--repo', '.'],
    ['session', 's1'],
    ['search', 'rate'],
    ['why', 'rate'],
    ['secrets', '--rescan'],
    ['export', 's1', '--format', 'bundle'],
    ['checkpoint'],
    ['verify'],
    ['backup', box.at('backup')],
    ['erase', '--session', 'mine', '--yes'],
    ['callers', 'rate'],
  ]) {
    const { status, stderr } = await box.run(args, { cwd: repo, input: 'note' });
    expect(status, `${args[0]}: ${stderr}`).toBe(0);
  }
  expect((await (await box.mcp(repo)).call('history_search', { text: 'rate' })).text).toContain('session s1');
  expect(readFileSync(`${log}.started`, 'utf8'), 'the daemons were watched too').toContain('daemon.js');
  expect(existsSync(log) && readFileSync(log, 'utf8')).toBe(false);
  expect(visits).toBe(0);

  // The watcher does see a connection.
  const connect = `require('net').connect(${remote.address().port}, '127.0.0.1').on('error', () => 0).unref()`;
  execFileSync(process.execPath, ['-e', connect]);
  expect(readFileSync(log, 'utf8')).toContain('TCP');
});

test('only the server of the page and the client of a store load a module that is only for networks', () => {
  const dist = join(PROJECT, 'dist');
  const scripts = readdirSync(dist).filter((name) => /\.c?js$/.test(name));
  const loads = /(?:from|import\(|require\()\s*["'`](?:node:)?(https?|http2|tls|dgram|dns)["'`]/;
  expect(scripts.length).toBeGreaterThan(5);
  const loaders = scripts.map((name) => readFileSync(join(dist, name), 'utf8')).filter((text) => loads.test(text));
  const kinds = loaders.map((text) => /serveUi|fallback_application_name/.exec(text)?.[0]);
  expect(new Set(kinds)).toEqual(new Set(['serveUi', 'fallback_application_name']));
});
