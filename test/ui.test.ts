// The server of the page, over HTTP. What the page does with its answers is in test/browser.
import { chmodSync, existsSync } from 'node:fs';
import { request } from 'node:http';
import { expect, test } from 'vitest';
import { ClaudeSession } from './support/edits.ts';
import { Sandbox, SHOP } from './support/sandbox.ts';

function get(url, options) {
  return new Promise((resolve, reject) => {
    request(url, options, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, text: (await response.toArray()).join('') }),
    )
      .on('error', reject)
      .end();
  });
}

async function served() {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  await box
    .ledger()
    .record(new ClaudeSession(box, repo, 's1').ask('Add marmalade').write('jam.ts', 'makeMarmalade();\n').save());
  const { url, stop } = await box.ui(repo);
  const ask = async (name, input = {}, folder = '') =>
    JSON.parse((await get(`${url}api/${name}?${new URLSearchParams({ input: JSON.stringify(input), folder })}`)).text);
  return { box, repo, url, stop, ask };
}

test('the page is served on loopback under a strict policy, with the same answers as the command line', async () => {
  const { box, repo, url, stop, ask } = await served();
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{32}\/$/);
  const { status, headers } = await get(url);
  expect(status).toBe(200);
  expect(headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self'; style-src 'self';/);
  expect(headers['content-security-policy']).not.toMatch(/unsafe|\*|data:/);
  expect(headers).toMatchObject({ 'referrer-policy': 'no-referrer', 'cache-control': 'no-store' });
  expect(headers['set-cookie']).toBeUndefined();
  for (const [name, input, args] of [
    ['search', { text: 'marmalade' }, ['marmalade']],
    ['why', { target: 'jam.ts' }, ['jam.ts']],
    ['session', { id: 's1', skip: 2 }, ['s1', '--skip', '2']],
    ['verify', {}, []],
  ]) {
    const { result, receipt } = await box.ask(repo, ['--no-daemon', name, ...args]);
    expect(await ask(name, input), name).toEqual({ result, receipt });
  }
  const { items } = (await ask('session', { id: 's1', skip: 2 })).result;
  expect(items.map(({ kind }) => kind)).toEqual(['tool-result', 'edit']);
  expect((await ask('session', { id: items[1].id })).result.index).toBe(3);
  expect(await stop()).toBe(0);
});

test('nothing is served without the token', async () => {
  const { url } = await served();
  const { origin, pathname } = new URL(url);
  const near = pathname.replace(/.\/$/, (last) => (last[0] === 'a' ? 'b/' : 'a/'));
  for (const path of [
    `${near}api/sessions`,
    near,
    '/',
    '/api/sessions',
    '/page.js',
    `${pathname.slice(0, -2)}/`,
    `/x${pathname}`,
  ]) {
    const { status, text } = await get(origin + path);
    expect([status, text], `${path} was served without the token`).toEqual([
      401,
      expect.stringMatching(/lacks the token/),
    ]);
  }
});

test('nothing is served under another name, even with the token', async () => {
  const { url } = await served();
  const { port } = new URL(url);
  const statusAs = async (host) => (await get(`${url}api/sessions`, { headers: { host } })).status;
  for (const host of [`shop.example:${port}`, `127.0.0.1.example:${port}`, `localhost.example:${port}`])
    expect(await statusAs(host), 'served under another name').toBe(403);
  expect(await statusAs(`localhost:${port}`)).toBe(200);
});

test('nothing that writes or names a file to read is offered', async () => {
  const { url, ask } = await served();
  for (const [name, input] of [
    ['secrets', { rescan: true }],
    ['erase', { session: 's1', yes: true }],
    ['verify', { checkpoint: '/etc/hostname' }],
    ['daemon stop', { all: true }],
    ['constructor', {}],
    ['sessions', 'text'],
  ])
    expect((await ask(name, input)).error?.code, `${name} was answered`).toBe('bad-usage');
  expect(JSON.parse((await get(`${url}api/sessions?input=%7B`)).text).error.cause).toBe('The input is not JSON.');
  expect((await get(`${url}api/sessions`, { method: 'POST' })).status).toBe(405);
  expect((await ask('search', { text: 'marmalade' })).result.total).toBeGreaterThan(0);
});

test("files are shown only of the server's own root, and of folders where something was recorded", async () => {
  const { box, repo, ask } = await served();
  const other = box.folder({ 'diary.txt': 'Dear diary\n' }, 'private');
  const reply = await ask('why', { target: 'diary.txt', source: true }, other.path);
  expect(reply.error?.code, 'a file of another folder was shown').toBe('root-refused');
  expect((await ask('why', { target: 'etc/hostname', source: true }, '/')).error.code).toBe('root-refused');
  expect((await ask('why', { target: '../private/diary.txt', source: true })).error.code).toBe('outside-root');
  const clone = repo.commit().addWorktree(box.at('second'));
  expect((await ask('why', { target: 'jam.ts', source: true }, clone.path)).result.items).toMatchObject([
    { prompt: 'Add marmalade', source: 'makeMarmalade();' },
  ]);
});

test('a browser is started with an address that works once, and does not hold the token', async () => {
  const box = new Sandbox();
  const opener = `#!/bin/sh\nprintf %s "$1" > ${box.at('opening')} && /bin/mv ${box.at('opening')} ${box.at('opened')}\n`;
  for (const name of ['xdg-open', 'open']) chmodSync(box.write({ [`bin/${name}`]: opener }).at('bin', name), 0o755);
  const { url } = await box.ui(box, { flags: [], env: { PATH: box.at('bin') } });
  await expect.poll(() => existsSync(box.at('opened'))).toBe(true);
  const { pathname } = new URL(url);
  expect(box.read('opened')).not.toContain(pathname.slice(1, -1));
  expect((await get(box.read('opened'))).headers.location).toBe(pathname);
  expect((await get(box.read('opened'))).status, 'the address worked twice').toBe(401);
});

test('a port that is in use, or is no port, is a named error', async () => {
  const box = new Sandbox();
  const { port } = new URL((await box.ui()).url);
  const busy = await box.ask(box, ['--no-daemon', 'ui', '--no-open', '--port', port]);
  expect(busy).toMatchObject({
    status: 1,
    error: { code: 'port-unavailable', cause: expect.stringMatching(/in use/) },
  });
  expect((await box.ask(box, ['--no-daemon', 'ui', '--port', '70000'])).status).toBe(2);
});
