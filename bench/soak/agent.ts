// One agent of a soak: it edits, asks, writes a transcript, logs and routes chats, and checks every answer.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../command.ts';
import type { Random } from '../random.ts';
import type { CandorInstance } from '../tools/candor.ts';
import { Connection } from './connection.ts';
import { differenceOf, type Tally } from './tally.ts';
import { type Commit, Worktree } from './worktree.ts';

export const CHANNEL = 'soak';
export const CHATS = ['a', 'b', 'c'];

/** What must be in the stores at the end, each once. */
export interface Acknowledged {
  /** The texts of each session. */
  events: Map<string, string[]>;
  /** As `chat revision session`. */
  revisions: string[];
}

export interface World {
  candor: CandorInstance;
  repository: string;
  commits: Commit[];
  transcripts: string;
  tally: Tally;
  acknowledged: Acknowledged;
  isOver(): boolean;
}

/** On average. It then moves to a new worktree, and the old one is removed. */
const STEPS_IN_A_WORKTREE = 600;

export class Agent {
  private steps = 0;

  constructor(
    private readonly name: string,
    private readonly world: World,
    private readonly random: Random,
  ) {
    for (const session of [name, `${name}-log`]) world.acknowledged.events.set(session, []);
    mkdirSync(join(world.transcripts, name), { recursive: true });
  }

  /** One that `stays` keeps its worktree, so that its server grows old. */
  async work({ stays }: { stays: boolean }): Promise<void> {
    const { candor, repository, commits, tally, isOver } = this.world;
    while (!isOver()) {
      const root = `${repository}-${this.name}-${this.steps}`;
      await git(repository, 'worktree', 'add', '--quiet', '--detach', root);
      const worktree = new Worktree(root, this.random);
      await worktree.checkOut(this.random.oneOf(commits));
      const server = new Connection(candor.cli(root, 'mcp', '--tools', 'all'), tally);
      try {
        for (let left = this.random.below(2 * STEPS_IN_A_WORKTREE); (stays || left >= 0) && !isOver(); left--)
          await this.step(worktree, server);
      } finally {
        await server.close();
      }
      if (isOver()) return;
      await git(repository, 'worktree', 'remove', '--force', root);
      tally.count('Worktrees removed');
    }
  }

  private async step(worktree: Worktree, server: Connection): Promise<void> {
    const { commits, tally } = this.world;
    const word = `${this.name}step${++this.steps}`;
    const choice = this.random.below(20);
    if (choice < 4) return this.speak(worktree, server, word);
    if (choice < 6) return this.log(server, word);
    if (choice < 9) return this.route(server, word);
    if (choice < 10) await worktree.checkOut(this.random.oneOf(commits));
    else worktree.edit();
    tally.count(choice < 10 ? 'Checkouts' : 'Edits');
    const { name, input, places } = worktree.question();
    // A `possible` use has a prefix, and so counts as wrong.
    await this.check(server, name, { ...input, all: true }, /^(possible: )?\S+\.ts:\d+/gm, places);
  }

  private async check(
    server: Connection,
    name: string,
    input: object,
    item: RegExp,
    expected: string[],
  ): Promise<void> {
    const { tally } = this.world;
    const { text, isError, receipt } = await server.call(name, { ...input });
    const { freshness, gaps = [] } = receipt;
    const found: string[] = text.match(item) ?? [];
    const difference = differenceOf(found, expected);
    // A gap excuses only what is lacking from that very file.
    const isExcused = (place: string): boolean =>
      !found.includes(place) && gaps.some(({ path }) => place.startsWith(`${path}:`));
    const question = `Step ${this.steps} of ${this.name}: ${name} ${JSON.stringify(input)}`;
    if (isError && text.includes('ripgrep was ended by SIGKILL'))
      tally.count('Incomplete answers, refused as ripgrep was killed');
    else if (isError) tally.faults.push(`${question} failed: ${text}`);
    else if (!freshness) tally.faults.push(`${question} does not say how fresh it is`);
    else if (!difference) tally.count(`Right answers of \`${name}\``);
    else if (freshness.state !== 'current') tally.count(`Incomplete answers, marked \`${freshness.state}\``);
    else if (
      !differenceOf(
        found,
        expected.filter((place) => !isExcused(place)),
      )
    )
      tally.count('Incomplete answers, with the file as a gap');
    else tally.faults.push(`${question} ${difference}`);
  }

  /** The record is written in two parts, and the ledger is asked in between. */
  private async speak({ root }: Worktree, server: Connection, word: string): Promise<void> {
    const { transcripts, acknowledged, tally } = this.world;
    const record = { uuid: word, sessionId: this.name, cwd: root, timestamp: new Date().toISOString(), type: 'user' };
    const line = `${JSON.stringify({ ...record, message: { role: 'user', content: word } })}\n`;
    const path = join(transcripts, this.name, `${this.name}.jsonl`);
    const cut = this.random.below(line.length);
    appendFileSync(path, line.slice(0, cut));
    const { isError, text } = await server.call('history_session', { id: this.name, limit: 1 });
    if (isError && acknowledged.events.get(this.name)?.length) tally.faults.push(`history_session failed: ${text}`);
    appendFileSync(path, line.slice(cut));
    acknowledged.events.get(this.name)?.push(word);
    await this.check(server, 'history_search', { text: word }, /(?<=^ +)\w+$/gm, [word]);
  }

  private async log(server: Connection, word: string): Promise<void> {
    const { acknowledged, tally } = this.world;
    const session = `${this.name}-log`;
    const { isError, text } = await server.call('log', { session, kind: 'other', text: word, key: word });
    if (isError) tally.faults.push(`log failed: ${text}`);
    else acknowledged.events.get(session)?.push(word);
  }

  private async route(server: Connection, messageId: string): Promise<void> {
    const { acknowledged, tally } = this.world;
    const chat = this.random.oneOf(CHATS);
    const { isError, text, receipt } = await server.call('channel_route', {
      channel: CHANNEL,
      chat,
      text: '/new',
      messageId,
    });
    if (isError) tally.faults.push(`channel_route failed: ${text}`);
    else acknowledged.revisions.push(`${chat} ${receipt.channel?.revision} ${/[\da-f-]{36}/.exec(text)?.[0]}`);
  }
}
