// The client's end of one connection. No wait on it is unbounded.
import { connect, type Socket } from 'node:net';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { LineSplitter } from '../platform/split-lines.ts';
import { encode, type Identity, identityIn, type Message, type Request } from './wire.ts';

/** A daemon greets at once and then keeps talking, so this much silence means that it is frozen. */
const SILENCE_MS = 5000;

/** `absent`: nothing listens there, or it hung up. `silent`: it is there and says nothing. */
export class Unreachable extends Error {
  constructor(
    readonly how: 'absent' | 'silent' | 'failed',
    message: string,
  ) {
    super(message);
  }
}

const ABSENT = new Set(['ENOENT', 'ECONNREFUSED', 'ECONNRESET', 'EPIPE', 'ENOTSOCK']);

export class Connection {
  private readonly inbox: (Message | Unreachable)[] = [];
  private wake: (() => void) | undefined;

  private constructor(private readonly socket: Socket) {
    const splitter = new LineSplitter();
    socket.on('data', (chunk: Buffer) => {
      for (const line of splitter.push(chunk)) this.deliver(parse(line));
    });
    socket.on('error', (error) =>
      this.deliver(new Unreachable(ABSENT.has(errorCode(error) ?? '') ? 'absent' : 'failed', errorMessage(error))),
    );
    socket.on('close', () => this.deliver(new Unreachable('absent', 'the daemon hung up')));
  }

  /** Connects and reads the greeting, of which any field may be missing. */
  static async open(path: string): Promise<{ connection: Connection; identity: Partial<Identity> }> {
    const connection = new Connection(connect(path));
    try {
      const message = await connection.next();
      return { connection, identity: identityIn('hello' in message && message.hello) };
    } catch (error) {
      connection.close();
      throw error;
    }
  }

  /** Whether the daemon has neither spoken nor hung up since the last message was read. */
  get isQuiet(): boolean {
    return this.inbox.length === 0;
  }

  send(request: Request): void {
    this.socket.write(encode(request));
  }

  async next(): Promise<Message> {
    if (this.inbox.length === 0) {
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        this.wake = resolve;
        // If this process was the one held up, one more turn of the loop delivers what has arrived.
        timer = setTimeout(() => setImmediate(resolve), SILENCE_MS);
      });
      clearTimeout(timer);
    }
    const message =
      this.inbox.shift() ?? new Unreachable('silent', `the daemon said nothing for ${SILENCE_MS / 1000} s`);
    if (message instanceof Unreachable) throw message;
    return message;
  }

  close(): void {
    this.socket.destroy();
  }

  private deliver(message: Message | Unreachable): void {
    this.inbox.push(message);
    this.wake?.();
  }
}

function parse(line: Buffer): Message | Unreachable {
  try {
    const message: unknown = JSON.parse(line.toString('utf8'));
    if (typeof message === 'object' && message !== null) return message as Message;
    return new Unreachable('failed', 'the daemon sent something other than an object');
  } catch (error) {
    return new Unreachable('failed', `the daemon sent something other than JSON (${errorMessage(error)})`);
  }
}
