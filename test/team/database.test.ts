// What the database itself enforces, against a role that does not go through Candor; and what `verify` sees if its
// administrator goes round that.
import { expect, test } from 'vitest';
import { note, outcomeOf } from '../support/history.ts';
import { withLedgerFile } from '../support/ledger.ts';
import { machine, useCluster } from '../support/team.ts';

const team = useCluster();

/** Ada's laptop has pushed two events, and holds a third. */
async function pushed() {
  const store = await team.store();
  const { box, ledger, say } = machine();
  await say('s1', ['marmalade', 'toast']);
  await ledger.push(store.url('ada'), { allRepos: true, machine: 'laptop' });
  await note(ledger, 'mine', 'third');
  const { key } = (await ledger.checkpoint()).result;
  const next = {
    key,
    checkpoint: (await box.run(['checkpoint'])).stdout,
    ...withLedgerFile(box, (db) =>
      db.prepare('SELECT header, salt, body FROM events JOIN contents USING (position) WHERE position = 2').get(),
    ),
  };
  /** Sends the third event, with these changes. Gives the SQLSTATE of a refusal. */
  const append = async (role, changes) => {
    const { key, checkpoint, header, salt, body, from = 2 } = { ...next, ...changes };
    const sql = `SELECT candor.append('laptop', 'ledger', $1, $2, $3, $4, '{0}', '{2}', '{2}', $5, $6, '{" "}', '{"{}"}', '')`;
    const bytes = [header, salt, body].map((each) => [Buffer.from(each)]);
    return (await outcomeOf(store.sql(role, sql, key, from, checkpoint, ...bytes))).code ?? 'accepted';
  };
  return { ...store, ledger, next, append };
}

test('only the next events of the witnessed history are admitted', async () => {
  const { append, next } = await pushed();
  const header = Buffer.from(next.header).toString().replace('mine', 'hers');
  expect(await append('ada', { header }), 'the database took a checkpoint that does not follow').toBe('CDR03');
  expect(await append('ada', { from: 1 })).toBe('CDR01');
  expect(await append('ada', { body: '{"text":"other"}' })).toBe('CDR04');
  expect(await append('ada')).toBe('accepted');
  expect(await append('ada')).toBe('CDR01');
});

test('only the pinned key is admitted', async () => {
  const { append, next } = await pushed();
  expect(await append('ada', { key: `${next.key}A` }), 'the database took another key').toBe('CDR02');
});

test('a role writes only for its own machines, and may own several', async () => {
  const { url, sql, append, ledger } = await pushed();
  expect(await append('bob'), "a role wrote for another's machine").toBe('42501');
  expect(await outcomeOf(sql('bob', 'SELECT candor.erase(1, 1)'))).toMatchObject({ code: '42501' });
  expect(await outcomeOf(ledger.push(url('bob')))).toMatchObject({ code: 'store-denied' });
  await sql('bob', "SELECT candor.report('laptop', 7)");
  expect(await sql('keeper', 'SELECT unclean_lines FROM candor.machines')).toEqual([{ unclean_lines: 0 }]);
  const desktop = machine();
  await desktop.say('s2', ['jam']);
  await desktop.ledger.push(url('ada'), { machine: 'desktop' });
  expect((await ledger.verify({ store: url('ada') })).result.machines).toMatchObject([
    { name: 'laptop', owner: 'ada' },
    { name: 'desktop', owner: 'ada' },
  ]);
});

test('no role changes or removes what is stored, and the owner of the tables does not either', async () => {
  const { url, sql, ledger } = await pushed();
  const changes = ['events', 'checkpoints', 'keys', 'contents'].flatMap((table) => [
    `UPDATE candor.${table} SET machine = machine`,
    `DELETE FROM candor.${table}`,
    `TRUNCATE candor.${table}`,
  ]);
  const additions = [
    "INSERT INTO candor.keys (machine, verifier) VALUES (1, 'x')",
    'INSERT INTO candor.erasures VALUES (1, 0, true)',
    "UPDATE candor.machines SET owner = 'bob'",
    "SELECT candor.witness('laptop', '', '', 0, '', '{}')",
  ];
  for (const role of ['ada', 'rita', 'keeper'])
    for (const change of role === 'keeper' ? changes : [...changes, ...additions])
      expect((await outcomeOf(sql(role, change))).code, `${role} may ${change}`).toBe('42501');
  // Her own erasing function removes nothing that no header accounts for.
  await sql('ada', 'SELECT candor.erase(1, at) FROM generate_series(0, 2) at');
  expect((await ledger.search('marmalade', { store: url('ada') })).result.total).toBe(1);
});

test("another machine's content needs the reader role, and an answer without it says so", async () => {
  const { url, sql, ledger } = await pushed();
  const seen = async (role) => [
    (await sql(role, 'SELECT body FROM candor.contents')).length,
    (await sql(role, "SELECT * FROM candor.matches('marmalade', '{}', '{}', false)")).length,
  ];
  expect(await seen('bob'), 'content was read without the role').toEqual([0, 0]);
  expect([await seen('ada'), await seen('rita')]).toEqual(Array(2).fill([2, 1]));
  const lacks = { gaps: [{ why: expect.stringContaining('needs the role candor_reader') }] };
  const store = url('bob');
  expect(await ledger.search('marmalade', { store })).toMatchObject({ result: { total: 0 }, receipt: lacks });
  expect(await ledger.sessions({ store })).toMatchObject({ result: { items: [{ title: null }] }, receipt: lacks });
  expect(await ledger.verify({ store })).toMatchObject({ result: { events: 2 }, receipt: lacks });
  expect((await ledger.session('s1', { store })).result.items[0]).toMatchObject({
    text: null,
    withholding: { state: 'withheld', why: expect.stringContaining('candor_reader') },
  });
});

test('an index that was made by other rules is a gap where it differs, and no sign of tampering', async () => {
  const { url, sql, ledger } = await pushed();
  const gaps = async (change) => {
    await sql('admin', `SET session_replication_role = replica; ${change}`);
    return (await ledger.verify({ store: url('rita') })).receipt.gaps;
  };
  expect(await gaps("UPDATE candor.deliveries SET derivation = '1, Unicode 9.0'")).toEqual([]);
  expect(await gaps("UPDATE candor.contents SET words = ' toa st ' WHERE position = 1")).toMatchObject([
    { why: expect.stringContaining('1 event of laptop was made by another version') },
  ]);
});

test("one machine's fault does not hide whether the others verify", async () => {
  const { url, sql, ledger } = await pushed();
  for (const name of ['desktop', 'server']) {
    const other = machine();
    await other.say('s2', ['jam']);
    await other.ledger.push(url('bob'), { machine: name });
  }
  await sql('keeper', 'UPDATE candor.sessions SET prompts = 9 WHERE machine <> 2');
  expect((await outcomeOf(ledger.verify({ store: url('rita') }))).cause).toMatch(
    /on machine laptop: .* Also at fault: server\. 1 other machine verified\.$/,
  );
});

const replaced = (column, from, to) =>
  `${column} = convert_to(replace(convert_from(${column}, 'UTF8'), '${from}', '${to}'), 'UTF8')`;

test.for([
  [`UPDATE candor.contents SET ${replaced('body', 'toast', 'bread')}`, /content that is not what was recorded/],
  [`UPDATE candor.events SET ${replaced('header', 'prompt', 'reply')}`, /header that is not what was recorded/],
  [
    `UPDATE candor.events SET ${replaced('header', 'prompt', 'reply')}; UPDATE candor.events SET id = sha256('\\x00' || header)`,
    /listed or indexed|not those/,
  ],
  ['DELETE FROM candor.events WHERE position = 1', /position 1 is missing/],
  ['DELETE FROM candor.contents WHERE position = 0', /lost its content/],
  ['DELETE FROM candor.contents; INSERT INTO candor.erasures VALUES (1, 0, true), (1, 1, true)', /no erasure accounts/],
  ["UPDATE candor.contents SET words = ' '", /listed or indexed/],
  ["UPDATE candor.events SET session = 's2'", /listed or indexed/],
  ['UPDATE candor.sessions SET prompts = 1', /summary of session s1/],
  ["UPDATE candor.checkpoints SET note = replace(note, E'\\n2\\n', E'\\n1\\n')", /not signed by its pinned key/],
  ['DELETE FROM candor.checkpoints', /no checkpoint/],
])('verify sees %s', async ([change, why]) => {
  const { url, sql, ledger } = await pushed();
  await sql('admin', `SET session_replication_role = replica; ${change}`);
  expect(await outcomeOf(ledger.verify({ store: url('rita') }))).toMatchObject({
    code: 'ledger-tampered',
    cause: expect.stringMatching(why),
  });
});
