// What the command line takes from, and tells, the person at it while a command runs.
import { createInterface } from 'node:readline/promises';
import type { Caller } from '../app/caller.ts';
import { decodeText, isPlainUtf8 } from '../platform/text.ts';
import { LIMITS } from '../protocol/limits.ts';
import { textTooLarge } from '../protocol/parameters.ts';
import { counted, inert, shortTime } from '../protocol/render/words.ts';

export async function readStdin(name: string): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write(`Type the ${name}, and end it with Ctrl-D.\n`);
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    bytes += chunk.length;
    if (bytes > LIMITS.recordBytes) throw textTooLarge(name);
    chunks.push(chunk);
  }
  const given = Buffer.concat(chunks);
  // UTF-8 is kept exactly. Anything else is read as an editor would, so that a secret in it can be found.
  return isPlainUtf8(given) ? given.toString('utf8').replace(/^\ufeff/, '') : decodeText(given);
}

/** The question is the last line of the text. */
export const confirm: Caller['confirm'] = async (text) => {
  if (!process.stdin.isTTY) return false;
  const preamble = text.split('\n');
  const question = preamble.pop() ?? '';
  for (const line of preamble) process.stderr.write(`${inert(line)}\n`);
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  try {
    return /^y(es)?$/i.test((await Promise.race([closed, lines.question(`${inert(question)} [y/N] `)])).trim());
  } catch (error) {
    if (error instanceof Error && error.name === 'AbortError') return false;
    throw error;
  } finally {
    lines.close();
  }
};

/** Until the first interrupt, which lets the batch under way finish. */
export function watching(onOutput: () => void): NonNullable<Caller['watching']> {
  const stop = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
  let isFirst = true;
  return {
    signal: stop.signal,
    onTurn({ totals: { added }, troubles }) {
      const news = [
        ...troubles,
        ...(added > 0 ? [`Added ${counted(added, 'event')}.`] : []),
        ...(isFirst ? ['Watching. Ctrl-C ends it.'] : []),
      ];
      isFirst = false;
      if (news.length > 0) onOutput();
      for (const line of news) process.stderr.write(`${shortTime(new Date().toISOString())}  ${inert(line)}\n`);
    },
  };
}
