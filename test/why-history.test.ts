// `why` among equal lines: those that are older than an edit, that were moved, and that others wrote again.
import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { lines } from './support/edits.ts';
import { RETRY, shop, TOTAL } from './support/shop.ts';

/** The sessions of these tests run in January 2026. */
const [BEFORE, AFTER] = ['2025-12-01T00:00:00Z', '2026-02-01T00:00:00Z'];

function commitAt(repo, date, ...options) {
  repo.git('add', '-A');
  const env = { ...process.env, GIT_AUTHOR_DATE: BEFORE, GIT_COMMITTER_DATE: date };
  const identity = ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com'];
  execFileSync('git', [...identity, 'commit', '-qm', 'Change', ...options], { cwd: repo.path, env });
}

const SETUP = [
  '  const shop = openShop();',
  '  seedCatalogue(shop, 25);',
  '  signIn(shop, customer);',
  '  fillCart(shop);',
];
const testOf = (name, setup) => lines(`function ${name}() {`, ...setup, `  check(${name}Result);`, '}');
const HELPER = lines('function helper() {', '  return defaults();', '}');

/** An agent adds a test with the setup of an older one, which a person then takes out of the new test. */
async function withCopiedSetup(setup, place, folder = place.repo) {
  const old = testOf('refund', setup) + HELPER;
  folder.write({ 'shop.js': old });
  if (folder === place.repo) commitAt(folder, BEFORE);
  await place.record(
    place
      .claude('s1', folder)
      .ask('Test it')
      .write('shop.js', old + testOf('discount', setup), old),
  );
  folder.write({ 'shop.js': old + testOf('discount', ['  prepare();']) });
}

describe('a line that is older than an edit', () => {
  test('is not credited to it, before and after a commit, a rename and re-indenting', async () => {
    const place = shop();
    const { repo, told } = place;
    await withCopiedSetup(SETUP, place);
    const expected = ['1-10 unrecorded', '11-11 Test it', '12-12 unrecorded', '13-14 Test it'];
    expect(await told('shop.js'), 'an older line is credited').toEqual(expected);
    commitAt(repo, AFTER);
    repo.git('config', 'blame.ignoreRevsFile', 'missing');
    repo.write({ 'shop.js': null, 'store.js': repo.read('shop.js').replaceAll('  ', '\t') });
    expect(await told('store.js')).toEqual(expected);
    commitAt(repo, AFTER);
    expect(await told('store.js')).toEqual(expected);
  });

  test('is told by its place where there is no git', async () => {
    const place = shop();
    const plain = place.box.folder({}, 'plain');
    await withCopiedSetup(SETUP.slice(0, 2), place, plain);
    const { result } = await place.box.ledger({ root: plain.path }).why('shop.js:2-3');
    expect(result.lines.unrecorded, 'a stray line is credited').toBe(2);
  });

  test('stays with its first author when it is removed and put back', async () => {
    const { repo, claude, record, told } = shop();
    repo.write({ 'all.ts': TOTAL + RETRY });
    commitAt(repo, BEFORE);
    const session = claude('s1')
      .ask('Remove')
      .write('all.ts', TOTAL, TOTAL + RETRY);
    session.edit('all.ts', 'sum = 0', 'sum = 1').write('all.ts', TOTAL + RETRY, repo.read('all.ts'));
    await record(session);
    expect(await told('all.ts')).toEqual(['1-12 unrecorded']);
  });

  test('is possible if only the date of its commit speaks against the edit, and an amended commit is no older', async () => {
    const { repo, claude, record, told } = shop();
    await record(claude('s1').ask('Write it').write('retry.ts', RETRY));
    commitAt(repo, BEFORE);
    expect(await told('retry.ts')).toEqual(['1-7 possible']);
    commitAt(repo, AFTER, '--amend');
    expect(await told('retry.ts')).toEqual(['1-7 Write it']);
  });
});

test('a common line that later changes have cut off stays with the edit that its commit holds', async () => {
  const { repo, claude, record, told } = shop();
  const body = (...steps) =>
    lines('function second() {', ...steps, '  flush();', ...steps.map((step) => `${step} // again`), '}');
  const old = lines('function first() {', '  flush();', '}');
  repo.write({ 'a.js': old });
  commitAt(repo, BEFORE);
  await record(
    claude('s1')
      .ask('Add it')
      .write('a.js', old + body('  load(one);'), old),
  );
  commitAt(repo, AFTER);
  repo.write({ 'a.js': old + body(...[1, 2, 3, 4, 5].map((n) => `  fetch(${n});`)) });
  expect((await told('a.js')).slice(0, 4)).toEqual(['1-3 unrecorded', '4-4 Add it', '5-9 unrecorded', '10-10 Add it']);
});

describe('code in another file', () => {
  test('keeps its author as possible once it has been moved, and not while it is a copy', async () => {
    const { repo, claude, record, told, why } = shop();
    const session = claude('s1')
      .ask('Write it')
      .write('all.ts', RETRY + HELPER + TOTAL);
    await record(session);
    repo.write({ 'cart.ts': TOTAL.replaceAll('sum', 'amount') + RETRY });
    expect(await told('cart.ts'), 'a copy is credited').toEqual(['1-12 unrecorded']);
    repo.write({ 'all.ts': HELPER + TOTAL });
    const moved = [
      { to: 5, state: 'unrecorded' },
      { from: 6, to: 12, state: 'possible', editedAs: 'all.ts', prompt: 'Write it' },
    ];
    expect(await why('cart.ts')).toMatchObject(moved);
    await record(session.ask('Cut it').write('all.ts', HELPER + TOTAL, RETRY + HELPER + TOTAL));
    expect(await why('cart.ts')).toMatchObject(moved);
  });
});

describe("a session's definitions", () => {
  const namesIn = async (ledger) =>
    (await ledger.session('s1')).result.changes.map(({ definitions, why }) => [
      definitions.map(({ name }) => name),
      why,
    ]);

  test('leave out a later function with some of its lines, and the neighbours of one that has gone', async () => {
    const { repo, ledger, claude, record } = shop();
    const session = claude('s1').ask('Test it');
    session.write('a.js', HELPER + testOf('refund', SETUP), HELPER).write('b.js', TOTAL + RETRY, TOTAL);
    await record(session);
    const later = testOf('later', [...SETUP, '  payByCard(shop);', '  shipOrder(shop);', '  returnOrder(shop);']);
    repo.write({ 'a.js': HELPER + testOf('refund', ['  prepare();']) + later, 'b.js': TOTAL });
    expect(await namesIn(ledger), 'an untouched definition is listed').toEqual([
      [['refund'], undefined],
      [[], '1 change could not be found in it'],
    ]);
  });

  test('are read from a valid Go file with no syntax error', async () => {
    const { ledger, claude, record } = shop();
    await record(
      claude('s1')
        .ask('Add it')
        .write('kind.go', lines('package shop', '', 'type Kind = other.Kind')),
    );
    expect(await namesIn(ledger), 'a valid file has a syntax error').toEqual([[['Kind'], undefined]]);
  });
});
