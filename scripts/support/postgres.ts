// A scratch PostgreSQL cluster on loopback, which asks for passwords. It needs Debian's server, or one on the PATH.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import pg from 'pg';

const DEBIAN = '/usr/lib/postgresql';
const ADMIN = 'admin';
/** The server refuses to run as root. */
const USER = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;

export const passwordOf = (role: string): string => `Hush7${role}Quiet9`;

function program(name: string): string {
  const debian = existsSync(DEBIAN) ? readdirSync(DEBIAN).map((version) => join(DEBIAN, version, 'bin')) : [];
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...debian];
  const folder = folders.find((each) => existsSync(join(each, 'initdb')));
  if (!folder) throw new Error(`There is no initdb on the PATH or in ${DEBIAN}. Install Debian's postgresql.`);
  return join(folder, name);
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export class Cluster {
  private readonly folder = mkdtempSync(join(tmpdir(), 'candor-pg-'));
  private server: ChildProcess | undefined;
  private databases = 0;
  /** All that the server has logged. */
  log = '';

  private constructor(readonly port: number) {}

  /** Each role can log in, and has no other right. */
  static async create(roles: string[]): Promise<Cluster> {
    const cluster = new Cluster(await freePort());
    const { folder } = cluster;
    process.once('exit', cluster.abandon);
    writeFileSync(join(folder, 'password'), passwordOf(ADMIN));
    if (USER) chownSync(folder, USER.uid, USER.gid);
    const args = [
      '-D',
      'data',
      '-U',
      ADMIN,
      '--pwfile=password',
      '-A',
      'scram-sha-256',
      '-E',
      'UTF8',
      '--no-locale',
      '-N',
    ];
    execFileSync(program('initdb'), args, { ...USER, cwd: folder, stdio: 'pipe' });
    await cluster.start();
    for (const role of roles)
      await cluster.sql(cluster.url(ADMIN, 'postgres'), `CREATE ROLE ${role} LOGIN PASSWORD '${passwordOf(role)}'`);
    return cluster;
  }

  /** `files` go into the data folder, and `settings` are as in `ssl=on`. */
  async start(settings: string[] = [], files: Record<string, string> = {}): Promise<void> {
    for (const [name, text] of Object.entries(files)) {
      writeFileSync(join(this.folder, 'data', name), text, { mode: 0o600 });
      if (USER) chownSync(join(this.folder, 'data', name), USER.uid, USER.gid);
    }
    const all = [`port=${this.port}`, 'listen_addresses=127.0.0.1', 'unix_socket_directories=', ...settings];
    const server = spawn(program('postgres'), ['-D', 'data', ...all.flatMap((each) => ['-c', each])], {
      ...USER,
      cwd: this.folder,
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    this.server = server;
    await new Promise<void>((resolve, reject) => {
      createInterface(server.stderr).on('line', (line) => {
        this.log += `${line}\n`;
        if (line.includes('ready to accept connections')) resolve();
      });
      server.once('close', () => reject(new Error(`PostgreSQL did not start:\n${this.log}`)));
    });
  }

  /** At once, as in a crash: the next start recovers from the log. */
  async stop(): Promise<void> {
    const { server } = this;
    this.server = undefined;
    if (server?.kill('SIGQUIT')) await once(server, 'close');
  }

  async remove(): Promise<void> {
    await this.stop();
    process.off('exit', this.abandon);
    this.abandon();
  }

  url(role: string, database: string): string {
    return `postgres://${role}:${passwordOf(role)}@127.0.0.1:${this.port}/${database}`;
  }

  /** Makes an empty database, and gives the URL of it for any role. The default role is the superuser. */
  async database(owner = ADMIN): Promise<(role?: string) => string> {
    const name = `store${++this.databases}`;
    await this.sql(this.url(ADMIN, 'postgres'), `CREATE DATABASE ${name} OWNER ${owner}`);
    return (role = ADMIN) => this.url(role, name);
  }

  /** The rows of a single statement. */
  async sql<Row>(url: string, text: string, ...values: unknown[]): Promise<Row[]> {
    const client = new pg.Client(url);
    await client.connect();
    try {
      return (await client.query(text, values)).rows;
    } finally {
      await client.end();
    }
  }

  private readonly abandon = (): void => {
    this.server?.kill('SIGQUIT');
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  };
}
