// What the page may ask. It goes to the same operations as every other front end.
import { execFile } from 'node:child_process';
import { Client } from '../app/client.ts';
import { findRoot } from '../app/locate.ts';
import { receiptOf } from '../app/receipt.ts';
import { distFile } from '../platform/build.ts';
import { clip } from '../platform/text.ts';
import { USUAL_STORE } from '../protocol/ledger-operations.ts';
import { type OperationName, operation } from '../protocol/operations.ts';
import { Problem, problemOf, toFailure } from '../protocol/problem.ts';
import type { Reply } from '../protocol/receipt.ts';
import type { List } from '../protocol/results.ts';

export interface QuestionOptions {
  root?: string;
  db?: string;
  useDaemon: boolean;
  /** A team's store, to ask wherever an operation can. The page never names one. */
  store?: string | true;
}

const PAGING = ['limit', 'cursor', 'all'];

/** Each operation with the arguments that only read. None of them names a file to read or to write. */
const OFFERED: Partial<Record<OperationName, string[]>> = {
  sessions: ['since', ...PAGING],
  session: ['id', 'machine', 'kind', 'skip', ...PAGING],
  search: ['text', 'kind', 'repo', ...PAGING],
  why: ['target', 'source', ...PAGING],
  secrets: PAGING,
  sources: PAGING,
  verify: [],
  'daemon status': ['all'],
  'cache list': PAGING,
};

const refuse = (cause: string): Problem =>
  new Problem('bad-usage', { cause, remedy: 'The page only reads. Use the command line.' });

function inputOf(name: string, json: string): object {
  const offered = Object.hasOwn(OFFERED, name) && OFFERED[name as OperationName];
  if (!offered) throw refuse(`"${clip(name, 60)}" is not offered to the page.`);
  let input: object;
  try {
    input = JSON.parse(json) ?? {};
  } catch (error) {
    throw error instanceof SyntaxError ? refuse('The input is not JSON.') : error;
  }
  const other = Object.keys(input).find((key) => !offered.includes(key));
  // guard: ui-arguments
  if (other !== undefined) throw refuse(`"${clip(other, 60)}" is not offered to the page.`);
  return input;
}

export class Questions {
  private readonly client: Client;
  private readonly stop = new AbortController();
  private verifying: Promise<Reply> | undefined;

  constructor(private readonly options: QuestionOptions) {
    this.client = new Client({ useDaemon: options.useDaemon, cleansUp: false, background: true });
  }

  /** `folder` is where `why` is asked, if not where the server was started. Never rejects. */
  async answer(name: string, json: string, folder: string | undefined): Promise<Reply> {
    try {
      const input = inputOf(name, json);
      if (name === 'verify') return await this.verify();
      const { root, db, store } = this.options;
      if ('store' in operation(name as OperationName).parameters) Object.assign(input, { store });
      const whereabouts = folder && name === 'why' ? { root: await this.recordedRoot(folder) } : { root, db };
      return await this.client.call(name as OperationName, input, { ...whereabouts, caller: { origin: 'cli' } });
    } catch (error) {
      return { error: toFailure(error), receipt: receiptOf() };
    }
  }

  /** So that a wrong URL or password is said in the terminal, and not on the page. */
  async requireStore(): Promise<void> {
    if (this.options.store === undefined) return;
    const reply = await this.answer('sessions', '{"limit":1}', undefined);
    if ('error' in reply) throw problemOf(reply.error);
  }

  async close(): Promise<void> {
    this.stop.abort();
    await this.client.close();
  }

  /** The page shows files, so it is kept to the projects that agents have worked in. */
  private async recordedRoot(folder: string): Promise<string> {
    const { root } = findRoot({ cwd: folder });
    const reply = await this.client.call('sessions', { repo: root, limit: 1 }, {});
    if ('error' in reply) throw problemOf(reply.error);
    // guard: ui-folders
    if ((reply.result as List<unknown>).total > 0) return root;
    throw new Problem('root-refused', {
      cause: `No session is recorded in ${root}.`,
      remedy: 'Run `candor ui` in that folder.',
    });
  }

  /** In a process of its own, because it reads the whole ledger and would hold up every other question. */
  private verify(): Promise<Reply> {
    this.verifying ??= new Promise<Reply>((resolve, reject) => {
      const { store } = this.options;
      const args = [distFile('cli.cjs'), 'verify', '--json', '--no-daemon', ...(store ? ['--store'] : [])];
      // Other users can read a command line.
      const env =
        store && store !== true && store !== USUAL_STORE ? { ...process.env, CANDOR_STORE: store } : undefined;
      execFile(process.execPath, args, { env, signal: this.stop.signal }, (error, stdout) =>
        stdout.endsWith('}\n') ? resolve(JSON.parse(stdout)) : reject(error ?? new Error('`verify` gave no answer')),
      );
    }).finally(() => {
      this.verifying = undefined;
    });
    return this.verifying;
  }
}
