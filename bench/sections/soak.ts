// Everything at once, for a stated time, while Candor's processes are killed. It measures no speed.
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Revision } from '../../src/protocol/channel-results.ts';
import type { LedgerEvent } from '../../src/protocol/event.ts';
import type { CacheListResult, List, PruneResult } from '../../src/protocol/results.ts';
import type { Section } from '../bench.ts';
import { run } from '../command.ts';
import { Random } from '../random.ts';
import { megabytes, progress, table } from '../report.ts';
import { Agent, CHANNEL, CHATS, type World } from '../soak/agent.ts';
import { REPEATED } from '../soak/connection.ts';
import { ALL, LASTING, Processes } from '../soak/processes.ts';
import { Tally } from '../soak/tally.ts';
import { Worktree } from '../soak/worktree.ts';

const AGENTS = 8;
const KILL_MS = { least: 1000, most: 5000 };
const PRUNE_MS = 10_000;
const SAMPLE_MS = 1000;
const IDLE_SECONDS = 5;
const LEAVE_MS = 60_000;
/** Of memory, from the second quarter of the run to the last. */
const MOST_GROWTH = 1.15;
/** Or a Candor that always said `behind` would pass. */
const LEAST_RIGHT = 0.95;
const FAULTS_LISTED = 20;

async function every(ms: () => number, { isOver }: World, act: () => unknown): Promise<void> {
  for (await delay(ms()); !isOver(); await delay(ms())) await act();
}

async function resultOf<Result>({ candor, repository }: World, ...args: string[]): Promise<Result> {
  return JSON.parse(await run(candor.cli(repository, ...args, '--json'))).result;
}

/** Prunes, and saves a checkpoint that the ledger must still extend at the end. */
async function tend(world: World, checkpoints: string[]): Promise<void> {
  const { candor, repository, tally } = world;
  try {
    const { failed } = await resultOf<PruneResult>(world, 'cache', 'prune');
    tally.count('Prunings');
    for (const { path, why } of failed) tally.faults.push(`${path} was not pruned: ${why}`);
    checkpoints.push(await run(candor.cli(repository, 'checkpoint')));
  } catch (error) {
    if (!String(error).includes('ended with SIGKILL')) throw error;
  }
}

async function checkCache(world: World): Promise<void> {
  await resultOf(world, 'cache', 'prune');
  const { items } = await resultOf<CacheListResult>(world, 'cache', 'list');
  for (const { path } of items.flatMap(({ roots }) => roots))
    if (!existsSync(path)) world.tally.faults.push(`The cache still has the removed ${path}.`);
}

function checkActivity(tally: Tally, kills: boolean): void {
  const killed = kills ? LASTING.map((kind) => `Killed: ${kind}`) : [];
  for (const what of ['Edits', 'Checkouts', 'Prunings', 'Worktrees removed', ...killed])
    if (tally.sum(what) === 0) tally.faults.push(`This never happened: ${what}.`);
  const right = tally.sum('Right answers');
  if (!(right >= LEAST_RIGHT * (right + tally.sum('Incomplete answers'))))
    tally.faults.push('Too few answers are whole.');
  if (tally.sum(REPEATED) > tally.sum('Killed: mcp')) tally.faults.push('An MCP server ended by itself.');
}

async function checkStores(world: World, checkpoints: string[]): Promise<void> {
  const { tally, acknowledged } = world;
  for (const [session, texts] of acknowledged.events) {
    const { items } = await resultOf<List<LedgerEvent>>(world, 'session', session, '--all');
    tally.compare(
      `The session ${session}`,
      items.map(({ text }) => text ?? ''),
      texts,
    );
  }
  const revisions: string[] = [];
  for (const chat of CHATS) {
    const { items } = await resultOf<List<Revision>>(world, 'channel', 'history', CHANNEL, chat, '--all');
    revisions.push(...items.map(({ revision, session }) => `${chat} ${revision} ${session}`));
  }
  tally.compare("The chats' history", revisions, acknowledged.revisions);
  tally.count('Routes acknowledged, and found once', revisions.length);
  const written = [...acknowledged.events.values()].flat().length;
  tally.count('Events written or acknowledged, and found once', written);
  const saved = join(world.candor.env.HOME, 'checkpoint.txt');
  writeFileSync(saved, checkpoints[Math.floor(checkpoints.length / 2)] ?? '');
  const { events } = await resultOf<{ events: number }>(world, 'verify', '--checkpoint', saved);
  tally.count('Events verified', events);
  if (events !== written) tally.faults.push(`The ledger has ${events} events, not ${written}.`);
}

/** Only the recorder is told to stop. The rest must leave by themselves. */
async function checkNothingIsLeft(world: World, processes: Processes): Promise<void> {
  await resultOf(world, 'setup', '--remove', '--yes');
  const deadline = performance.now() + LEAVE_MS;
  while (processes.all().length > 0 && performance.now() < deadline) await delay(100);
  const left = processes.all();
  world.tally.count('Processes left over', left.length);
  for (const { args } of left) world.tally.faults.push(`Still running: ${args}`);
}

export const soak: Section = {
  summary: 'Soak',
  async run(bench) {
    const { seconds, seed, kills } = bench.options;
    const random = new Random(seed);
    const candor = (await bench.candor()).fresh();
    const repository = await (await bench.corpus('rxjs')).copy();
    const commits = await new Worktree(repository, random).commitVariants();
    const transcripts = join(candor.env.HOME, '.claude', 'projects');
    const [tally, end] = [new Tally(), performance.now() + seconds * 1000];
    let isStopped = false;
    const isOver = (): boolean => isStopped || performance.now() > end;
    const acknowledged = { events: new Map(), revisions: [] };
    const world: World = { candor, repository, commits, transcripts, tally, acknowledged, isOver };
    const processes = new Processes(candor.home, tally);
    process.prependOnceListener('exit', processes.killAll);
    mkdirSync(transcripts, { recursive: true });
    const settings = { daemon: { idleSeconds: IDLE_SECONDS }, cache: { keepDays: 0 } };
    writeFileSync(join(candor.home, 'config.json'), JSON.stringify(settings));
    await resultOf(world, 'setup', '--yes');

    progress(`Soaking for ${seconds} s`);
    const checkpoints: string[] = [];
    const killer = random.fork();
    const pause = (): number => KILL_MS.least + killer.below(KILL_MS.most - KILL_MS.least);
    const tasks = [
      ...Array.from({ length: AGENTS }, (_, at) =>
        new Agent(`agent${at}`, world, random.fork()).work({ stays: at === 0 }),
      ),
      every(pause, world, () => kills && processes.killOne(killer)),
      every(
        () => PRUNE_MS,
        world,
        () => tend(world, checkpoints),
      ),
      every(
        () => SAMPLE_MS,
        world,
        () => processes.sample(),
      ),
    ];
    await Promise.all(tasks).finally(() => {
      isStopped = true;
    });
    await checkStores(world, checkpoints);
    await checkCache(world);
    await checkNothingIsLeft(world, processes);
    processes.killAll();
    checkActivity(tally, kills);

    // A process that is killed every minute is of any age at any time, so only their sum tells then.
    const memory = (kills ? [ALL] : [ALL, ...LASTING]).map((kind) => {
      const quarters = processes.quarters(kind);
      if (!((quarters[3] ?? 0) <= MOST_GROWTH * (quarters[1] ?? 0))) tally.faults.push(`Memory grows: ${kind}.`);
      return [`Memory in each quarter, MB: ${kind}`, quarters.map(megabytes).join(', ')];
    });
    const rows = [
      ...[...tally.counts].sort(([a], [b]) => a.localeCompare(b)),
      ...memory,
      ['Faults', tally.faults.length],
    ];
    return {
      markdown: table([`${seconds} s, seed ${seed}`, 'Count'], rows),
      misses: tally.faults.slice(0, FAULTS_LISTED),
    };
  },
};
