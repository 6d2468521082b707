import { spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createInterface } from 'node:readline';
import { describe, expect, onTestFinished, test } from 'vitest';
import { childrenOf, daemonsOf, isRunning } from './support/processes.ts';
import { CLI, Sandbox, SHOP } from './support/sandbox.ts';

const initialize = (protocolVersion) => ({
  id: 1,
  method: 'initialize',
  params: { protocolVersion, capabilities: {}, clientInfo: { name: 'old', version: '1' } },
});
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const CALLERS = { id: 2, method: 'tools/call', params: { name: 'callers', arguments: { symbol: 'rate' } } };

test('initialize and the tool list touch no tree, and are short', async () => {
  const box = new Sandbox();
  const { client } = await box.mcp(box.repo(SHOP));
  const { tools } = await client.listTools();
  expect(existsSync(box.home)).toBe(false);
  expect(tools.map(({ name }) => name)).toEqual([
    'find',
    'outline',
    'show',
    'refs',
    'callers',
    'callees',
    'impact',
    'map',
    'grep',
    'status',
    'history_session',
    'history_search',
    'why',
  ]);
  expect(JSON.stringify(tools).length + client.getInstructions().length).toBeLessThanOrEqual(8000);
});

test('answers and errors end with the receipt line, and carry the whole receipt', async () => {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  const { call } = await box.mcp(repo);
  await call('status', {});
  const answer = await call('callers', { symbol: 'rate' });
  expect(answer.text).toBe(
    `1 caller: 1 certain, 0 possible\ncart.ts:3 in total  return rate();\n[current | ${repo.path}]`,
  );
  const { receipt } = await box.ask(repo, ['callers', 'rate']);
  // Only a daemon's later answers come from its watcher.
  receipt.freshness.checkedBy = expect.stringMatching(/^(sweep|watcher)$/);
  expect(answer.receipt).toEqual(receipt);

  const unknown = await call('callers', { symbol: 'rat' });
  expect(unknown).toMatchObject({ isError: true, receipt });
  expect(unknown.text).toBe(
    `Error (no-such-symbol): No definition is named rat.\nNear names: rate.\n[current | ${repo.path}]`,
  );
  for (const [input, code] of [
    [{}, 'bad-usage'],
    [{ symbol: 7 }, 'bad-usage'],
    [{ symbol: 'a', db: 'b' }, 'bad-usage'],
    [{ symbol: 'x'.repeat(100_000) }, 'request-too-large'],
  ]) {
    expect(await call('callers', input)).toMatchObject({
      isError: true,
      text: expect.stringContaining(code),
      receipt: { build: answer.receipt.build },
    });
  }
  await expect(call('find', { name: 'x'.repeat(12_000_000) })).rejects.toThrow('request-too-large');
  expect(await call('callers', { symbol: 'rate' })).toEqual({ ...answer, receipt });
  await expect(call('index', {})).rejects.toThrow('no tool "index"');
});

test('text fits the budget, gives the total, and says how to get the rest', async () => {
  const box = new Sandbox();
  const body = Array.from({ length: 300 }, (_, n) => `  rate(${n}, 'some more text');\n`).join('');
  const { call } = await box.mcp(
    box.repo({ ...SHOP, 'cart.ts': `import { rate } from './tax';\nexport function total() {\n${body}}\n` }),
  );
  const seen = [];
  for (let cursor; seen.length === 0 || cursor; ) {
    const { text, places } = await call('callers', { symbol: 'rate', cursor });
    expect(text.length).toBeLessThanOrEqual(2000);
    expect(text).toMatch(/^300 callers/);
    seen.push(...places);
    cursor = /cursor="(.*?)"/.exec(text)?.[1];
  }
  expect(seen).toEqual(Array.from({ length: 300 }, (_, n) => `cart.ts:${n + 3}`));
  expect((await call('callers', { symbol: 'rate', budget: 50_000 })).places).toEqual(seen);

  const { text } = await call('show', { symbol: 'total' });
  expect(text.length).toBeLessThanOrEqual(2000);
  const whole = await call('show', {
    symbol: 'total',
    budget: Number(/more lines\. For all of it: budget=(\d+)/.exec(text)[1]),
  });
  expect(whole.text).toContain(body);
});

describe('roots', () => {
  async function nested() {
    const box = new Sandbox();
    const repo = box.repo(SHOP);
    const inner = repo.addWorktree(repo.at('.worktrees/feature'));
    inner.write({ 'cart.ts': null, 'src/order.ts': SHOP['cart.ts'].replace('./', '../') });
    return { box, repo, inner, stranger: box.repo(SHOP, 'stranger') };
  }
  const answered = ({ places, receipt, text }) => [receipt.root, places, text.endsWith(`${receipt.root}]`)];

  test('a nested worktree and its parent each answer for themselves', async () => {
    const { box, repo, inner, stranger } = await nested();
    const { call } = await box.mcp(repo);
    expect(answered(await call('callers', { symbol: 'rate' }))).toEqual([repo.path, ['cart.ts:3'], true]);
    for (const root of [inner.path, '.worktrees/feature', inner.at('src')]) {
      expect(answered(await call('callers', { symbol: 'rate', root }))).toEqual([inner.path, ['src/order.ts:3'], true]);
    }
    expect((await box.ask(inner.at('src'), ['callers', 'rate'])).receipt.root).toBe(inner.path);
    for (const root of [stranger.path, box.path, '/']) {
      expect((await call('callers', { symbol: 'rate', root })).text, 'a foreign root was answered').toContain(
        'root-refused',
      );
    }
  });

  test("the default follows the client's roots", async () => {
    const { box, repo, inner, stranger } = await nested();
    const roots = [repo, stranger];
    const { client, call } = await box.mcp({ path: '/' }, { roots });
    expect((await call('status', {})).receipt.root).toBe(repo.path);
    expect((await call('status', { root: stranger.path })).receipt.root).toBe(stranger.path);
    roots.splice(0, 2, inner);
    await client.sendRootsListChanged();
    expect(answered(await call('callers', { symbol: 'rate' }))).toEqual([inner.path, ['src/order.ts:3'], true]);
    expect((await call('status', { root: stranger.path })).isError).toBe(true);
  });

  test('a client of the 2026 protocol is asked for its roots too', async () => {
    const { box, repo, inner } = await nested();
    const { client, call } = await box.mcp(repo, {
      roots: [inner],
      options: { versionNegotiation: { mode: { pin: '2026-07-28' } } },
    });
    expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
    expect(answered(await call('callers', { symbol: 'rate' }))).toEqual([inner.path, ['src/order.ts:3'], true]);
  });
});

test.each(['2024-11-05', '2025-03-26', '2025-06-18'])(
  'protocol %s is served, and the server ends with its input',
  async (version) => {
    const box = new Sandbox();
    const server = spawn(process.execPath, [CLI, 'mcp', '--no-daemon'], { cwd: box.repo(SHOP).path, env: box.env() });
    onTestFinished(() => server.kill());
    const replies = [];
    createInterface(server.stdout).on('line', (text) => replies.push(JSON.parse(text).result));
    server.stdin.write([initialize(version), { method: 'notifications/initialized' }, CALLERS].map(line).join(''));
    await expect.poll(() => replies.length).toBe(2);
    expect(replies).toMatchObject([
      { protocolVersion: version },
      { content: [{ text: expect.stringContaining('cart.ts:3') }] },
    ]);
    const parsers = childrenOf(server.pid);
    server.stdin.end();
    await expect.poll(() => [server.exitCode, ...parsers.map(isRunning)]).toEqual([0, false]);
  },
);

test('when its client is killed the server exits, even if the pipe stays open, and the daemon idles out', async () => {
  const box = new Sandbox();
  box.configure({ daemon: { idleSeconds: 1 } });
  // The client hands its own input on, so that this test keeps the pipe open.
  const script = `require('child_process').spawn(process.execPath, [${JSON.stringify(CLI)}, 'mcp'], { stdio: [3, 1, 2] })`;
  const client = spawn(process.execPath, ['-e', script], {
    cwd: box.repo(SHOP).path,
    env: box.env(),
    stdio: ['ignore', 'pipe', 'inherit', 'pipe'],
  });
  const replies = [];
  createInterface(client.stdout).on('line', (text) => replies.push(text));
  client.stdio[3].write([initialize('2025-06-18'), CALLERS].map(line).join(''));
  await expect.poll(() => replies.length).toBe(2);
  const [server] = childrenOf(client.pid);
  client.kill('SIGKILL');
  await expect.poll(() => [isRunning(server), daemonsOf(box)]).toEqual([false, []]);
});
