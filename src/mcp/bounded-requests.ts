// The SDK's transport closes the connection on a long line. This refuses that one request by name instead.
import { type Readable, Transform, type Writable } from 'node:stream';
import { ProtocolErrorCode } from '@modelcontextprotocol/server';
import { receiptOf } from '../app/receipt.ts';
import { LIMITS, mebibytes } from '../protocol/limits.ts';

/** Clients put a request's id before or after its parameters. */
const EDGE_BYTES = 300;
const ID = '"id"\\s*:\\s*(\\d+|"[\\w.:-]*")';

function refusal(head: Buffer, tail: Buffer): string {
  const before = new RegExp(`^\\s*{[^{]*?${ID}`).exec(head.toString());
  const after = new RegExp(`${ID}[^{}]*}\\s*$`).exec(tail.toString());
  const id = (before ?? after)?.[1];
  const message = `request-too-large: a request may have ${mebibytes(LIMITS.requestBytes)}. Pass a name, a path or a short pattern.`;
  const error = { code: ProtocolErrorCode.InvalidRequest, message, data: { 'candor/receipt': receiptOf() } };
  return `${JSON.stringify({ jsonrpc: '2.0', id: id?.startsWith('"') ? id.slice(1, -1) : id && Number(id), error })}\n`;
}

/** The lines of `input` that are within the limit. The others are answered on `output`, and never held whole. */
export function boundedRequests(input: Readable, output: Writable): Readable {
  let line: Buffer = Buffer.alloc(0);
  /** The start of the line, once it is known to be too long. */
  let head: Buffer | undefined;
  const filter = new Transform({
    transform(chunk: Buffer, _encoding, done) {
      for (let start = 0; start < chunk.length; ) {
        const end = chunk.indexOf(0x0a, start) + 1;
        line = Buffer.concat([line, chunk.subarray(start, end || chunk.length)]);
        start = end || chunk.length;
        // guard: request-size
        if (line.length > LIMITS.requestBytes) head ??= line.subarray(0, EDGE_BYTES);
        if (head) line = line.subarray(-EDGE_BYTES);
        if (!end) continue;
        if (head) output.write(refusal(head, line));
        else this.push(line);
        [line, head] = [Buffer.alloc(0), undefined];
      }
      done();
    },
  });
  return input.pipe(filter);
}
