// Compares a long command with a short one. A shared machine's speed can drift by a third within minutes, so the two
// take turns, and the short one is run again for as long as the long one lasts.
// Each has the CPUs to itself. What goes on while it is stopped is not counted: timers, and the system's own writing.
import { setTimeout as delay } from 'node:timers/promises';
import { type Command, run } from '../command.ts';
import { type Cost, peakBytesUntil } from './cost.ts';
import { ProcessTree } from './process-tree.ts';

const TURN_MS = 500;

class Player {
  readonly cost: Cost = { wallMs: 0, cpuMs: 0, peakBytes: 0 };
  private readonly tree = new ProcessTree();
  private finished: Promise<unknown> | undefined;

  constructor(private readonly command: Command) {}

  /** Returns whether the command has finished. */
  async takeTurn(): Promise<boolean> {
    const { cost, tree } = this;
    const startedAt = performance.now();
    this.finished ??= run(this.command, tree);
    tree.signal('SIGCONT');
    const ending = Promise.race([this.finished.then(() => true), delay(TURN_MS, false)]);
    const peakBytes = await peakBytesUntil(tree, ending);
    await tree.stop();
    cost.wallMs += performance.now() - startedAt;
    cost.peakBytes = Math.max(cost.peakBytes, peakBytes);
    cost.cpuMs = tree.sample().cpuMs;
    if (await ending) await tree.end();
    return ending;
  }
}

/** `nextShort` prepares one more run, outside any turn. */
export async function costsInTurns(
  long: Command,
  nextShort: () => Promise<Command>,
): Promise<{ long: Cost; short: Cost[] }> {
  const player = new Player(long);
  const short: Cost[] = [];
  for (let isOver = false; !isOver; ) {
    const other = new Player(await nextShort());
    do isOver ||= await player.takeTurn();
    while (!(await other.takeTurn()));
    short.push(other.cost);
  }
  return { long: player.cost, short };
}
