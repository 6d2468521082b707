// A user with a home folder of their own, and agents that exist only as files.
import { execFileSync } from 'node:child_process';
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, symlinkSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { parse } from 'jsonc-parser';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { Folder, Sandbox } from './sandbox.ts';

export const FILES = {
  claude: '.claude.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/settings.json',
  cursor: '.cursor/mcp.json',
};

const GIT = realpathSync(execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim());

/** The content of every file below a folder, and null for each folder. */
export function snapshot(folder) {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true }).sort() : [];
  const contentOf = (path) => (lstatSync(path).isFile() ? readFileSync(path, 'latin1') : null);
  return Object.fromEntries(names.map((name) => [name, contentOf(`${folder}/${name}`)]));
}

export class User extends Folder {
  constructor(files = {}) {
    const box = new Sandbox();
    super(box.at('user'));
    this.box = box;
    // No agent that is installed on the machine is found.
    this.bin = box.folder({}, 'bin');
    for (const [name, path] of [
      ['git', GIT],
      ['setpriv', '/usr/bin/setpriv'],
    ])
      symlinkSync(path, this.bin.at(name));
    this.env = { HOME: this.path, PATH: this.bin.path };
    this.write(files);
  }

  ask(args, options) {
    return this.box.ask(this, args, { ...options, env: { ...this.env, ...options?.env } });
  }

  run(args, options) {
    return this.box.run(args, { cwd: this, ...options, env: { ...this.env, ...options?.env } });
  }

  /** With consent, and with no recorder. */
  setup(args = [], options) {
    return this.ask(['--no-daemon', 'setup', '--yes', ...args], options);
  }

  read(name) {
    return readFileSync(this.at(name), 'utf8');
  }

  entry(agent, name = FILES[agent]) {
    const text = this.read(name).replace(/^\ufeff/, '');
    return (agent === 'codex' ? getStaticTOMLValue(parseTOML(text)).mcp_servers : parse(text)?.mcpServers)?.candor;
  }

  async followed() {
    return (await this.ask(['--no-daemon', 'sources'])).result.folders;
  }

  /** Starts the registered command as the agent would, with a PATH that has no Node on it. */
  async startAgent(agent, cwd = this.path) {
    const { command, args, env } = this.entry(agent);
    const client = new Client({ name: agent, version: '1' });
    this.box.mayHaveDaemons = true;
    await client.connect(new StdioClientTransport({ command, args, cwd, env: { ...this.env, ...env } }));
    this.box.closers.push(() => client.close());
    return client;
  }
}
