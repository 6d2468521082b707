import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, existsSync, lstatSync, realpathSync, statSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { PROJECT } from './support/build.ts';
import { FILES, snapshot, User } from './support/installation.ts';
import { CLI } from './support/sandbox.ts';

const changes = ({ result }) =>
  Object.fromEntries(result.items.map(({ agent, change, error }) => [agent, error?.code ?? change]));

const SETTINGS = {
  [FILES.claude]: '{\n  "numStartups": 3,\n  "oauth": "hunter2-secret"\n}',
  [FILES.codex]:
    '# mine\nmodel = "o3"\n\n[mcp_servers.docs]\ncommand = "docs" # keep\nenv = { TOKEN = "hunter2-secret" }\n',
  [FILES.gemini]:
    '\ufeff{\r\n\t// dark\r\n\t"mcpServers": {\r\n\t\t"docs": {"command":"hunter2-secret"} // keep\r\n\t}\r\n}\r\n',
  [FILES.cursor]: '{"mcpServers":{"docs":{"command":"hunter2-secret"}}}',
};

/** Whether one text is the other with characters added, and none changed or taken out. */
function onlyAdds(before, after) {
  let at = 0;
  for (const character of after.split('')) if (character === before[at]) at++;
  return at === before.length;
}

/** A copy of the build at a path of the kind that a package manager makes. */
function installedAt(user, folder) {
  cpSync(dirname(CLI), user.box.at(folder, 'dist'), { recursive: true });
  symlinkSync(realpathSync(join(PROJECT, 'node_modules')), user.box.at(folder, 'node_modules'));
  return user.box.at(folder, 'dist/cli.cjs');
}

describe('finding agents', () => {
  test('goes by folders, variables and programs, and says which were not found', async () => {
    const user = new User({ 'work/claude/x': '', 'g/.gemini/x': '' });
    user.bin.write({ codex: '', cursor: '' });
    chmodSync(user.bin.at('codex'), 0o755);
    const env = { CLAUDE_CONFIG_DIR: 'work/claude', GEMINI_CLI_HOME: user.at('g'), CODEX_HOME: user.at('c') };
    const { result } = await user.setup([], { env });
    const files = ['work/claude/.claude.json', 'c/config.toml', 'g/.gemini/settings.json'];
    expect(result.items.map(({ path }) => path)).toEqual(files.map((name) => user.at(name)));
    expect(result.notFound).toEqual(['cursor']);
    expect(user.entry('codex', 'c/config.toml')).toEqual({
      command: realpathSync(process.execPath),
      args: [CLI, 'mcp'],
      env: { ...env, CLAUDE_CONFIG_DIR: user.at('work/claude'), CANDOR_HOME: user.box.home },
    });
    // Without the variables, the journal still knows the files.
    await user.setup(['--remove']);
    expect(files.filter((name) => existsSync(user.at(name)))).toEqual([]);
  });

  test('with none, changes nothing, but sets up one that is named', async () => {
    const user = new User();
    expect(await user.setup()).toMatchObject({ status: 0, result: { outcome: 'unchanged', total: 0 } });
    expect(existsSync(user.box.home)).toBe(false);
    const { stdout } = await user.run(['setup', 'cursor', '--yes']);
    expect(stdout).toContain('Cursor is not recorded');
    expect(user.entry('cursor').args).toEqual([CLI, 'mcp']);
    expect(existsSync(join(user.box.home, 'state/ledger.db'))).toBe(false);
    expect((await user.run(['setup', 'vim'])).status).toBe(2);
  });
});

describe('consent', () => {
  test('off a terminal nothing is changed, whatever standard input says', async () => {
    const user = new User(SETTINGS);
    const before = snapshot(user.box.path);
    const refused = await user.run(['setup'], { input: 'y\n' });
    expect(snapshot(user.box.path), 'files changed without consent').toEqual(before);
    expect(refused).toMatchObject({ status: 1, stdout: expect.stringContaining('add --yes') });
    const dry = await user.setup(['--dry-run']);
    expect(dry).toMatchObject({ status: 0, result: { outcome: 'dry-run', recording: { change: 'on' } } });
    expect(snapshot(user.box.path)).toEqual(before);
  });

  /** Resolves at the question, to a function that answers it. */
  async function asked(user) {
    const terminal = spawn('script', ['-qec', 'PATH="$BIN" "$NODE" "$CLI" --no-daemon setup', '/dev/null'], {
      env: user.box.env({ HOME: user.path, BIN: user.bin.path, NODE: process.execPath, CLI }),
    });
    user.box.closers.push(() => terminal.kill());
    let shown = '';
    terminal.stdout.on('data', (data) => (shown += data));
    await expect.poll(() => shown).toContain('Make these changes? [y/N]');
    expect(shown).toMatch(/add the MCP server to .*\r\n {2}\+ command: /);
    return async (answer) => {
      terminal.stdin.write(answer);
      return (await once(terminal, 'exit'))[0];
    };
  }

  const onLinux = test.skipIf(process.platform !== 'linux');

  onLinux.each(['\n', '\x04'])('%j on a terminal declines', async (answer) => {
    const user = new User({ [FILES.claude]: '{}' });
    expect(await (await asked(user))(answer)).toBe(1);
    expect(user.read(FILES.claude)).toBe('{}');
  });

  onLinux('yes keeps what an agent wrote during the question, and makes no change that was not shown', async () => {
    const user = new User({ [FILES.claude]: '{}', [FILES.cursor]: '{}' });
    const answer = await asked(user);
    const cursor = '{"mcpServers":{"candor":{"command":"candor","args":["mcp"]}}}';
    user.write({ [FILES.claude]: '{"numStartups":4}', [FILES.cursor]: cursor });
    const status = await answer('y\n');
    expect(user.read(FILES.cursor), 'a change that was not shown').toBe(cursor);
    expect(status).toBe(1);
    expect(JSON.parse(user.read(FILES.claude))).toMatchObject({
      numStartups: 4,
      mcpServers: { candor: { type: 'stdio' } },
    });
  });
});

describe("an agent's settings", () => {
  test('are only added to, once, and are never shown or copied', async () => {
    const user = new User(SETTINGS);
    const { status, stdout } = await user.run(['--no-daemon', 'setup', '--yes']);
    expect(status).toBe(0);
    expect(stdout + JSON.stringify(snapshot(user.box.home))).not.toContain('hunter2');
    for (const [agent, name] of Object.entries(FILES)) {
      expect(user.entry(agent).args).toEqual([CLI, 'mcp']);
      expect(onlyAdds(SETTINGS[name], user.read(name)), name).toBe(true);
    }
    expect(user.read(FILES.gemini)).toContain('"hunter2-secret"}, // keep\r\n\t\t"candor": {\r\n\t\t\t"command"');
    expect(user.read(FILES.gemini)).not.toMatch(/[^\r]\n/);
    const after = snapshot(user.path);
    expect(await user.ask(['setup'])).toMatchObject({ status: 0, result: { outcome: 'unchanged' } });
    expect(snapshot(user.path)).toEqual(after);
  });

  test('keep their mode and their links, also a link to no file yet', async () => {
    const user = new User({ 'dotfiles/claude.json': '{}\n', '.cursor/x': '' });
    chmodSync(user.at('dotfiles/claude.json'), 0o664);
    symlinkSync('dotfiles/claude.json', user.at(FILES.claude));
    symlinkSync('../dotfiles/cursor.json', user.at(FILES.cursor));
    const before = snapshot(user.path);
    await user.setup();
    for (const agent of ['claude', 'cursor']) {
      expect(lstatSync(user.at(FILES[agent])).isSymbolicLink(), 'the link was replaced').toBe(true);
      expect(user.entry(agent).args).toEqual([CLI, 'mcp']);
    }
    expect([FILES.claude, FILES.cursor].map((name) => statSync(user.at(name)).mode & 0o777)).toEqual([0o664, 0o600]);
    await user.setup(['--remove']);
    expect(snapshot(user.path)).toEqual(before);
  });

  test.each([
    ['claude', '{\n"key": "hunter2"\n"b": 1}', 'CommaExpected at line 3'],
    ['claude', '[]', 'does not hold an object'],
    ['claude', '{"mcpServers": []}', 'not a table of servers'],
    ['claude', Buffer.from('{"a":"caf\xe9"}', 'latin1'), 'not UTF-8'],
    ['claude', Buffer.from('{}', 'utf16le'), 'not UTF-8'],
    ['codex', 'a = 1\nkey = "hunter2\n', 'at line 2'],
  ])('of %s that cannot be parsed are left alone, and the others are done (%#)', async (agent, content, cause) => {
    const user = new User({ [FILES[agent]]: content, [FILES.gemini]: '{}' });
    const reply = await user.setup();
    expect(snapshot(user.path)[FILES[agent]]).toBe(Buffer.from(content).toString('latin1'));
    expect([reply.status, changes(reply)]).toEqual([1, { [agent]: 'bad-agent-settings', gemini: 'add' }]);
    expect(reply.result.items[0].error.cause).toContain(cause);
    expect(JSON.stringify(reply)).not.toContain('hunter2');
    expect(reply.result.recording.agents).toEqual(['gemini']);
    user.write({ [FILES[agent]]: reply.result.items[0].snippet });
    expect(await user.setup([agent])).toMatchObject({
      status: 0,
      result: { items: [{ why: 'already set up' }], recording: { change: 'on' } },
    });
  });

  test('that are read-only are left alone', async () => {
    const user = new User({ [FILES.cursor]: '{}' });
    chmodSync(user.at(FILES.cursor), 0o444);
    const reply = await user.setup([], { unprivileged: true });
    expect(user.read(FILES.cursor), 'a read-only file was replaced').toBe('{}');
    expect([reply.status, changes(reply)]).toEqual([1, { cursor: 'cannot-write' }]);
    expect(reply.result.items[0].snippet).toContain('"mcpServers"');
  });

  test('are left alone if the edit would not parse as intended', async () => {
    const text = '{"mcpServers":{"candor":{"command":"other"},"candor":{"command":"candor","args":["mcp"]}}}';
    const user = new User({ [FILES.cursor]: text });
    const reply = await user.setup(['cursor', '--remove']);
    expect(user.read(FILES.cursor), 'an unverified edit was written').toBe(text);
    expect(changes(reply)).toEqual({ cursor: 'bad-agent-settings' });
  });

  /** Stands for an agent that rewrites its file each time that a replacement has been staged. */
  function rewriting(user, times) {
    const script = `const fs = require('node:fs');
      const write = fs.writeFileSync;
      let count = 0;
      fs.writeFileSync = (path, ...rest) => {
        write(path, ...rest);
        const [file] = /.*\\.claude\\.json(?=\\..*\\.tmp$)/.exec(path) ?? [];
        if (file && count < ${times}) write(file, JSON.stringify({ numStartups: ++count }));
      };`;
    return { env: { NODE_OPTIONS: `--require ${user.box.folder({ 'agent.cjs': script }, 'agent').at('agent.cjs')}` } };
  }

  test('that change during the write are read again', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    expect(changes(await user.setup([], rewriting(user, 2)))).toEqual({ claude: 'add' });
    expect(JSON.parse(user.read(FILES.claude)).numStartups, "the agent's write was lost").toBe(2);
    await user.setup(['--remove']);
    expect(user.read(FILES.claude)).toBe('{"numStartups":2}');
  });

  test('that never stop changing are given up', async () => {
    const user = new User({ [FILES.claude]: '{}' });
    expect(changes(await user.setup([], rewriting(user, 99)))).toEqual({ claude: 'cannot-write' });
    expect(snapshot(user.path)).toEqual({ [FILES.claude]: '{"numStartups":5}' });
    expect(existsSync(join(user.box.home, 'state/setup.json'))).toBe(false);
  });

  test('are not changed while the journal is damaged', async () => {
    const user = new User({ [FILES.cursor]: '{}' });
    user.box.write({ 'home/state/setup.json': '{"version":1,"files":[{}]' });
    expect(await user.setup()).toMatchObject({ status: 1, error: { code: 'bad-setup-journal' } });
    expect(user.read(FILES.cursor)).toBe('{}');
  });
});

describe('an entry named candor', () => {
  test("that is not Candor's is neither replaced nor removed", async () => {
    const user = new User({
      [FILES.claude]: '{"mcpServers":{"candor":{"url":"https://example.invalid/hunter2"}}}',
      [FILES.codex]: '[mcp_servers.candor]\ncommand = "ssh"\nargs = ["box", "candor", "mcp"]\n',
    });
    const before = snapshot(user.path);
    const reply = await user.setup();
    expect(changes(reply), 'a foreign entry').toEqual({ claude: 'name-taken', codex: 'name-taken' });
    expect(reply.result.items[0].error.remedy).toMatch(/another name.*`candor record --background`/);
    expect(JSON.stringify(reply)).not.toContain('hunter2');
    expect((await user.setup(['--remove'])).status).toBe(0);
    expect(snapshot(user.path)).toEqual(before);
  });

  const ARGS = '["/gone/dist/cli.cjs", "mcp", "--db", "hunter2"]';
  const STALE = {
    json: `{"mcpServers": {"candor": {\n  // why\n  "command": "/gone/node", "args": ${ARGS}, "timeout": 9,\n  "env": {"CODEX_HOME": "/old", "KEY": "hunter2"}}}}`,
    tables: `[mcp_servers.candor]\ncommand = "/gone/node" # why\nargs = ${ARGS}\ntimeout = 9\n\n[other]\n\n[mcp_servers.candor.env]\nCODEX_HOME = "/old"\nKEY = "hunter2"\n`,
    inline: `# why\nmcp_servers = { candor = { command = "/gone/node", args = ${ARGS}, timeout = 9, env = { CODEX_HOME = "/old", KEY = "hunter2" } } }\n`,
    dotted: `# why\n[mcp_servers]\n"candor".command = '/gone/node'\ncandor.args = ${ARGS}\ncandor.timeout = 9\ncandor.env.CODEX_HOME = "/old"\ncandor.env.KEY = "hunter2"`,
  };

  test.each(Object.keys(STALE))("that is stale is repaired, and keeps the user's additions: %s", async (form) => {
    const agent = form === 'json' ? 'gemini' : 'codex';
    const user = new User({ [FILES[agent]]: STALE[form] });
    const original = user.entry(agent);
    const reply = await user.setup();
    expect(changes(reply)).toEqual({ [agent]: 'update' });
    expect(JSON.stringify(reply), 'a secret was shown').not.toContain('hunter2');
    expect(user.entry(agent)).toEqual({
      command: realpathSync(process.execPath),
      args: [CLI, 'mcp', '--db', 'hunter2'],
      timeout: 9,
      env: { KEY: 'hunter2', CANDOR_HOME: user.box.home },
    });
    expect(user.read(FILES[agent])).toContain('why');

    user.write({ [FILES[agent]]: `${user.read(FILES[agent])}\n` });
    expect(changes(await user.setup([agent, '--remove']))).toEqual({ [agent]: 'restore' });
    expect(user.entry(agent)).toEqual(original);
    expect(changes(await user.setup([agent, '--remove']))).toEqual({ [agent]: 'remove' });
    expect(user.entry(agent)).toBeUndefined();
  });

  test.each([
    ['candor', ['mcp', '--tools', 'all']],
    ['npx', ['-y', 'candor-mcp@latest', 'mcp', '--tools', 'all']],
  ])('that was registered by hand with %s comes back byte for byte', async (command, args) => {
    const text = JSON.stringify({ mcpServers: { candor: { command, args } } }, null, 4);
    const user = new User({ [FILES.cursor]: text });
    await user.setup();
    expect(user.entry('cursor').args).toEqual([CLI, 'mcp', '--tools', 'all']);
    await user.setup(['--remove']);
    expect(user.read(FILES.cursor)).toBe(text);
  });
});

describe('the registered command', () => {
  test('names the link that outlives an upgrade, not the folder of one version', async () => {
    const user = new User();
    const cli = installedAt(user, 'node_modules/.pnpm/candor-mcp@0.1.0/node_modules/candor-mcp');
    symlinkSync(dirname(dirname(cli)), user.box.at('node_modules/candor-mcp'));
    await user.setup(['cursor'], { cli });
    expect(user.entry('cursor').args[0]).toBe(user.box.at('node_modules/candor-mcp/dist/cli.cjs'));
  });

  test("in a package runner's cache is said not to last", async () => {
    const user = new User();
    const { receipt } = await user.setup(['cursor'], { cli: installedAt(user, '_npx/1f2e/node_modules/candor-mcp') });
    expect(receipt.notes).toEqual([expect.stringContaining("package runner's cache")]);
  });
});

describe('--remove', () => {
  test('takes away the files and folders that setup made, also after a repair', async () => {
    const user = new User();
    for (const agent of Object.keys(FILES)) await user.setup([agent]);
    expect(changes(await user.setup([], { env: { XDG_DATA_HOME: '/data' } })).codex).toBe('update');
    user.write({ '.gemini/kept': '' });
    await user.setup(['--remove']);
    expect(snapshot(user.path)).toEqual({ '.gemini': null, '.gemini/kept': '' });
  });

  test('keeps what was changed since', async () => {
    const user = new User(SETTINGS);
    await user.setup();
    const edit = (text) => text.replace(/hunter2-secret/, 'a longer one than before');
    for (const name of Object.values(FILES)) user.write({ [name]: edit(user.read(name)) });
    await user.setup(['--remove']);
    for (const name of Object.values(FILES)) expect(user.read(name), 'a later change').toBe(edit(SETTINGS[name]));
  });

  const pick = fc.constantFrom;
  const gap = pick('', ' ', '\n', '\n  ', '\n\t', ' // a, "b" }\n', '/* , é😀 */', '\n\n');
  const objectOf = (members) =>
    fc.tuple(members, fc.array(gap, { minLength: 12, maxLength: 12 }), fc.boolean()).map(([list, gaps, hasComma]) => {
      const inner = list.map((member) => gaps.pop() + member + gaps.pop()).join(',');
      return `{${inner}${hasComma && inner ? ',' : ''}${gaps.pop()}}`;
    });
  const servers = objectOf(fc.subarray(['"a":{"command":"x"}', '"b" : { "args": [1,\n2] }']));
  const jsonText = fc.oneof(
    { weight: 1, arbitrary: pick('', '\n', '// only a comment') },
    {
      weight: 8,
      arbitrary: objectOf(
        servers.chain((table) =>
          fc.shuffledSubarray([`"mcpServers": ${table}`, '"n": 1.0e3', '"__proto__": {"candor": "\\u00e9"}']),
        ),
      ),
    },
  );
  const tomlText = fc
    .tuple(
      fc.shuffledSubarray([
        '# é😀',
        'n = 9007199254740993',
        's = """\n[mcp_servers.candor]\n"""',
        '',
        'd = 1979-05-27',
      ]),
      pick(
        [],
        ['mcp_servers = {}'],
        ['mcp_servers = { a = { command = "x" } } # c'],
        ['mcp_servers.a.command = "x"'],
        ['[mcp_servers]'],
        ['[mcp_servers.a]', '  command = "x"'],
      ),
      fc.subarray(['[projects."/a b"]', '[[list]]', '# last']),
      pick('', '\n', '\n\n'),
    )
    .map(([top, middle, rest, end]) => [...top, ...middle, ...rest].join('\n') + end);
  const saved = (text) =>
    fc.tuple(pick('', '\ufeff'), text, pick('\n', '\r\n')).map(([bom, body, eol]) => bom + body.replaceAll('\n', eol));
  const homes = fc.record(
    Object.fromEntries(
      Object.entries(FILES).map(([agent, name]) => [name, saved(agent === 'codex' ? tomlText : jsonText)]),
    ),
  );

  test('restores the bytes of any settings, and without the journal still takes the entry out', async () => {
    const user = new User();
    const check = async (files, losesJournal) => {
      user.write(files);
      const before = snapshot(user.path);
      expect(Object.values(changes(await user.setup()))).toEqual(['add', 'add', 'add', 'add']);
      for (const name of Object.keys(files)) expect(onlyAdds(files[name], user.read(name)), name).toBe(true);
      if (losesJournal) user.box.write({ 'home/state/setup.json': null });
      expect(Object.values(changes(await user.setup(['--remove'])))).toEqual(['remove', 'remove', 'remove', 'remove']);
      if (!losesJournal) expect(snapshot(user.path), 'the bytes').toEqual(before);
      for (const [agent, name] of Object.entries(FILES)) {
        expect(user.entry(agent)).toBeUndefined();
        expect(onlyAdds(files[name].replace(/[\s,]/g, ''), user.read(name)), name).toBe(true);
      }
    };
    await fc.assert(fc.asyncProperty(homes, fc.boolean(), check), {
      seed: 7,
      numRuns: 24,
      endOnFailure: true,
    });
  });
});
