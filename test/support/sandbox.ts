// A temporary home and repositories, with the built product's three front ends. All is removed after the test.
import { execFile, execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, vi } from 'vitest';
import { startPageServer } from '../../scripts/support/page-server.ts';
import { buildWith, PROJECT } from './build.ts';
import { candorProcessesOf, prunersOf } from './processes.ts';
import { CLI, openIndex, openLedger } from './product.ts';

export { CLI };

export const buildOf = (cli = CLI) => JSON.parse(readFileSync(join(dirname(cli), 'build.json'), 'utf8')).id;

/** `path:line` of each item of a reply. */
export const places = (reply) => reply.result.items.map(({ path, line }) => `${path}:${line}`);

export class Folder {
  constructor(path) {
    this.path = path;
    mkdirSync(path, { recursive: true });
  }

  at(...parts) {
    return join(this.path, ...parts);
  }

  /** A null content deletes the file. */
  write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.at(name)), { recursive: true });
      if (content === null) rmSync(this.at(name), { recursive: true, force: true });
      else writeFileSync(this.at(name), content);
    }
    return this;
  }

  read(name) {
    return readFileSync(this.at(name), 'utf8');
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.path, encoding: 'utf8', stdio: 'pipe' }).trim();
  }

  commit() {
    this.git('add', '-A');
    this.git('commit', '-q', '--allow-empty', '-m', 'change');
    return this;
  }

  addWorktree(path) {
    this.git('worktree', 'add', '-q', '--detach', path);
    return new Folder(path);
  }

  /** Waits until a file is old enough for its stamp to be trusted. */
  async aged(name) {
    const { ctimeMs } = statSync(this.at(name));
    await expect.poll(() => Date.now() - ctimeMs).toBeGreaterThan(ctimeMs % 1000 === 0 ? 2600 : 200);
  }
}

export class Sandbox extends Folder {
  closers = [];

  constructor({ home = 'home' } = {}) {
    super(realpathSync(mkdtempSync(join(tmpdir(), 'candor-'))));
    this.home = this.at(home);
    onTestFinished(async () => {
      for (const close of this.closers.reverse()) await close();
      if (candorProcessesOf(this).length > 0) {
        if (this.mayHaveDaemons) await this.run(['daemon', 'stop', '--all']);
        await this.quiet();
      }
      execFileSync('chmod', ['-R', 'u+rwx', this.path]);
      rmSync(this.path, { recursive: true, force: true });
    });
  }

  /** Waits for any background cleanup to end. */
  async quiet() {
    await vi.waitUntil(() => prunersOf(this).length === 0, { timeout: 60_000 });
  }

  folder(files, name = 'shop') {
    return new Folder(this.at(name)).write(files);
  }

  repo(files, name = 'shop') {
    const repo = this.folder(files, name);
    repo.git('init', '-q', '-b', 'main');
    return repo.commit();
  }

  configure(config) {
    new Folder(this.home).write({ 'config.json': typeof config === 'string' ? config : JSON.stringify(config) });
  }

  env(more) {
    return { ...process.env, CANDOR_HOME: this.home, ...more };
  }

  /**
   * Runs the CLI. With `unprivileged`, file modes hold even for root.
   * `under` is a command to run it with, and `input` its standard input.
   */
  run(args, { cwd = this, env, cli = CLI, unprivileged, under = [], input } = {}) {
    this.mayHaveDaemons ||= !args.includes('--no-daemon');
    const drop = unprivileged && process.getuid() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];
    const [program, ...rest] = [...under, ...drop, process.execPath, cli, ...args];
    const options = { cwd: cwd.path ?? cwd, env: this.env(env), maxBuffer: 1 << 28 };
    return new Promise((resolve) => {
      const child = execFile(program, rest, options, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? error?.signal ?? 0, stdout, stderr }),
      );
      // A command that refuses its input closes the pipe early.
      if (input !== undefined) child.stdin.on('error', () => child.stdin.destroy()).end(input);
    });
  }

  /** Runs the CLI with `--json` in a folder. */
  async ask(cwd, args, options) {
    const { status, stdout, stderr } = await this.run(['--json', ...args], { cwd, ...options });
    expect(stdout, stderr).not.toBe('');
    // The first call of a home starts a cleanup, which a test would otherwise race with.
    if (
      options?.waitsForCleanup !== false &&
      existsSync(join(this.home, 'cache/run/prune.started')) &&
      !existsSync(join(this.home, 'cache/run/prune.json'))
    )
      await this.quiet();
    return { status, ...JSON.parse(stdout) };
  }

  index(root, options) {
    const index = openIndex({ root: root.path, home: this.home, ...options });
    this.closers.push(() => index.close());
    return index;
  }

  ledger(options) {
    const ledger = openLedger({ home: this.home, root: this.path, ...options });
    this.closers.push(() => ledger.close());
    return ledger;
  }

  /** A real MCP client. `roots` is a list of folders, which the test may change. */
  async mcp(cwd, { args = [], cli = CLI, roots, options } = {}) {
    this.mayHaveDaemons = true;
    const { Client } = await import('@modelcontextprotocol/client');
    const { StdioClientTransport } = await import('@modelcontextprotocol/client/stdio');
    const capabilities = roots ? { roots: { listChanged: true } } : {};
    const client = new Client({ name: 'test', version: '1' }, { capabilities, ...options });
    if (roots)
      client.setRequestHandler('roots/list', () => ({
        roots: roots.map(({ path }) => ({ uri: pathToFileURL(path).href })),
      }));
    await client.connect(
      new StdioClientTransport({
        command: process.execPath,
        args: [cli, 'mcp', ...args],
        cwd: cwd.path,
        env: this.env(),
      }),
    );
    this.closers.push(() => client.close());
    const call = async (name, input) => {
      const { content, isError, _meta } = await client.callTool({ name, arguments: input });
      const [{ text }] = content;
      return {
        text,
        isError,
        receipt: _meta['candor/receipt'],
        places: text.match(/(?<=^(possible: )?)[^\s[]+:\d+/gm) ?? [],
      };
    };
    return { client, call };
  }

  /** Starts `candor ui`, and gives its URL. */
  async ui(cwd = this, { flags, env } = {}) {
    const server = await startPageServer(
      [process.execPath, CLI, '--no-daemon'],
      { cwd: cwd.path, env: this.env(env) },
      flags,
    );
    this.closers.push(server.stop);
    return server;
  }

  /** Builds the project again from changed source, and returns that build's CLI. Again under one name is an upgrade. */
  otherBuild({ name = 'other', version, edits = {} } = {}) {
    const copy = new Folder(this.at(name));
    this.builds = (this.builds ?? 0) + 1;
    const all = { 'src/protocol/problem.ts': [/Try again with/, `(${this.builds}) Try again with`], ...edits };
    if (version) all['package.json'] = [/"version": ".*"/, `"version": "${version}"`];
    const files = Object.entries(all).map(([file, [from, to]]) => {
      const text = readFileSync(join(PROJECT, file), 'utf8');
      expect(text).toMatch(from);
      return [file, text.replace(from, to)];
    });
    const dist = buildWith(Object.fromEntries(files));
    copy.write({ dist: null, node_modules: null, 'package.json': readFileSync(join(PROJECT, 'package.json')) });
    cpSync(dist, copy.at('dist'), { recursive: true });
    symlinkSync(realpathSync(join(PROJECT, 'node_modules')), copy.at('node_modules'));
    return copy.at('dist/cli.cjs');
  }
}

export const SHOP = {
  'tax.ts': 'export function rate() {\n  return 0.2;\n}\n',
  'cart.ts': "import { rate } from './tax';\nexport function total() {\n  return rate();\n}\n",
};
