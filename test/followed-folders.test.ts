// Followed folders that move, go, or lie behind a link that is repointed.
import { chmodSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { jsonLines, prompts } from './support/history.ts';
import { FILES, User } from './support/installation.ts';
import { command, sql, withLedgerFile } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';

const say = (folder, name, word) => folder.write({ [`${name}/${word}.jsonl`]: jsonLines(prompts(word, [word])) });

function point(folder, link, target) {
  rmSync(folder.at(link), { force: true });
  symlinkSync(folder.at(target), folder.at(link));
}

/** The hits, the freshness and the gaps of a search. */
async function searched(ledger, word) {
  const { result, receipt } = await ledger.search(word);
  return [result.total, receipt.freshness.state, receipt.gaps];
}

const FOUND = [1, 'current', []];
const gap = (path, why) => [{ path, why: expect.stringContaining(why) }];

/** A sandbox that is also this process's home folder, with `.claude` as a link to `work`. */
function linkedHome() {
  const box = new Sandbox();
  vi.stubEnv('HOME', box.path);
  onTestFinished(() => vi.unstubAllEnvs());
  say(box, 'work/projects/p', 'one');
  point(box, '.claude', 'work');
  return { box, ledger: box.ledger() };
}

/** As earlier versions stored it: with its links resolved, and no history. */
const asEarlier = (box) =>
  sql(
    box,
    `DELETE FROM meta WHERE name GLOB 'folder *';
     UPDATE folders SET path = '${box.at('work/projects')}' WHERE agent = 'claude'`,
  );

describe('a link', () => {
  test("to an agent's folder is followed as it points now, after a last look at where it led", async () => {
    const { box, ledger } = linkedHome();
    await ledger.record();
    say(box, 'work/projects/p', 'last');
    say(box, 'own/projects/p', 'two');
    point(box, '.claude', 'own');
    expect(await searched(ledger, 'two'), 'the new target was not followed').toEqual(FOUND);
    expect(await searched(ledger, 'last')).toEqual(FOUND);
    say(box, 'work/projects/p', 'unasked');
    expect(await searched(ledger, 'unasked')).toEqual([0, 'current', []]);
    expect((await ledger.sources()).result.folders).toContain(box.at('own/projects'));
    rmSync(box.at('work'), { recursive: true });
    expect(await searched(ledger, 'one')).toEqual(FOUND);
  });

  test('that was named is a gap while it leads nowhere, and is forgotten with all that it led to', async () => {
    const { box, ledger } = linkedHome();
    await ledger.record(box.at('.claude'));
    point(box, '.claude', 'own');
    expect(await searched(ledger, 'one')).toEqual([1, 'behind', gap(box.at('.claude'), 'has gone')]);
    say(box, 'own', 'two');
    expect(await searched(ledger, 'two')).toEqual(FOUND);
    expect((await ledger.forget(box.at('.claude'))).result).toEqual({ sources: 2, folders: 1 });
  });

  test('inside a followed folder is a gap if it led to transcripts that have moved', async () => {
    const { box, ledger } = linkedHome();
    mkdirSync(box.at('all'));
    point(box, 'all/linked', 'work');
    point(box, 'all/never', 'nowhere');
    await ledger.record(box.at('all'));
    renameSync(box.at('work'), box.at('moved'));
    expect(await searched(ledger, 'one')).toEqual([1, 'behind', gap(box.at('all/linked'), 'has gone')]);
  });

  test('that an earlier version resolved is known again while it still leads there', async () => {
    const { box, ledger } = linkedHome();
    await ledger.record();
    asEarlier(box);
    expect(await searched(ledger, 'one')).toEqual(FOUND);
    say(box, 'own/projects/p', 'two');
    point(box, '.claude', 'own');
    expect(await searched(ledger, 'two'), 'the name was not recovered').toEqual(FOUND);
  });

  test.each([
    ['followed', (_box, ledger) => ledger.record(), 1],
    ['left alone', (box, ledger) => ledger.forget(box.at('.claude/projects')), 0],
  ])('that was repointed before the upgrade is a gap until it is %s', async (_name, decide, hits) => {
    const { box, ledger } = linkedHome();
    await ledger.record();
    asEarlier(box);
    say(box, 'own/projects/p', 'two');
    point(box, '.claude', 'own');
    expect(await searched(ledger, 'two')).toEqual([0, 'behind', gap(box.at('.claude/projects'), '--format claude')]);
    await decide(box, ledger);
    expect(await searched(ledger, 'two')).toEqual([hits, 'current', []]);
  });

  test('that `setup` followed is followed by the recorder, and undone by `--remove`', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    say(user, 'work/projects/p', 'one');
    point(user, '.claude', 'work');
    await user.ask(['setup', 'claude', '--yes']);
    const read = () => withLedgerFile(user.box, (db) => db.prepare('SELECT id FROM sessions ORDER BY id').all());
    await expect.poll(read).toEqual([{ id: 'one' }]);
    say(user, 'own/projects/p', 'two');
    point(user, '.claude', 'own');
    await expect.poll(read).toEqual([{ id: 'one' }, { id: 'two' }]);
    await user.ask(['setup', 'claude', '--remove', '--yes']);
    const { items, folders } = (await user.box.ledger().sources()).result;
    expect([folders, items.map(({ forgotten }) => forgotten)]).toEqual([[], [true, true]]);
  });
});

describe('a folder', () => {
  test.each([
    ['recorded at its new place', (box, ledger) => ledger.record(box.at('moved')), 1],
    ['put back', (box) => renameSync(box.at('moved'), box.at('work')), 1],
    ['forgotten', (box, ledger) => ledger.forget(box.at('work')), 0],
  ])('that has moved is a gap until it is %s', async (_name, mend, hits) => {
    const { box, ledger } = linkedHome();
    await ledger.record(box.at('work'));
    renameSync(box.at('work'), box.at('moved'));
    say(box, 'moved', 'two');
    const gaps = gap(box.at('work'), 'candor sources forget');
    expect(await searched(ledger, 'two'), 'a folder went in silence').toEqual([0, 'behind', gaps]);
    expect((await ledger.sources()).receipt.gaps).toEqual(gaps);
    await mend(box, ledger);
    expect(await searched(ledger, 'two')).toEqual([hits, 'current', []]);
  });

  test("of an agent's is a gap only once it has existed", async () => {
    const { box, ledger } = linkedHome();
    await ledger.record();
    expect(await searched(ledger, 'one'), 'a folder that never existed').toEqual(FOUND);
    mkdirSync(box.at('.codex/sessions'), { recursive: true });
    await ledger.search('one');
    rmSync(box.at('.codex'), { recursive: true });
    expect(await searched(ledger, 'one')).toEqual([1, 'behind', gap(box.at('.codex/sessions'), 'has gone')]);
  });

  test('that an earlier version followed, and that has gone, is a gap', async () => {
    const { box, ledger } = linkedHome();
    await ledger.record();
    asEarlier(box);
    box.write({ '.claude': null, work: null });
    expect(await searched(ledger, 'one')).toEqual([1, 'behind', gap(box.at('work/projects'), 'has gone')]);
  });

  test('that has gone or is out of reach is named by `doctor`', async () => {
    const user = new User();
    for (const name of ['gone', 'locked/inner']) say(user, name, name.slice(0, 4));
    await user.box.ledger().record([user.at('gone'), user.at('locked/inner')]);
    user.write({ gone: null });
    chmodSync(user.at('locked'), 0);
    const { result } = await command(user.box, ['doctor'], { env: user.env, unprivileged: true });
    const said = JSON.stringify(result.items.filter(({ check }) => check === 'sources'));
    expect(said).toMatch(/gone.{0,4}followed folder has gone/);
    expect(said).toMatch(/inner.{0,4}cannot be listed/);
  });
});
