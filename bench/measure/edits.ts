// The time from an edit to an answer that reflects it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Syntax } from '../questions.ts';
import type { McpSession } from '../tools/mcp.ts';
import type { ProcessTree } from './process-tree.ts';
import { timeMs } from './timing.ts';

const POLL_MS = 10;
/** A peer that is still wrong after this long is given this time, which favours it. */
export const PATIENCE_MS = 5000;
const WARM_UP_TRIES = 6;
const QUIET = { windowMs: 400, cpuMs: 20, withinMs: 120_000 };

/** Adds a function and a caller of it to the end of a file. */
export interface Edit {
  write(): void;
  callee: string;
  caller: string;
  /** `path:line` of the call. */
  site: string;
}

/** The paths must differ, since each edit starts from the file as it is now. */
export function planEdits(root: string, syntax: Syntax, paths: string[]): Edit[] {
  return paths.map((path, at) => {
    // No name is part of another, since peers match parts of names.
    const [callee, caller] = [`added${at}ByBench`, `probe${at}Caller`];
    const text = `${readFileSync(join(root, path), 'utf8')}\n${syntax.defineAndCall(callee, caller)}`;
    const write = (): void => writeFileSync(join(root, path), `${text}\n`);
    return { write, callee, caller, site: `${path}:${text.split('\n').length}` };
  });
}

/** Candor promises that the first answer after a write is right, so there is no asking again. */
export async function editAndAsk({ ask }: McpSession, { write, callee, site }: Edit): Promise<boolean> {
  write();
  const answer = await ask('callers', callee);
  if (!answer.includes(site)) throw new Error(`After an edit, the call at ${site} is missing from:\n${answer}`);
  return true;
}

/** Returns whether the answer came right in time. */
export async function editAndPoll({ ask }: McpSession, { write, callee, caller }: Edit): Promise<boolean> {
  const deadline = performance.now() + PATIENCE_MS;
  write();
  while (!(await ask('callers', callee)).includes(caller)) {
    if (performance.now() > deadline) return false;
    await delay(POLL_MS);
  }
  return true;
}

/** A peer may go on working for seconds after its answer is right, which would count against the next edit. */
async function untilQuiet(tree: ProcessTree): Promise<void> {
  const deadline = performance.now() + QUIET.withinMs;
  for (;;) {
    const beforeMs = tree.sample().cpuMs;
    await delay(QUIET.windowMs);
    if (tree.sample().cpuMs - beforeMs <= QUIET.cpuMs) return;
    if (performance.now() > deadline) throw new Error(`A tool was still busy ${QUIET.withinMs} ms after an edit.`);
  }
}

/** The first edit is not timed. It is repeated until it is seen, since a watcher may still be starting. */
export async function timeEdits(
  session: McpSession,
  [first, ...edits]: Edit[],
  attempt: (session: McpSession, edit: Edit) => Promise<boolean>,
): Promise<number[]> {
  for (let tries = 1; first && !(await attempt(session, first)); tries++)
    if (tries === WARM_UP_TRIES) throw new Error(`The call at ${first.site} was never noticed.`);
  const durations: number[] = [];
  for (const edit of edits) {
    await untilQuiet(session.tree);
    durations.push(await timeMs(() => attempt(session, edit)));
  }
  return durations;
}
