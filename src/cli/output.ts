// Prints replies, and sets the exit status.
import { errorCode } from '../platform/errors.ts';
import { type OperationName, operation } from '../protocol/operations.ts';
import type { Failure, Receipt, Reply } from '../protocol/receipt.ts';
import { failureText, replyText } from '../protocol/render/reply.ts';
import { inert } from '../protocol/render/words.ts';

const EXIT = { answered: 0, failed: 1, badUsage: 2, incomplete: 3 } as const;

export function write(text: string): void {
  process.stdout.on('error', (error) => {
    // `candor … | head` has all that it wants.
    if (errorCode(error) !== 'EPIPE') throw error;
  });
  process.stdout.write(text);
}

const print = (text: string): void => write(text.endsWith('\n') ? text : `${text}\n`);

/** JSON escapes ASCII controls but not the others that a terminal acts on. Its `\u` form suits both. */
const toJson = (reply: Reply): string => inert(JSON.stringify(reply));

export function printFailure(error: Failure, receipt: Receipt, json: boolean | undefined): void {
  if (json) print(toJson({ error, receipt }));
  else process.stderr.write(`${failureText(error, receipt)}\n`);
  process.exitCode = error.code === 'bad-usage' ? EXIT.badUsage : EXIT.failed;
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
  if (document !== undefined) process.stderr.write(`${text}\n`);
  const { freshness, failedScans, gaps = [] } = reply.receipt;
  // guard: cli-strict
  const isIncomplete = (freshness && freshness.state !== 'current') || failedScans || (strict && gaps.length > 0);
  if (operation(name).hasFailed?.(reply.result)) process.exitCode = EXIT.failed;
  else process.exitCode = isIncomplete ? EXIT.incomplete : EXIT.answered;
}
