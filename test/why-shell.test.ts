// `why` for files that shell commands wrote.
import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync } from 'node:fs';
import { relative } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changesInScript } from '../src/ledger/attribution/shell/script.ts';
import { CodexSession, lines } from './support/edits.ts';
import { jsonLines } from './support/history.ts';
import { command } from './support/ledger.ts';
import { Sandbox } from './support/sandbox.ts';
import { RETRY, shop, TOTAL } from './support/shop.ts';
import { at, geminiHeader, uuid7 } from './support/transcripts.ts';

const heredoc = (start, body) => `${start} <<'EOF'\n${body}EOF\n`;
const run = (session, script, block) => session.begin('Bash', { command: script })({ stdout: '' }, block);
const told = (script) =>
  changesInScript(script, '/home/dev/shop').map(
    ({ path, change, hunks, isConditional }) =>
      `${isConditional ? 'maybe ' : ''}${change} ${relative('/home/dev/shop', path)} ${hunks.map(({ removed, added }) => `${removed}>${added}`.replaceAll('\n', '')).join()}`,
  );

describe('a script', () => {
  test('is read as Bash runs it', () => {
    const script = lines(
      "cat > a.txt <<'EOF'\n$kept `as` \\$is\ncat > inner.txt <<X\nEOF",
      'cat <<EOF >> a.txt\ncosts \\$5 \\\nin all\nEOF',
      "mkdir -p 'my src/[id]' && cd 'my src' && cat <<-\"END\" >b.txt\n\t\tindented\n\tEND",
      '(cd .. && tee c.txt d.txt >/dev/null <<EOF\nboth\nEOF\n)',
      'cat <<EOF | tee -a b.txt 2>/dev/null\npiped\nEOF',
      'NAME=page; cat > "[id]/$NAME.txt" <<EOF\nthe $NAME\nEOF',
      'cat > e.txt <<ONE; cat >| f.txt <<TWO\nfirst\nONE\nsecond\nTWO',
      "{ echo one two; printf '%s\\n' three four; cat <<< five; } > g.txt",
      "bash -c 'echo nested > ../h.txt'",
      'NOTE="$(cat <<EOF\nonly printed\nEOF\n)"; cat <<EOF\nprinted\nEOF',
    );
    const folder = new Sandbox().folder({ 'script.sh': script }, 'work');
    execFileSync('bash', ['script.sh'], { cwd: folder.path });
    const written = readdirSync(folder.path, { recursive: true }).filter((name) => name.endsWith('.txt'));
    const read = {};
    for (const { path, change, hunks } of changesInScript(script, folder.path)) {
      const name = relative(folder.path, path);
      read[name] = (change === 'write' ? '' : read[name]) + hunks[0].added;
    }
    expect(written).toHaveLength(9);
    expect(read).toEqual(Object.fromEntries(written.map((name) => [name, folder.read(name)])));
  });

  const DIFF = lines('--- a/src/a.ts', '+++ b/src/a.ts', '@@ -1 +1 @@', '-old', '+new');
  const PATCH = lines('*** Begin Patch', '*** Add File: a.ts', '+new', '*** End Patch');
  test.each([
    [heredoc('git apply', DIFF), ['update src/a.ts old>new']],
    [heredoc('git -C lib apply -p2 -', DIFF), ['update lib/a.ts old>new']],
    [heredoc('patch -p1', DIFF), ['update src/a.ts old>new']],
    [heredoc('git apply --check', DIFF) + heredoc('patch -R -p1', DIFF), []],
    [heredoc('cd src && apply_patch', PATCH), ['create src/a.ts >new']],
    ["sed -i '' -e 's|a\\.b(x)|c(&)|g; s/d*/e/' a.ts", ['update a.ts a.b(x)>c(a.b(x))']],
    ["perl -pi -e 's/old/new/' a.ts; sed 's/old/new/' b.ts", ['update a.ts old>new']],
    [
      heredoc('python3 -', "p = 'a.md'\nopen(p, 'w').write(open(p).read().replace('old', 'new'))\n"),
      ['maybe update a.md old>new'],
    ],
    ['test -f a || echo x > a; if true; then echo y > b; fi', ['maybe write a >x', 'maybe write b >y']],
    ['echo x > ~/shop/a; echo y > "$OUT/b"; cd "$(mktemp -d)"; echo z > c', ['write a >x']],
    ['never() { echo x > a; }; echo y 2> b; sort <<< z > c', []],
    [`a=xx;${'a=$a$a;'.repeat(60)} echo x > ${'n'.repeat(300)}; ${'('.repeat(5000)}`, []],
  ])('gives the changes that it spells out: %#', (script, changes) => expect(told(script)).toEqual(changes));
});

describe('a shell command', () => {
  test('is credited with what it wrote, in that file alone, and is listed among the changes', async () => {
    const { box, repo, ledger, claude, record, told, why } = shop();
    const session = claude('s1').ask('Write it');
    run(session, heredoc('cd lib && cat > retry.ts', RETRY));
    run(session.ask('Append'), heredoc('cat >> lib/retry.ts', TOTAL));
    run(session.ask('Rename'), "sed -i 's/item\\.price/item.cost/' lib/retry.ts");
    repo.write({ 'lib/retry.ts': RETRY + TOTAL.replace('price', 'cost'), 'retry.ts': RETRY });
    await record(session);
    expect(await told('lib/retry.ts')).toEqual(['1-7 Write it', '8-9 Append', '10-10 Rename', '11-12 Append']);
    expect(await told('retry.ts')).toEqual(['1-7 unrecorded']);
    expect((await command(box, ['session', 's1'])).result.changes).toMatchObject([
      { path: 'lib/retry.ts', edits: 3, definitions: [{ name: 'retry' }, { name: 'total' }] },
    ]);
    const [{ event, model }] = await why('lib/retry.ts');
    expect([model, (await ledger.session(event)).result.items[0].kind]).toEqual(['model-1', 'tool-call']);
    expect((await command(box, ['erase', event, '--yes'])).error).toBeUndefined();
    expect((await told('lib/retry.ts'))[0]).toBe('1-7 unrecorded');
  });

  test('is possible where a later part of it may be what failed', async () => {
    const { repo, claude, record, told } = shop();
    const session = claude('s1').ask('Write it');
    const fail = (name, rest, content) => {
      repo.write({ [name]: RETRY });
      run(session, heredoc(`cat > ${name}`, RETRY) + rest, { is_error: true, content });
    };
    fail('tested.ts', 'npm test', 'Exit code 1\n2 tests fail');
    fail('alone.ts', '', 'Exit code 1\nPermission denied');
    fail('refused.ts', 'npm test', "The user doesn't want to proceed with this tool use.");
    await record(session);
    expect(await told('tested.ts')).toEqual(['1-7 possible']);
    for (const name of ['alone.ts', 'refused.ts']) expect(await told(name)).toEqual(['1-7 unrecorded']);
  });

  test('counts only if it did not fail, for each agent', async () => {
    const { box, repo, ledger, claude, told } = shop();
    const expected = {};
    const script = (name, state) => {
      expected[name] = [`1-7 ${state}`];
      repo.write({ [name]: RETRY });
      return heredoc(`cat > ${name}`, RETRY);
    };
    const first = claude('s1').ask('Claude');
    run(first, script('a.ts', 'Claude'));
    run(first, script('b.ts', 'unrecorded'), { is_error: true });
    first.begin('Bash', { command: script('c.ts', 'unrecorded') });

    const second = new CodexSession(box, repo, { id: uuid7(0) }).ask('Codex');
    const call = (name, input, output) => {
      const call_id = `call_${second.records.length}`;
      const type = name === 'exec' ? 'custom_tool_call' : 'function_call';
      const given = name === 'exec' ? { input } : { arguments: JSON.stringify(input) };
      second.add('response_item', { type, name, call_id, ...given });
      second.add('response_item', { type: `${type}_output`, call_id, output });
    };
    const inJavaScript = (cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`;
    call('exec_command', { cmd: script('d.ts', 'Codex') }, 'Process exited with code 0\nOutput:\n');
    call('shell', { command: ['bash', '-lc', script('e.ts', 'Codex')] }, 'Exit code: 0\nOutput:\n');
    call('exec_command', { cmd: script('f.ts', 'unrecorded') }, 'Process exited with code 1\nOutput:\n');
    call('exec_command', { cmd: script('g.ts', 'unrecorded') }, 'aborted by user');
    call('exec_command', { cmd: script('h.ts', 'possible') }, 'Process running with session ID 7\nOutput:\n');
    call('exec', inJavaScript(script('i.ts', 'Codex')), 'Script completed\nOutput:\n{"exit_code":0}');
    call('exec', inJavaScript(script('j.ts', 'unrecorded')), 'Script completed\nOutput:\n{"exit_code":1}');

    const toolCall = (id, command, output) => ({
      id,
      name: 'run_shell_command',
      args: { command, dir_path: repo.path },
      status: 'success',
      result: [{ functionResponse: { id, response: { output } } }],
    });
    const toolCalls = [
      toolCall('one', script('k.ts', 'Gemini'), 'Output: (empty)'),
      toolCall('two', script('l.ts', 'unrecorded'), 'Output: denied\nExit Code: 1'),
    ];
    const third = jsonLines([
      geminiHeader(),
      { id: 'm1', type: 'user', timestamp: at(1), content: 'Gemini' },
      { id: 'm2', type: 'gemini', timestamp: at(2), content: '', toolCalls },
    ]);
    await ledger.record([first.save(), second.save(), box.write({ 'gemini.jsonl': third }).at('gemini.jsonl')]);
    for (const [name, ranges] of Object.entries(expected))
      expect(await told(name), `a failed command is credited, or another is not: ${name}`).toEqual(ranges);
  });

  test('that the agent also reported as an edit counts once', async () => {
    const { box, repo, ledger, record, told } = shop();
    const patch = `*** Begin Patch\n*** Add File: retry.ts\n${RETRY.replace(/^(?=.)/gm, '+')}*** End Patch\n`;
    const session = new CodexSession(box, repo, { id: uuid7(0) }).ask('Write it');
    const input = JSON.stringify({ cmd: heredoc('apply_patch', patch) });
    const output = 'Process exited with code 0\nOutput:\nSuccess. Updated the following files:\nA retry.ts';
    session.add('response_item', { type: 'function_call', name: 'exec_command', call_id: 'c', arguments: input });
    session.add('response_item', { type: 'function_call_output', call_id: 'c', output });
    repo.write({ 'retry.ts': RETRY });
    await record(session);
    const [{ edits, added }] = (await ledger.session(uuid7(0))).result.changes;
    expect([edits, added], 'one edit counts twice').toEqual([1, 7]);
    expect(await told('retry.ts')).toEqual(['1-7 Write it']);
  });

  test("counts once with Claude Code's own diff, and gives the lines of a file that the diff only names", async () => {
    const { repo, ledger, claude, record, told } = shop();
    const [listed, named] = [repo.at('listed.ts'), repo.at('named.ts')];
    const hunk = {
      oldStart: 1,
      oldLines: 0,
      newStart: 1,
      newLines: 7,
      lines: RETRY.trimEnd()
        .split('\n')
        .map((line) => `+${line}`),
    };
    const bashEditDiff = { files: [{ filePath: listed, hunks: [hunk], created: true }], changedFiles: [listed, named] };
    const session = claude('s1').ask('Write them');
    session.begin('Bash', { command: heredoc('cat > listed.ts', RETRY) + heredoc('cat > named.ts', TOTAL) })({
      bashEditDiff,
    });
    repo.write({ 'listed.ts': RETRY, 'named.ts': TOTAL });
    await record(session);
    expect((await ledger.session('s1')).result.changes).toMatchObject([
      { path: 'listed.ts', edits: 1, added: 7 },
      { path: 'named.ts', edits: 1, added: 5 },
    ]);
    expect([await told('listed.ts'), await told('named.ts')]).toEqual([['1-7 Write them'], ['1-5 Write them']]);
  });

  test('is followed into a worktree that has gone, and not into another repository', async () => {
    const { box, repo, claude, record, told } = shop();
    const other = box.repo({ 'plan.md': 'Plan\n' }, 'private');
    const worktree = repo.addWorktree(repo.at('.worktrees/topic'));
    const session = claude('s1', worktree).ask('Write it');
    run(session, heredoc('cat > retry.ts', RETRY) + heredoc(`cat > ${other.at('merger.ts')}`, TOTAL));
    await record(session);
    rmSync(worktree.path, { recursive: true });
    repo.write({ 'retry.ts': RETRY, 'merger.ts': TOTAL });
    other.write({ 'merger.ts': TOTAL });
    expect([await told('retry.ts'), await told('merger.ts')]).toEqual([['1-7 Write it'], ['1-5 unrecorded']]);
    const { text } = await (await box.mcp(repo)).call('history_session', { id: 's1', kind: 'edit' });
    expect(text, "another repository's file is listed").toMatch(/^Changed 1 file:\n {2}write retry.ts/m);
  });
});
