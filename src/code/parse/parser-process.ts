import { type ChildProcess, fork } from 'node:child_process';
import { build, distFile, replacingBuild } from '../../platform/build.ts';
import { errorMessage } from '../../platform/errors.ts';
import { afterRunningFor } from '../../platform/time-limit.ts';
import { buildReplaced, Problem } from '../../protocol/problem.ts';
import type { Analysis, ParseRequest, ParserMessage } from './messages.ts';

const START_MS = 60_000;
const NODE_FLAGS = [
  // Walking a syntax tree is recursive. The system's stack is twice this; an overflow costs only the process.
  '--stack-size=3900',
  '--single-threaded-gc',
  // Most trees are done within seconds, in which compiling would cost a third of the CPU and never pay for itself.
  '--sparkplug',
  '--no-turbo-inlining',
];

/**
 * V8 reserves 10 GB of addresses for each WebAssembly memory, which `ulimit -v` may not allow. With this flag it
 * reserves only what the memory needs, and checks each access instead, which is slower.
 */
const SMALL_RESERVATION_FLAG = '--disable-wasm-trap-handler';
const OUT_OF_MEMORY = /could not allocate memory|out of memory|allocation failed/i;

/** Children inherit this process's limits, so what one has shown holds for all. */
let isAddressSpaceLimited = false;

/** What a process saves on. The settings for memory take a quarter off the peak of a large index. */
export type Thrift = 'cpu' | 'memory';

const TUNING: Record<Thrift, { flags: string[]; env?: Record<string, string> }> = {
  // A file's tree and facts should die young, before a collection has to copy them.
  cpu: { flags: ['--min-semi-space-size=16'] },
  memory: {
    flags: ['--min-semi-space-size=4', '--max-semi-space-size=4', '--heap-growing-percent=20'],
    // Otherwise glibc keeps the room that the largest file took.
    env: { MALLOC_MMAP_THRESHOLD_: String(256 * 1024) },
  },
};

/** The process died or was stopped while it worked on a file. */
export class ParserLost extends Error {
  constructor(
    message: string,
    readonly timedOut = false,
  ) {
    super(message);
  }
}

export function parserUnavailable(why: string): Problem {
  const installed = replacingBuild();
  if (installed) return buildReplaced(installed);
  return new Problem('tool-failed', {
    cause: `A parser could not be started: ${why}`,
    remedy: OUT_OF_MEMORY.test(why)
      ? 'Free some memory, or raise the limit that `ulimit -v` shows, and run `candor daemon stop --all`.'
      : 'Check that this process may start Node, and install Candor again if its files are missing.',
  });
}

/** One child process. It keeps its parent alive only while it is working. */
export class ParserProcess {
  private readonly child: ChildProcess;
  private lost: ParserLost | undefined;
  private waiter: ((message: ParserMessage | ParserLost) => void) | undefined;
  private isReady = false;
  private readonly exited: Promise<unknown>;
  private readonly reservesLittle = isAddressSpaceLimited;

  constructor(thrift: Thrift) {
    const { flags, env } = TUNING[thrift];
    this.child = fork(distFile('parser.js'), [], {
      execArgv: [...NODE_FLAGS, ...flags, ...(this.reservesLittle ? [SMALL_RESERVATION_FLAG] : [])],
      env: { ...process.env, ...env },
      serialization: 'advanced',
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
      cwd: '/',
    });
    this.child.on('message', (message: ParserMessage) => this.waiter?.(message));
    this.child.on('error', (error) => this.lose(new ParserLost(errorMessage(error))));
    this.child.on('exit', (code, signal) =>
      this.lose(new ParserLost(`the parser crashed (${signal ?? `status ${code}`})`)),
    );
    this.exited = new Promise((resolve) => this.child.once('exit', resolve).once('error', resolve));
  }

  get isAlive(): boolean {
    return this.lost === undefined;
  }

  /** Rejects with `ParserLost` if the process dies or runs out of time. */
  async analyse(request: ParseRequest, limitMs: number): Promise<Analysis> {
    if (!this.isReady) {
      const hello = await this.next(START_MS);
      // guard: parser-build
      if (!('ready' in hello) || hello.ready !== build.id) throw this.refuse('it is of another build');
      this.isReady = true;
    }
    this.child.send(request);
    const reply = await this.next(limitMs);
    if ('analysis' in reply) return reply.analysis;
    const why = 'unavailable' in reply ? reply.unavailable : 'it gave no analysis';
    // guard: limited-address-space
    if (this.reservesLittle || !OUT_OF_MEMORY.test(why)) throw this.refuse(why);
    // The pool tries again with a new process.
    isAddressSpaceLimited = true;
    this.lose(new ParserLost(why));
    throw this.lost;
  }

  /** Resolves when the process has gone. */
  async stop(): Promise<void> {
    this.lose(new ParserLost('the parser was stopped'));
    this.child.ref();
    await this.exited;
  }

  private refuse(why: string): Problem {
    this.lose(new ParserLost(why));
    return parserUnavailable(why);
  }

  private lose(reason: ParserLost): void {
    if (this.lost) return;
    this.lost = reason;
    // Where signals are denied, closing the channel still ends a process that is not stuck.
    if (this.child.connected) this.child.disconnect();
    this.child.kill('SIGKILL');
    this.waiter?.(reason);
  }

  private next(limitMs: number): Promise<ParserMessage> {
    return new Promise((resolve, reject) => {
      const timer = afterRunningFor(limitMs, () =>
        this.lose(new ParserLost(`parsing took longer than ${limitMs / 1000} s`, true)),
      );
      this.waiter = (message) => {
        clearInterval(timer);
        this.waiter = undefined;
        this.child.unref();
        this.child.channel?.unref();
        if (message instanceof ParserLost) reject(message);
        else resolve(message);
      };
      if (this.lost) this.waiter(this.lost);
    });
  }
}
