// Prints replies, and sets the exit status.
import { writeFileSync } from 'node:fs';
import { Socket } from 'node:net';
import { receiptOf } from '../app/receipt.ts';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { type OperationName, operation } from '../protocol/operations.ts';
import type { Failure, Receipt, Reply } from '../protocol/receipt.ts';
import { failureText, replyText } from '../protocol/render/reply.ts';
import { inert } from '../protocol/render/words.ts';

const EXIT = { answered: 0, failed: 1, badUsage: 2, incomplete: 3 } as const;

let isOutputLost = false;

/** Output that did not arrive makes the command fail, whatever its answer was. */
function setExitStatus(status: number): void {
  process.exitCode = isOutputLost ? EXIT.failed : status;
}

type Stream = 'stdout' | 'stderr';

function onWriteError(stream: Stream, error: unknown): void {
  // `candor … | head` has all that it wants.
  if (errorCode(error) === 'EPIPE' || isOutputLost) return;
  isOutputLost = true;
  setExitStatus(EXIT.failed);
  if (stream === 'stderr') return;
  const failure: Failure = {
    code: 'cannot-write',
    cause: `The output is incomplete: ${errorMessage(error)}. Any change that the command made still stands.`,
    remedy: 'Make room, or send the output somewhere else.',
  };
  writeTo('stderr', `${failureText(failure, receiptOf())}\n`);
}

function writeTo(name: Stream, text: string): void {
  const stream: NodeJS.WritableStream & { fd: number } = process[name];
  // Terminals and pipes are sockets. Node's stream for a file ignores a short write, which is what a full disk gives.
  // guard: whole-output
  if (stream instanceof Socket) {
    stream.once('error', (error) => onWriteError(name, error)).write(text);
    return;
  }
  try {
    writeFileSync(stream.fd, text);
  } catch (error) {
    onWriteError(name, error);
  }
}

export const write = (text: string): void => writeTo('stdout', text);

const print = (text: string): void => write(text.endsWith('\n') ? text : `${text}\n`);

/** JSON escapes ASCII controls but not the others that a terminal acts on. Its `\u` form suits both. */
const toJson = (reply: Reply): string => inert(JSON.stringify(reply));

export function printFailure(error: Failure, receipt: Receipt, json: boolean | undefined): void {
  if (json) print(toJson({ error, receipt }));
  else writeTo('stderr', `${failureText(error, receipt)}\n`);
  setExitStatus(error.code === 'bad-usage' ? EXIT.badUsage : EXIT.failed);
}

export function printReply(
  name: OperationName,
  reply: Reply,
  { json, strict }: { json?: boolean; strict?: boolean },
): void {
  if ('error' in reply) {
    printFailure(reply.error, reply.receipt, json);
    return;
  }
  const text = json
    ? toJson(reply)
    : replyText(name, reply, { continueWith: (cursor) => `--cursor ${cursor}, or --all` });
  const document = json ? undefined : operation(name).document?.(reply.result);
  print(document ?? text);
  if (document !== undefined && !isOutputLost) writeTo('stderr', `${text}\n`);
  const { freshness, failedScans, gaps = [] } = reply.receipt;
  // guard: cli-strict
  const isIncomplete = (freshness && freshness.state !== 'current') || failedScans || (strict && gaps.length > 0);
  if (operation(name).hasFailed?.(reply.result)) setExitStatus(EXIT.failed);
  else setExitStatus(isIncomplete ? EXIT.incomplete : EXIT.answered);
}
