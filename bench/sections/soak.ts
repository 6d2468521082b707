// Everything at once, for a stated time, while Candor's processes are killed. It measures no speed.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Revision } from '../../src/protocol/channel-results.ts';
import type { LedgerEvent } from '../../src/protocol/event.ts';
import type { List } from '../../src/protocol/results.ts';
import type { Section } from '../bench.ts';
import { run } from '../command.ts';
import { kill, processesWith } from '../measure/procfs.ts';
import { median } from '../measure/timing.ts';
import { Random } from '../random.ts';
import { megabytes, progress, table } from '../report.ts';
import { Agent, CHANNEL, CHATS, type World } from '../soak/agent.ts';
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
const FAULTS_LISTED = 20;

/** The soak alone has this home, so these are all of its own starting. */
const processesOf = ({ candor }: World): ReturnType<typeof processesWith> =>
  processesWith(`CANDOR_HOME=${candor.home}`);

async function every(ms: () => number, { isOver }: World, act: () => unknown): Promise<void> {
  for (await delay(ms()); !isOver(); await delay(ms())) await act();
}

async function resultOf<Result>({ candor, repository }: World, ...args: string[]): Promise<Result> {
  return JSON.parse(await run(candor.cli(repository, ...args, '--json'))).result;
}

function killOne(world: World, random: Random): void {
  const all = processesOf(world);
  // By kind first, or the many MCP servers would shield the rest.
  const kindOf = ({ args }: (typeof all)[0]): string =>
    /ledger\.db/.test(args)
      ? 'recorder'
      : (/\b(daemon|parser|pruner)(?=\.js)|(?<=\.cjs )\w+/.exec(args)?.[0] ?? 'ripgrep or git');
  if (all.length === 0) return;
  const kind = random.oneOf([...new Set(all.map(kindOf))].sort());
  kill(random.oneOf(all.filter((each) => kindOf(each) === kind)).pid);
  world.tally.count(`Killed: ${kind}`);
}

async function prune(world: World): Promise<void> {
  try {
    await resultOf(world, 'cache', 'prune');
    world.tally.count('Prunings');
  } catch (error) {
    if (!String(error).includes('ended with SIGKILL')) throw error;
  }
}

async function checkStores(world: World): Promise<void> {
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
  tally.count('Events written or acknowledged, and found once', [...acknowledged.events.values()].flat().length);
  tally.count('Events verified', (await resultOf<{ events: number }>(world, 'verify')).events);
}

/** Only the recorder is told to stop. The rest must leave by themselves. */
async function checkNothingIsLeft(world: World): Promise<void> {
  await resultOf(world, 'setup', '--remove', '--yes');
  const deadline = performance.now() + LEAVE_MS;
  while (processesOf(world).length > 0 && performance.now() < deadline) await delay(100);
  const left = processesOf(world);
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
    const killAll = (): void => {
      for (const { pid } of processesOf(world)) kill(pid);
    };
    process.prependOnceListener('exit', killAll);
    mkdirSync(transcripts, { recursive: true });
    const settings = { daemon: { idleSeconds: IDLE_SECONDS }, cache: { keepDays: 0 } };
    writeFileSync(join(candor.home, 'config.json'), JSON.stringify(settings));
    await resultOf(world, 'setup', '--yes');

    progress(`Soaking for ${seconds} s`);
    const memory: number[] = [];
    const killer = random.fork();
    const pause = (): number => KILL_MS.least + killer.below(KILL_MS.most - KILL_MS.least);
    const sample = (): number => memory.push(processesOf(world).reduce((sum, each) => sum + each.residentBytes, 0));
    const tasks = [
      ...Array.from({ length: AGENTS }, (_, at) => new Agent(`agent${at}`, world, random.fork()).work()),
      every(pause, world, () => kills && killOne(world, killer)),
      every(
        () => PRUNE_MS,
        world,
        () => prune(world),
      ),
      every(() => SAMPLE_MS, world, sample),
    ];
    await Promise.all(tasks).finally(() => {
      isStopped = true;
    });
    await checkStores(world);
    await checkNothingIsLeft(world);
    killAll();

    const quarters = [0, 1, 2, 3].map((at) =>
      median(memory.slice((at * memory.length) / 4, ((at + 1) * memory.length) / 4)),
    );
    if ((quarters[3] ?? 0) > MOST_GROWTH * (quarters[1] ?? 0)) tally.faults.push('Memory grows.');
    const rows = [
      ...[...tally.counts].sort(([a], [b]) => a.localeCompare(b)),
      ['Memory of all processes in each quarter, MB', quarters.map(megabytes).join(', ')],
      ['Faults', tally.faults.length],
    ];
    return {
      markdown: table([`${seconds} s, seed ${seed}`, 'Count'], rows),
      misses: tally.faults.slice(0, FAULTS_LISTED),
    };
  },
};
