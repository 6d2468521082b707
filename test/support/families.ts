// Sessions that are forks or subagents of each other, for each agent.
import { writeRecords } from './history.ts';
import { Sandbox } from './sandbox.ts';
import { at, codexHeader, codexLine, uuid7 } from './transcripts.ts';

/** Records the files one at a time, in their order. */
export async function recordedInOrder(files) {
  const box = new Sandbox();
  const ledger = box.ledger();
  for (const [name, records] of Object.entries(files)) await ledger.record(writeRecords(box, name, records));
  return { box, ledger };
}

/** Claude Code's copy of a history, followed by the fork's own records. */
export const claudeFork = (sessionId, history, own = []) =>
  [...history, ...own].map((record) => ({ ...record, sessionId }));

/** A Codex thread with the id `uuid7(ms)`. Each string is a prompt. */
export const codexThread = (ms, header, ...items) => [
  { ...codexHeader({ id: uuid7(ms), timestamp: at(ms), ...header }), timestamp: at(ms) },
  ...items.flatMap((item, n) =>
    typeof item === 'string'
      ? [
          codexLine('event_msg', { type: 'task_started', turn_id: uuid7(ms + n + 1) }, ms + n + 1),
          codexLine('event_msg', { type: 'user_message', message: item }, ms + n + 1),
        ]
      : item,
  ),
];

export const spawnedBy = (ms) => ({ source: { subagent: { thread_spawn: { parent_thread_id: uuid7(ms) } } } });
export const forkedFrom = (ms) => ({ forked_from_id: uuid7(ms) });
