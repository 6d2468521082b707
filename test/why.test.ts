// `why`: lines go to the edits that added them, by their text alone.
import { chmodSync, existsSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { CodexSession, lines } from './support/edits.ts';
import { outcomeOf } from './support/history.ts';
import { command } from './support/ledger.ts';
import { score, TrackedFile } from './support/provenance.ts';
import { RETRY, shop, TOTAL } from './support/shop.ts';
import { uuid7 } from './support/transcripts.ts';

/** A shop in whose `cart.ts` an agent has put `retry` after `total`. */
async function withRetry() {
  const place = shop();
  const session = place.claude('s1').ask('Add retries').edit('cart.ts', 'sum;\n}\n', `sum;\n}\n${RETRY}`);
  await place.record(session);
  return { ...place, session };
}

describe('a target', () => {
  test('may be a symbol, a file or lines, and names the prompt, the model and an event that can be shown', async () => {
    const { box, repo, session } = await withRetry();
    const { result, receipt, status } = await box.ask(repo, ['why', 'retry']);
    const [range] = result.items;
    expect(status).toBe(0);
    expect(result).toMatchObject({ total: 1, lines: { recorded: 7, possible: 0, unrecorded: 0 } });
    expect(range).toMatchObject({ path: 'cart.ts', from: 6, to: 12, state: 'recorded', prompt: 'Add retries' });
    expect(range).toMatchObject({ session: 's1', agent: 'claude', model: 'model-1' });
    expect(range.time).toBe(session.records.at(-1).timestamp);
    expect(receipt).toMatchObject({ root: repo.path, freshness: { state: 'current' }, daemon: { state: 'matched' } });
    expect([receipt.ledger.size, receipt.tree.digest.length > 0]).toEqual([4, true]);
    const shown = async (id) => (await command(box, ['session', id])).result.items[0];
    expect(await shown(range.event)).toMatchObject({ kind: 'edit', text: RETRY });
    expect(await shown(range.promptEvent)).toMatchObject({ kind: 'prompt', text: 'Add retries' });

    const spans = async (target) =>
      (await box.ask(repo, ['why', target])).result.items.map(({ from, to, state }) => `${from}-${to} ${state}`);
    expect(await spans('cart.ts')).toEqual(['1-5 unrecorded', '6-12 recorded']);
    expect(await spans('cart.ts:4-99')).toEqual(['4-5 unrecorded', '6-12 recorded']);
    expect(await spans('cart.ts:8')).toEqual(['6-12 recorded']);
    expect(await spans('cart.ts:total')).toEqual(['1-5 unrecorded']);
    const { stdout } = await box.run(['why', 'cart.ts:5-6', '--source'], { cwd: repo });
    expect(stdout).toMatch(
      /^cart.ts:5 {2}unrecorded\n +5 \| }\ncart.ts:6 {2}recorded .*s1\n {4}Add retries\n +6 \| export/,
    );
    expect(stdout).not.toMatch(/human/);
  });

  test('may be any text file, from the folder that the caller is in', async () => {
    const { box, repo, claude, record } = shop();
    await record(
      claude('s1')
        .ask('Explain it')
        .write('docs/guide.md', lines('# Guide', '', 'Carts hold items.')),
    );
    for (const target of ['guide.md', 'docs/guide.md', repo.at('docs/guide.md'), 'guide.md:3']) {
      const { result } = await command(box, ['why', target], { cwd: repo.at('docs') });
      expect(result.items, target).toMatchObject([{ path: 'docs/guide.md', to: 3, prompt: 'Explain it' }]);
    }
  });

  test('that cannot be answered is a named error', async () => {
    const { box, repo, ledger } = shop({ 'cart.ts': TOTAL, 'src/logo.png': Buffer.alloc(100), 'empty.txt': '' });
    box.write({ 'outside.txt': 'private\n' });
    symlinkSync(box.at('outside.txt'), repo.at('link.txt'));
    const codes = {
      totl: 'no-such-symbol',
      'src/gone.ts': 'no-such-file',
      'gone.ts:1-2': 'no-such-file',
      'src/': 'no-such-file',
      'src/logo.png': 'no-such-file',
      '../outside.txt': 'outside-root',
      'link.txt': 'outside-root',
      'cart.ts:4-2': 'bad-usage',
      'cart.ts:6-9': 'bad-usage',
    };
    for (const [target, code] of Object.entries(codes))
      expect((await outcomeOf(ledger.why(target))).code, target).toBe(code);
    expect((await ledger.why('empty.txt')).result.total).toBe(0);
    const { result, receipt } = await ledger.why('cart.ts');
    expect(result.items).toEqual([{ path: 'cart.ts', from: 1, to: 5, state: 'unrecorded' }]);
    expect(receipt.notes[0]).toMatch(/nothing has been recorded/);
  });

  test("is never one of Candor's own files", async () => {
    const { box } = await withRetry();
    const { error } = await command(box, ['why', 'home/state/ledger.db', '--root', box.path]);
    expect(error.cause, "one of Candor's own was opened").toMatch(/it is one of Candor's own files/);
  });
});

describe('a line', () => {
  test('is credited only to an edit that succeeded', async () => {
    const { repo, claude, record, told } = shop();
    const session = claude('s1').ask('Add retries');
    session.begin('Write', { file_path: repo.at('retry.ts'), content: RETRY })('Error', { is_error: true });
    session.begin('Write', { file_path: repo.at('retry.ts'), content: RETRY });
    repo.write({ 'retry.ts': RETRY });
    await record(session);
    expect(await told('retry.ts'), 'a refused edit is credited').toEqual(['1-7 unrecorded']);
  });

  test('is not credited to an edit that a caller merely claimed', async () => {
    const { ledger, told } = shop();
    await ledger.log({ session: 'mine', kind: 'prompt', text: 'Write total' });
    await ledger.log({ session: 'mine', kind: 'edit', text: TOTAL });
    expect(await told('cart.ts')).toEqual(['1-5 unrecorded']);
  });

  test('that an edit quoted, re-indented or moved is not its work', async () => {
    const { repo, claude, record, told } = shop({ 'cart.ts': TOTAL + RETRY });
    const loop = '  let sum = 0;\n  for (const item of items) sum += item.price;\n';
    const session = claude('s1').ask('Guard it');
    session.edit('cart.ts', loop, `  if (items.length) {\n${loop.replaceAll('  ', '    ')}  }\n`);
    await record(session);
    expect(await told('cart.ts'), 'quoted lines are credited').toEqual([
      '1-1 unrecorded',
      '2-2 Guard it',
      '3-4 unrecorded',
      '5-5 Guard it',
      '6-14 unrecorded',
    ]);
    const before = repo.read('cart.ts');
    await record(session.ask('Swap them').write('cart.ts', RETRY + before.replace(RETRY, ''), before));
    expect(await told('cart.ts')).toEqual([
      '1-8 unrecorded',
      '9-9 Guard it',
      '10-11 unrecorded',
      '12-12 Guard it',
      '13-14 unrecorded',
    ]);
  });

  test('is credited once, in its own file, where its neighbours agree', async () => {
    const twins = lines(
      'function first() {',
      '  prepare();',
      '}',
      'function second() {',
      '  prepare();',
      '  release(all);',
      '}',
    );
    const { repo, claude, record, told } = shop({ 'a.ts': twins });
    await record(claude('s1').ask('Release').edit('a.ts', '  prepare();\n}', '  prepare();\n  release(all);\n}'));
    repo.write({ 'b.ts': repo.read('a.ts') });
    expect(await told('a.ts')).toEqual(['1-2 unrecorded', '3-3 Release', '4-8 unrecorded']);
    expect(await told('b.ts'), 'another file is credited').toEqual(['1-8 unrecorded']);
    repo.write({
      'a.ts':
        `${twins}${TOTAL}`.replace('function second() {\n  prepare();\n  release(all);\n}\n', '') +
        lines('release(all);'),
    });
    expect(await told('a.ts')).toEqual(['1-9 unrecorded']);
  });

  test('goes to the edit that wrote it last, unless that never reached this worktree', async () => {
    const { repo, claude, record, told } = shop();
    const session = claude('s1').ask('Write it').write('retry.ts', RETRY);
    session
      .ask('Reword')
      .edit('retry.ts', 'gave up', 'too many')
      .ask('Put it back')
      .edit('retry.ts', 'too many', 'gave up');
    await record(session);
    expect(await told('retry.ts')).toEqual(['1-5 Write it', '6-6 Put it back', '7-7 Write it']);
    const kept = repo.read('retry.ts');
    await record(claude('s2').ask('Abandoned').edit('retry.ts', 'action();', 'await action();'));
    repo.write({ 'retry.ts': kept });
    expect(await told('retry.ts')).toEqual(['1-5 Write it', '6-6 Put it back', '7-7 Write it']);
  });

  test('that a person changed is unrecorded', async () => {
    const { repo, told } = await withRetry();
    repo.write({ 'cart.ts': repo.read('cart.ts').replace('left > 0', 'left >= 0') });
    expect(await told('retry')).toEqual(['6-6 Add retries', '7-7 unrecorded', '8-12 Add retries']);
  });

  test('is found where only a part of it was recorded, or a secret in it was redacted', async () => {
    const { claude, record, told, why } = shop();
    const key = `AKIA${'QWERTYUIOPASDFGH'.replace('Q', '7')}`;
    const parent = claude('s1')
      .ask('Add tax')
      .write('keys.ts', lines(`export const uploadKey = '${key}';`));
    const child = claude('s1', undefined, 'a1').ask('Do it').edit('cart.ts', 'item.price', 'item.price * item.taxRate');
    await record(parent, child);
    expect(await told('cart.ts')).toEqual(['1-2 unrecorded', '3-3 possible', '4-5 unrecorded']);
    await record(parent.write('limits.ts', lines('const first = 100;', 'const other = 7;', 'const last = 100;')));
    await record(child.edit('limits.ts', '= 100', '= 250'));
    const [changed, same] = await why('limits.ts');
    expect([changed.to, changed.state, changed.session, same.session, same.to]).toEqual([
      1,
      'recorded',
      's1/a1',
      's1',
      3,
    ]);
    expect(await told('keys.ts')).toEqual(['1-1 Add tax']);
    expect(JSON.stringify(await why('keys.ts'))).not.toContain(key);
  });

  test('stays with an earlier edit when the file is overwritten and nothing says what it held', async () => {
    const { repo, claude, record, told } = shop();
    const session = claude('s1').ask('Write it').write('all.ts', RETRY).ask('Add more');
    session.begin('Write', { file_path: repo.at('all.ts'), content: RETRY + TOTAL })();
    repo.write({ 'all.ts': RETRY + TOTAL });
    await record(session);
    expect(await told('all.ts')).toEqual(['1-7 Write it', '8-12 Add more']);
  });

  test('that is cut and pasted, or deleted with its file and added again, stays with who wrote it', async () => {
    const { box, repo, claude, record, told } = await withRetry();
    await record(
      claude('s2')
        .ask('Move')
        .edit('cart.ts', TOTAL, '')
        .edit('cart.ts', RETRY, RETRY + TOTAL),
    );
    expect(await told('cart.ts')).toEqual(['1-7 Add retries', '8-12 unrecorded']);
    const session = new CodexSession(box, repo, { id: uuid7(0) }).ask('Rewrite').patch('cart.ts', null, RETRY + TOTAL);
    await record(session.patch('cart.ts', `${RETRY}${TOTAL}retry(ping, 3);\n`));
    expect(await told('cart.ts')).toEqual(['1-7 Add retries', '8-12 unrecorded', '13-13 Rewrite']);
  });

  test('is found through a link, in another normal form, and in a file of nothing else', async () => {
    const { repo, claude, record, told } = shop({ 'AGENTS.md': 'Be careful.\n' });
    symlinkSync('AGENTS.md', repo.at('CLAUDE.md'));
    const session = claude('s1')
      .ask('Write')
      .edit('CLAUDE.md', '.\n', '.\nPrefer the café menu.\n')
      .write('.nvmrc', '22\n');
    await record(session.write('sizes.ts', 'const sizes = [1, 10];\n'));
    repo.write({ 'AGENTS.md': repo.read('AGENTS.md').normalize('NFD'), 'sizes.ts': 'const sizes = [110];\n' });
    for (const name of ['AGENTS.md', 'CLAUDE.md']) expect(await told(name)).toEqual(['1-1 unrecorded', '2-2 Write']);
    expect([await told('.nvmrc'), await told('sizes.ts')]).toEqual([['1-1 Write'], ['1-1 unrecorded']]);
  });

  test('goes to the right one of many edits, among the changes of a person', async () => {
    const statement = fc.oneof(
      { weight: 3, arbitrary: fc.nat(1e6).map((n) => `const value${n} = compute(${n});`) },
      { weight: 1, arbitrary: fc.constantFrom('return undefined;', 'cleanUp();', 'if (failed) {', '}', '') },
    );
    const change = fc.record({
      isAgent: fc.boolean(),
      place: fc.nat(1000),
      removed: fc.nat(3),
      added: fc.array(statement, { maxLength: 6 }),
    });
    const history = fc.tuple(
      fc.array(statement, { minLength: 20, maxLength: 40 }),
      fc.array(change, { minLength: 15, maxLength: 30 }),
    );
    const { repo, ledger, claude, record } = shop();
    const session = claude('s1').ask('Change things');
    const files = new Map();
    for (const [number, [start, changes]] of fc.sample(history, { seed: 7, numRuns: 40, unbiased: true }).entries()) {
      const [path, file] = [`file${number}.ts`, new TrackedFile().become(start.join('\n'), null)];
      for (const { isAgent, place, removed, added } of changes) {
        const texts = file.text.split('\n');
        const text = texts.toSpliced(place % texts.length, removed, ...added).join('\n');
        file.become(text, isAgent ? session.write(path, text, file.text).lastCall : null);
      }
      repo.write({ [path]: file.text });
      files.set(path, file);
    }
    await record(session);
    const { written, right, other, credited, mistakes } = await score(ledger, files);
    expect(Math.min(written, other)).toBeGreaterThan(500);
    expect(right / written, mistakes.join('\n')).toBeGreaterThan(0.98);
    expect(credited / other, mistakes.join('\n')).toBeLessThan(0.005);
  });
});

describe('credit survives', () => {
  const RETRY_ONLY = ['1-7 Add retries', '8-12 unrecorded'];

  test('moved lines, re-indenting, CRLF and UTF-16', async () => {
    const { repo, told } = await withRetry();
    const text = (RETRY + TOTAL).replaceAll('  ', '\t').replaceAll('\n', '\r\n');
    for (const content of [text, Buffer.from(`\ufeff${text}`, 'utf16le'), text.replaceAll('\n', '')]) {
      repo.write({ 'cart.ts': content });
      expect(await told('cart.ts')).toEqual(RETRY_ONLY);
      expect(await told('retry')).toEqual(RETRY_ONLY.slice(0, 1));
    }
  });

  test('a formatter that wraps and joins lines, and changes quotes and semicolons', async () => {
    const { repo, told } = await withRetry();
    const formatted = RETRY.replace('(action, attempts)', '(\n  action,\n  attempts,\n)')
      .replace('action();\n   ', 'action();')
      .replace("'gave up');", '"gave up")');
    repo.write({ 'cart.ts': formatted + TOTAL });
    expect(await told('cart.ts')).toEqual(['1-9 Add retries', '10-14 unrecorded']);
  });

  test('renames: not yet staged, staged, committed, and with re-indenting', async () => {
    const { repo, told, why } = await withRetry();
    const expected = ['1-5 unrecorded', '6-12 Add retries'];
    repo.commit();
    renameSync(repo.at('cart.ts'), repo.at('one [1].ts'));
    expect(await told('one [1].ts')).toEqual(expected);
    repo.git('add', '-A');
    expect(await told('one [1].ts')).toEqual(expected);
    repo
      .commit()
      .write({ 'one [1].ts': null, 'lib/two.js': (TOTAL + RETRY).replace(/^/gm, '\t') })
      .commit();
    repo.git('mv', 'lib/two.js', 'three.js');
    expect((await told('three.js')).slice(0, 2).map((range) => range.replace('13', '12'))).toEqual(expected);
    expect((await why('three.js'))[1].editedAs).toBe('cart.ts');
  });

  test('a rename that leaves a stub, and is only possible after one over another file', async () => {
    const { repo, claude, record, told } = await withRetry();
    repo
      .commit()
      .write({ 'basket.ts': repo.read('cart.ts'), 'cart.ts': "export * from './basket';\n" })
      .commit();
    expect(await told('basket.ts')).toEqual(['1-5 unrecorded', '6-12 Add retries']);
    const session = claude('s2')
      .ask('Redo')
      .write('next.ts', lines('loadSettings();', 'openBasket();', 'startServer();'));
    for (const each of session.records) each.timestamp = new Date(Date.now() + 60_000).toISOString();
    await record(session);
    renameSync(repo.at('next.ts'), repo.at('cart.ts'));
    expect(await told('cart.ts')).toEqual(['1-3 possible']);
  });

  test('a committed rename, but not into a file that is created at the old name afterwards', async () => {
    const { repo, claude, record, told } = shop();
    repo.git('mv', 'cart.ts', 'basket.ts');
    repo.commit();
    const session = claude('s1').ask('Again').write('cart.ts', TOTAL);
    for (const each of session.records) each.timestamp = new Date(Date.now() + 60_000).toISOString();
    await record(session);
    expect(await told('basket.ts')).toEqual(['1-5 unrecorded']);
  });

  test('a rename by an edit, but not into a new file at the old name', async () => {
    const { box, repo, record, told } = shop();
    const session = new CodexSession(box, repo, { id: uuid7(0) }).ask('Write it').patch('a.ts', RETRY);
    session.ask('Move it').patch('a.ts', `${RETRY}retry(ping, 3);\n`, RETRY, 'b.ts');
    await record(session.ask('Again').patch('a.ts', TOTAL));
    repo.write({ 'b.ts': repo.read('b.ts') + TOTAL });
    expect(await told('b.ts')).toEqual(['1-7 Write it', '8-8 Move it', '9-13 unrecorded']);
  });

  test('a rebase, and a squash that hides a rename from git', async () => {
    const { repo, claude, record, told } = shop();
    repo.git('switch', '-qc', 'topic');
    await record(claude('s1').ask('Add retries').write('draft.ts', RETRY));
    repo.commit().git('mv', 'draft.ts', 'retry.ts');
    repo.commit().git('switch', '-q', 'main');
    repo.write({ 'notes.md': 'Notes\n' }).commit().git('rebase', '-q', 'main', 'topic');
    expect(await told('retry.ts')).toEqual(['1-7 Add retries']);
    repo.git('switch', '-q', 'main');
    repo.git('merge', '--squash', 'topic');
    repo.commit().git('branch', '-qD', 'topic');
    expect(await told('retry.ts')).toEqual(['1-7 Add retries']);
  });

  test('a squash into a new first commit', async () => {
    const { repo, told } = await withRetry();
    repo.git('commit', '-qa', '--amend', '-m', 'Everything');
    expect(await told('retry')).toEqual(['6-12 Add retries']);
  });

  test('the removal of the worktree, before or after recording, and is the same in a clone', async () => {
    const { box, repo, claude, record, told } = shop();
    const [early, late] = [repo.addWorktree(box.at('early')), repo.addWorktree(repo.at('.worktrees/late'))];
    await record(claude('s1', early).ask('Early').write('retry.ts', RETRY));
    const session = claude('s2', late).ask('Late').write('total.ts', TOTAL);
    for (const worktree of [early, late]) repo.git('worktree', 'remove', '--force', worktree.path);
    await record(session);
    repo.write({ 'retry.ts': RETRY, 'total.ts': TOTAL }).commit();
    expect([await told('retry.ts'), await told('total.ts')]).toEqual([['1-7 Early'], ['1-5 Late']]);
    repo.git('clone', '-q', '.', box.at('clone'));
    const { result } = await command(box, ['why', 'retry.ts'], { cwd: box.at('clone') });
    expect(result.items).toMatchObject([{ state: 'recorded', prompt: 'Early' }]);
  });
});

describe('the repository', () => {
  test('of an edit must be this one, whatever the path and the text', async () => {
    const { box, repo, claude, record, told } = shop();
    await record(
      claude('s1', box.repo({ 'other.md': 'Other\n' }, 'other'))
        .ask('Elsewhere')
        .write('retry.ts', RETRY),
    );
    repo.write({ 'retry.ts': RETRY });
    expect(await told('retry.ts'), "another repository's edit is credited").toEqual(['1-7 unrecorded']);
  });

  test('that could not be identified gives a possible match, and a plain folder is its own', async () => {
    const { box, repo, claude, record, why } = shop();
    const [gone, plain] = [box.folder({}, 'gone'), box.folder({}, 'plain')];
    const session = claude('s1', gone).ask('Add retries').write('src/retry.ts', RETRY);
    rmSync(gone.path, { recursive: true });
    await record(session, claude('s2', plain).ask('Sum up').write('sum.ts', TOTAL));
    repo.write({ 'src/retry.ts': RETRY, 'lib/retry.ts': RETRY });
    expect(await why('src/retry.ts')).toMatchObject([
      { state: 'possible', prompt: 'Add retries', why: expect.stringMatching(/not known/) },
    ]);
    expect(await why('lib/retry.ts')).toMatchObject([{ state: 'unrecorded' }]);
    const { result } = await command(box, ['why', 'sum.ts'], { cwd: plain });
    expect(result.items).toMatchObject([{ state: 'recorded', prompt: 'Sum up' }]);
  });

  test('that is known outranks one that is not', async () => {
    const { box, repo, claude, record, told } = shop();
    const stranger = claude('s1', box.folder({}, 'plain')).ask('Elsewhere').write('retry.ts', RETRY);
    const session = claude('s2').ask('Here');
    session.begin('Write', { file_path: repo.write({ 'retry.ts': RETRY }).at('retry.ts'), content: RETRY })();
    await record(stranger, session);
    expect(await told('retry.ts')).toEqual(['1-7 Here']);
  });

  test('limits the prompts that MCP shows, and root picks the worktree', async () => {
    const { box, repo, claude, record } = await withRetry();
    const visitor = claude('s2', box.repo({ 'plan.md': 'Plan\n' }, 'private')).ask('The merger is on Monday');
    visitor.folder = Object.assign(Object.create(repo), { path: visitor.folder.path, at: (name) => repo.at(name) });
    await record(visitor.write('visit.ts', TOTAL));
    const worktree = repo.commit().addWorktree(box.at('second'));
    worktree.write({ 'cart.ts': RETRY });
    const { call } = await box.mcp(repo);
    const here = await call('why', { target: 'retry' });
    expect(here.text).toMatch(/^cart.ts:6-12 {2}recorded .*claude \(model-1\).*\n {4}Add retries\n/);
    expect((await call('why', { target: 'retry', root: worktree.path })).places).toEqual(['cart.ts:1']);
    const visited = await call('why', { target: 'visit.ts' });
    expect(visited.text, "another repository's prompt is shown").not.toContain('merger');
    expect(visited.text).toMatch(/recorded.*\n {2}No prompt: it is outside this repository's history/);
    expect((await call('why', { target: 'cart.ts', source: true })).isError, 'a file is read for an agent').toBe(true);
    expect((await command(box, ['why', 'visit.ts'], { cwd: repo })).result.items[0].prompt).toContain('merger');
  });

  test('runs no program that its config names, and says when git cannot follow renames', async () => {
    const { box, repo, ledger, told } = await withRetry();
    box.write({ 'trap.sh': `#!/bin/sh\ntouch ${box.at('ran')}\n` });
    chmodSync(box.at('trap.sh'), 0o755);
    repo.commit().git('mv', 'cart.ts', 'basket.ts');
    repo.commit().write({ '.gitattributes': '* diff=x filter=x\n', 'basket.ts': null, 'bag.ts': TOTAL + RETRY });
    for (const key of [
      'diff.x.textconv',
      'diff.external',
      'filter.x.clean',
      'gpg.program',
      'core.fsmonitor',
      'core.pager',
    ])
      repo.git('config', key, box.at('trap.sh'));
    repo.git('config', 'log.showSignature', 'true');
    expect(await told('bag.ts')).toEqual(['1-5 unrecorded', '6-12 Add retries']);
    expect(existsSync(box.at('ran'))).toBe(false);
    repo.write({ '.git/index': 'damaged' });
    expect((await ledger.why('bag.ts')).receipt.gaps).toMatchObject([
      { path: 'bag.ts', why: expect.stringMatching(/renames were not followed/) },
    ]);
  });
});

describe('the prompt', () => {
  test("is the person's, through subagents of subagents, and not one typed while they ran", async () => {
    const { claude, record, why } = shop();
    const main = claude('s1').ask('Look around').ask('Make the network calls more robust, please');
    const finishOuter = main.begin('Agent', { prompt: 'Plan the retries' });
    main.ask('Meanwhile, what time is it?');
    const outer = claude('s1', undefined, 'outer').ask('Plan the retries');
    const finishInner = outer.begin('Agent', { prompt: 'Write retry.ts' });
    const inner = claude('s1', undefined, 'inner').ask('Write retry.ts').write('retry.ts', RETRY);
    finishInner({ agentId: 'inner' });
    finishOuter({ agentId: 'outer' });
    await record(inner);
    expect(await why('retry')).toMatchObject([
      { prompt: null, promptWhy: expect.stringMatching(/session s1 .* is not recorded/) },
    ]);
    await record(outer, main.ask('Thanks'));
    expect(await why('retry')).toMatchObject([
      { session: 's1/inner', promptSession: 's1', prompt: 'Make the network calls more robust, please' },
    ]);
  });

  test('of a Codex subagent is what its parent had last been asked', async () => {
    const { box, repo, record, why } = shop();
    const parent = new CodexSession(box, repo, { id: uuid7(0) }).ask('Look around').ask('Add retries');
    const source = { subagent: { thread_spawn: { parent_thread_id: parent.id } } };
    const child = new CodexSession(box, repo, { id: uuid7(1), source }).ask('Write retry.ts').patch('retry.ts', RETRY);
    await record(parent.ask('Thanks'), child);
    expect(await why('retry')).toMatchObject([
      { agent: 'codex', model: 'model-2', session: child.id, prompt: 'Add retries' },
    ]);
  });

  test("follows the conversation's own branch, takes slash commands, and gives the one before a short one", async () => {
    const { claude, record, why } = shop();
    const slash = (name, args) => `<command-name>${name}</command-name>\n<command-args>${args}</command-args>`;
    const session = claude('s1').ask(slash('/fix-issue', '12'));
    const kept = session.records.at(-1).uuid;
    session.ask('A branch that was rewound').ask(slash('/model', 'fast'), { parentUuid: kept });
    session.ask('<local-command-stdout>Set</local-command-stdout>').write('retry.ts', RETRY);
    await record(session.ask('yes').write('sum.ts', TOTAL));
    expect(await why('retry.ts')).toMatchObject([{ prompt: '/fix-issue 12' }]);
    expect(await why('sum.ts')).toMatchObject([{ prompt: 'yes', earlierPrompt: '/fix-issue 12' }]);
  });

  test('goes when it is erased, and the credit goes with its edit', async () => {
    const { ledger, claude, record, why } = shop();
    await record(claude('s1').ask('An earlier request').ask('Add retries').write('retry.ts', RETRY));
    const [{ event, promptEvent }] = await why('retry');
    await ledger.erase(promptEvent);
    expect(await why('retry')).toMatchObject([{ event, prompt: null, promptWhy: 'the prompt is erased', promptEvent }]);
    await ledger.erase(event);
    const { result, receipt } = await ledger.why('retry');
    expect(result.items).toEqual([{ path: 'retry.ts', from: 1, to: 7, state: 'unrecorded' }]);
    expect(receipt.notes).toEqual(['1 erased or withheld edit in the ledger could not be compared']);
  });

  test('is not guessed across what is erased, and neither is the model', async () => {
    const { ledger, claude, record, why } = shop();
    const session = claude('s1').ask('An earlier request').write('sum.ts', TOTAL);
    await record(session.ask('<command-name>/retries</command-name>').write('retry.ts', RETRY));
    const { items } = (await ledger.session('s1')).result;
    await ledger.erase(items.findLast(({ kind }) => kind === 'tool-call').id);
    expect(await why('retry.ts')).toMatchObject([
      { model: null, prompt: '/retries', promptWhy: expect.stringMatching(/in between is erased/) },
    ]);
    await ledger.erase([items.find(({ kind }) => kind === 'system').id, items.find(({ kind }) => kind === 'edit').id]);
    expect(await why('retry.ts')).toMatchObject([
      { prompt: null, promptWhy: expect.stringMatching(/may have been the prompt is erased/) },
    ]);
    const { result, receipt } = await ledger.session('s1');
    expect([result.changes.length, receipt.notes]).toEqual([
      1,
      ['1 erased or withheld edit left out of the changed files'],
    ]);
  });

  test('needs only the ledger, and is shown redacted after a rescan', async () => {
    const { box, ledger, claude, record, why } = shop();
    await record(claude('s1').ask('Add retries for ACME-4711').write('retry.ts', RETRY));
    box.write({ transcripts: null, 'home/cache': null });
    box.configure({ secrets: { rules: { ticket: 'ACME-\\d+' } } });
    await ledger.secrets({ rescan: true });
    expect(await why('retry.ts')).toMatchObject([{ prompt: 'Add retries for [redacted:ticket]' }]);
  });
});

describe('a session', () => {
  const CLASS = lines(
    'export class Cart {',
    '  add(item) {',
    '    validate(item);',
    '    store(item);',
    '    notify(item);',
    '  }',
    '  clear() {',
    '    forgetAll();',
    '  }',
    '}',
  );

  test('lists the files and definitions that it and its subagents changed', async () => {
    const { box, repo, claude, record } = shop({ 'cart.ts': CLASS + TOTAL });
    const session = claude('s1')
      .ask('Tidy up')
      .edit('cart.ts', '    store(item);\n', '')
      .edit('cart.ts', 'item.price', 'item.cost');
    session.write('notes.md', 'Some notes\n').write('scratch.ts', TOTAL);
    await record(session, claude('s1', repo, 'a1').ask('Write it').write('retry.ts', RETRY));
    repo.write({ 'scratch.ts': null });
    const { result } = await command(box, ['session', 's1']);
    expect(result.changes).toMatchObject([
      { path: 'cart.ts', root: repo.path, change: 'update', edits: 2, added: 1, removed: 2 },
      { path: 'notes.md', change: 'create', definitions: [] },
      { path: 'retry.ts', definitions: [{ name: 'retry', kind: 'function', line: 1, endLine: 7 }] },
      { path: 'scratch.ts', definitions: null, why: 'it is no longer there' },
    ]);
    expect(result.changes[0].definitions.map(({ qualifiedName }) => qualifiedName)).toEqual(['Cart.add', 'total']);
    expect((await box.run(['--no-daemon', 'session', 's1'])).stdout).toContain(
      '  update cart.ts +1 -2  Cart.add, total\n',
    );
    expect(existsSync(box.at('home/cache/indexes')), 'an index was started').toBe(false);
  });

  test('in a worktree that has gone is looked up in the present one, and MCP sees no file of another repository', async () => {
    const { box, repo, claude, record } = shop();
    const other = box.repo({ 'plan.md': 'Plan\n' }, 'private');
    const worktree = repo.addWorktree(box.at('second'));
    const session = claude('s1', worktree).ask('Add retries').write('retry.ts', RETRY);
    session.begin('Write', { file_path: other.at('merger.ts'), content: TOTAL })();
    await record(session);
    repo.write({ 'retry.ts': RETRY }).git('worktree', 'remove', '--force', worktree.path);
    const { text } = await (await box.mcp(repo)).call('history_session', { id: 's1', kind: 'edit', budget: 9000 });
    expect(text, text).toMatch(/^Changed 1 file:\n {2}create retry.ts \+7 -0 {2}retry$/m);
  });
});
