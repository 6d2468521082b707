// The daemon's lifecycle: election, socket, idle exit and draining. It knows nothing of what it serves.
import { chmodSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createServer, type Server, type Socket } from 'node:net';
import { build } from '../platform/build.ts';
import { errorMessage } from '../platform/errors.ts';
import { type Lock, tryLock } from '../platform/lock.ts';
import { finishesBy } from '../platform/pace.ts';
import { LineSplitter } from '../platform/split-lines.ts';
import { LIMITS, mebibytes } from '../protocol/limits.ts';
import { Problem } from '../protocol/problem.ts';
import type { Progress } from '../protocol/receipt.ts';
import { type Address, secure } from './address.ts';
import { encode, HEARTBEAT_MS, type Message, PROTOCOL } from './wire.ts';

export interface Service {
  /** Resolves to `undefined` if this process can no longer do its job, and should make way for another. */
  answer(request: unknown, onProgress: (progress: Progress) => void): Promise<unknown>;
  /** The answer to a request that could not be read. */
  refuse(problem: Problem): unknown;
  roots(): string[];
  idleMs(): number;
  /** Called about once a second, between requests. Returns false if there is nothing left to serve. */
  tend(): boolean;
  close(): Promise<void>;
}

const TEND_MS = 1000;
const DRAIN_MS = 20_000;

const logHeading = ({ db }: Address): string => `pid ${process.pid}, build ${build.id}, serving ${db}\n`;

/** Serves until idle or stopped. Returns at once if another daemon holds the address. */
export async function serve(address: Address, createService: () => Promise<Service>): Promise<void> {
  secure(address);
  // guard: ownership-lock
  const lock = tryLock(address.lock, 'exclusive');
  if (!lock) return;
  writeFileSync(address.log, logHeading(address), { mode: 0o600 });
  await new Daemon(address, lock, await createService()).run();
}

class Daemon {
  private readonly server: Server = createServer((socket) => this.greet(socket));
  private readonly startedAt = new Date().toISOString();
  private readonly calls = new Set<Promise<void>>();
  /** Connections that are kept open between calls. */
  private readonly waiting = new Set<Socket>();
  private socketInode: number | undefined;
  private lastCallAt = performance.now();
  private isLeaving = false;
  private onLeaving: (() => void) | undefined;

  constructor(
    private readonly address: Address,
    private readonly lock: Lock,
    private readonly service: Service,
  ) {}

  async run(): Promise<void> {
    const leaving = new Promise<void>((resolve) => {
      this.onLeaving = resolve;
    });
    await this.listen();
    for (const signal of ['SIGTERM', 'SIGINT']) process.once(signal, () => this.leave());
    const timer = setInterval(() => this.tend(), Math.min(TEND_MS, this.service.idleMs()));
    await leaving;
    clearInterval(timer);
    await finishesBy(Promise.all(this.calls), performance.now() + DRAIN_MS);
    await this.service.close();
  }

  /** Closing a server unlinks the path that it bound, whoever has it by then. So it binds a name of its own. */
  private async listen(): Promise<void> {
    const { socket } = this.address;
    const own = socket.replace(/\.sock$/, `.${process.pid}`);
    rmSync(own, { force: true });
    await new Promise<void>((resolve, reject) => this.server.once('error', reject).listen(own, resolve));
    chmodSync(own, 0o600);
    this.socketInode = statSync(own).ino;
    renameSync(own, socket);
  }

  private ownsSocket(): boolean {
    return statSync(this.address.socket, { throwIfNoEntry: false })?.ino === this.socketInode;
  }

  private tend(): void {
    if (!this.lock.isInForce() || !this.ownsSocket()) this.leave();
    if (this.calls.size > 0 || this.isLeaving) return;
    if (performance.now() - this.lastCallAt > this.service.idleMs() || !this.service.tend()) this.leave();
  }

  /** Gives up the address at once, so that a successor can start while the calls under way finish. */
  private leave(): void {
    if (this.isLeaving) return;
    this.isLeaving = true;
    // guard: socket-owner
    if (this.ownsSocket()) rmSync(this.address.socket, { force: true });
    this.server.close();
    for (const socket of this.waiting) socket.end();
    if (this.lock.isInForce()) {
      // A log that holds only its heading is not worth keeping.
      const { log, lock } = this.address;
      if (statSync(log, { throwIfNoEntry: false })?.size === Buffer.byteLength(logHeading(this.address))) rmSync(log);
      rmSync(lock);
    }
    this.lock.release();
    this.onLeaving?.();
  }

  private greet(socket: Socket): void {
    const send = (message: Message): void => void (socket.writable && socket.write(encode(message)));
    // A client that goes away has nobody left to tell.
    socket.on('error', () => socket.destroy());
    const { startedAt } = this;
    send({
      hello: {
        protocol: PROTOCOL,
        build: build.id,
        db: this.address.db,
        pid: process.pid,
        startedAt,
        roots: this.service.roots(),
      },
    });

    socket.on('close', () => this.waiting.delete(socket));
    this.awaitRequest(socket, send);
  }

  private awaitRequest(socket: Socket, send: (message: Message) => void): void {
    const splitter = new LineSplitter();
    const onData = (chunk: Buffer): void => {
      const [line] = splitter.push(chunk);
      if (!line && splitter.heldBytes <= LIMITS.requestBytes) return;
      socket.off('data', onData);
      this.waiting.delete(socket);
      this.dispatch(line && line.length <= LIMITS.requestBytes ? line : undefined, socket, send);
    };
    socket.on('data', onData);
  }

  private dispatch(line: Buffer | undefined, socket: Socket, send: (message: Message) => void): void {
    let progress: Progress | null = null;
    const heartbeat = setInterval(() => send({ working: progress }), HEARTBEAT_MS);
    const stopBeating = (): void => clearInterval(heartbeat);
    socket.on('close', stopBeating);

    const request = readRequest(line);
    if (!(request instanceof Problem) && request.stop === true) {
      // The connection stays open, and so tells the client when this process has gone.
      this.leave();
      send({ leaving: true });
      return;
    }
    const work = async (): Promise<void> => {
      let answer: unknown;
      if (request instanceof Problem) answer = this.service.refuse(request);
      else if (!this.isLeaving) {
        answer = await this.service.answer(request.ask, (latest) => {
          progress = latest;
        });
      }
      if (answer === undefined) this.leave();
      stopBeating();
      send(answer === undefined ? { leaving: true } : { answer });
      if (!(request instanceof Problem) && request.keep === true && !this.isLeaving && !socket.destroyed) {
        this.waiting.add(socket.off('close', stopBeating));
        return this.awaitRequest(socket, send);
      }
      await new Promise((resolve) => socket.end(() => resolve(undefined)));
    };
    const call = work().finally(() => {
      this.calls.delete(call);
      this.lastCallAt = performance.now();
    });
    this.calls.add(call);
  }
}

function readRequest(line: Buffer | undefined): { ask?: unknown; keep?: unknown; stop?: unknown } | Problem {
  const remedy = 'Use the `candor` command, its MCP server or its library.';
  if (!line)
    return new Problem('request-too-large', { cause: `A request may have ${mebibytes(LIMITS.requestBytes)}.`, remedy });
  try {
    return { ...JSON.parse(line.toString('utf8')) };
  } catch (error) {
    return new Problem('bad-usage', { cause: `The request is not JSON: ${errorMessage(error)}`, remedy });
  }
}
