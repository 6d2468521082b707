// A store answers as the ledgers that were pushed to it do.
import { expect, test } from 'vitest';
import { ClaudeSession, CodexSession } from '../support/edits.ts';
import { note, outcomeOf } from '../support/history.ts';
import { command } from '../support/ledger.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';
import { SECRETS } from '../support/secrets.ts';
import { machine, numbered, useCluster } from '../support/team.ts';
import { at, uuid7 } from '../support/transcripts.ts';

const team = useCluster();

/** Without what only one of the two can know. */
const common = ({ result }) =>
  JSON.parse(
    JSON.stringify(result, (key, value) => (/^(machine|changes|next|withheld)$/.test(key) ? undefined : value)),
  );

test('each question has the same answer as from the ledger', async () => {
  const store = (await team.store()).url('ada');
  const { box, ledger, say } = machine();
  const [shop, tools] = [box.repo(SHOP), box.repo({ 'a.ts': '' }, 'tools')];
  new ClaudeSession(box, shop, 's1')
    .ask('The connection reset; add retryWithBackoff to net_client', { gitBranch: 'main' })
    .edit('tax.ts', 'return 0.2;', 'return reducedRate;')
    .write('../tools/b.ts', 'connection();\n')
    .ask(`Reset the connection. ${SECRETS.github.text}`)
    .save();
  new ClaudeSession(box, shop, 's1', 'a1').ask('Café Größe 连接池 Привет ΣΟΦΟΣ हिन्दी').save();
  new CodexSession(box, tools, { id: uuid7(0) }).ask('a connection OR none').patch('c.ts', 'retry();\n').save();
  await ledger.record(box.at('transcripts'));
  await say('plain', ['connection'], { cwd: box.at('plain/folder'), timestamp: at(1) });
  await note(ledger, 'mine', 'connection');
  await ledger.push(store, { allRepos: true });

  const filters = [
    {},
    ...[shop.path, tools.path, box.at('plain')].map((repo) => ({ repo })),
    { agent: 'codex' },
    { since: '2026-01-01T00:00:05' },
    { until: '2026-01-01T00:00:05' },
    { limit: 2 },
  ];
  const texts = [
    '"connection reset"',
    'RETRYwithbackoff',
    'retry',
    'net_client',
    'client_net',
    'cafe',
    'größe',
    '连接',
    '接连',
  ];
  const [{ id }] = (await ledger.search('reducedRate', { kind: 'edit' })).result.items;
  const questions = [
    ...filters.map((filter) => ['sessions', filter]),
    ...[...filters, { kind: 'edit' }].map((filter) => ['search', { text: 'connection', ...filter }]),
    ...[...texts, 'привет', 'σοφος', 'हिन्दी', 'OR', "it's & !(a | b):*", '%', 'tax.ts'].map((text) => [
      'search',
      { text },
    ]),
    ...[{}, { kind: 'prompt' }, { skip: 2, limit: 3 }].map((more) => ['session', { id: 's1', ...more }]),
    ...[id.slice(0, 12), uuid7(0).slice(0, 8), 'mine', 'nothing'].map((each) => ['session', { id: each }]),
    ['secrets', {}],
  ];
  for (const [name, input] of questions) {
    const [local, remote] = await Promise.all(
      [undefined, store].map((url) => ledger[name]({ ...input, store: url }).then(common, ({ code }) => code)),
    );
    expect.soft(remote, `${name} ${JSON.stringify(input)}`).toEqual(local);
  }
});

async function twoMachines() {
  const { url } = await team.store();
  const [laptop, desktop] = [machine(), machine()];
  for (const [role, name, { box, ledger, say }] of [
    ['ada', 'laptop', laptop],
    ['bob', 'desktop', desktop],
  ]) {
    const repo = box.repo({ name }, `clone-${name}`);
    repo.git('remote', 'add', 'origin', 'https://code.example/acme/shop.git');
    await say(`s-${name}`, numbered('marmalade', 3), { cwd: repo.path });
    await note(ledger, 'deploys', `from the ${name}`);
    await ledger.push(url(role), { allRepos: true, machine: name });
  }
  return { url, store: url('rita'), laptop };
}

test('a reader with no ledger asks across machines, and the receipt names the store', async () => {
  const { store, laptop } = await twoMachines();
  const box = new Sandbox();
  const { result, receipt } = await command(box, ['search', 'marmalade', '--store', store]);
  expect(new Set(result.items.map((hit) => hit.machine))).toEqual(new Set(['laptop', 'desktop']));
  expect(receipt).toMatchObject({ store: { machines: 2, events: 8 }, freshness: { state: 'current' }, gaps: [] });
  expect((await box.run(['sessions', '--store', store])).stdout).toMatch(
    /s-desktop .* claude on desktop.*\[current \| postgres:\/\/rita@\S+: 8 events pushed by 2 machines/s,
  );
  const ledger = box.ledger();
  expect((await ledger.sessions({ store, repo: laptop.box.at('clone-laptop') })).result.total).toBe(2);
  expect((await ledger.sessions({ store, machine: 'laptop' })).result.total).toBe(2);
  expect((await ledger.session('deploys', { store })).receipt.notes).toEqual([
    expect.stringContaining('also on laptop'),
  ]);
  expect((await ledger.session('deploys', { store, machine: 'laptop' })).result.items[0].text).toBe('from the laptop');
  expect(await outcomeOf(ledger.sessions({ store, machine: 'phone' }))).toMatchObject({ code: 'no-such-machine' });
});

test('a summary that lacks content has a gap', async () => {
  const { url } = await team.store();
  const { box, ledger, say } = machine();
  const shop = box.repo(SHOP);
  await say('allowed', ['one'], { cwd: shop.path });
  await say('kept', ['two', 'three']);
  await ledger.push(url('ada'), { repo: [shop.path] });
  const gaps = async (name, input, role = 'ada') =>
    (await ledger[name]({ ...input, store: url(role) })).receipt.gaps.map(({ why }) => why);
  const [{ id }] = (await ledger.search('two')).result.items;
  const withheld = ['the content of 2 events was not pushed'];
  expect(await gaps('sessions')).toEqual(withheld);
  for (const each of ['kept', id]) expect(await gaps('session', { id: each })).toEqual(withheld);
  expect(await gaps('session', { id: 'allowed' })).toEqual([]);
  expect(await gaps('session', { id }, 'bob')).toEqual([expect.stringContaining('candor_reader')]);
});

test('a secret in a quarantined line, which is never pushed, fails the check of the store too', async () => {
  const { url, store, laptop } = await twoMachines();
  const { box, ledger } = laptop;
  const check = async () => {
    await ledger.push(url('ada'));
    return (await ledger.secrets({ store, check: true })).result;
  };
  box.write({ 's-laptop.jsonl': `${box.read('s-laptop.jsonl')}{broken ${SECRETS.github.text}\n` });
  expect(await check()).toMatchObject({ total: 0, withheld: 1, passed: false });
  await ledger.secrets({ allow: (await ledger.secrets()).result.items[0].id });
  expect(await check()).toMatchObject({ withheld: 0, passed: true });
});

test('one machine is verified although another is at fault', async () => {
  const { url, store, laptop } = await twoMachines();
  await team.cluster.sql(url(), 'UPDATE candor.sessions SET edits = 9 WHERE machine = 2');
  expect(await outcomeOf(laptop.ledger.verify({ store }))).toMatchObject({ code: 'ledger-tampered' });
  expect((await laptop.ledger.verify({ store, machine: 'laptop' })).result.events).toBe(4);
});

test('a cursor keeps to the store as it was at the first page', async () => {
  const { url, store, laptop } = await twoMachines();
  const { ledger } = laptop;
  const whole = (await ledger.search('marmalade', { store })).result.items;
  const first = (await ledger.search('marmalade', { store, limit: 4 })).result;
  await note(ledger, 'deploys', 'newer marmalade');
  await ledger.push(url('ada'), { allRepos: true });
  const second = (await ledger.search('marmalade', { store, cursor: first.next })).result;
  expect([...first.items, ...second.items]).toEqual(whole);
});

test("the page's server asks the store, and lets the page name no other", async () => {
  const { store } = await twoMachines();
  const box = new Sandbox();
  const { url } = await box.ui(box, { flags: ['--no-open', '--store', store] });
  const ask = async (name, input = {}) => (await fetch(`${url}api/${name}?input=${JSON.stringify(input)}`)).json();
  expect((await ask('sessions')).result.total).toBe(4);
  expect((await ask('session', { id: 'deploys', machine: 'laptop' })).result.items[0].text).toBe('from the laptop');
  expect((await ask('verify')).result.events).toBe(8);
  expect((await ask('sessions', { store })).error.code).toBe('bad-usage');
});

test('an agent cannot reach a store over MCP', async () => {
  const { store, laptop } = await twoMachines();
  const { call } = await laptop.box.mcp({ path: laptop.box.at('clone-laptop') });
  const { isError, text } = await call('history_search', { text: 'marmalade', store });
  expect(isError, 'an agent read the store').toBe(true);
  expect(text).not.toContain('desktop');
});
