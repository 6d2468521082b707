// What each sample transcript holds, counted without Candor.
import { readFileSync } from 'node:fs';
import { reference } from './reference.ts';

export const COUNTS = JSON.parse(readFileSync(reference('transcripts/counts.json'), 'utf8'));

/** The thread's own work, in the files whose counts include a copy of the parent's. `from` is its first line. */
export const OWN = {
  'codex/v0.130-fork-child.jsonl': { from: 23, human_prompts: 1 },
  'codex/v0.118-subagent-replay.jsonl': { from: 339, human_prompts: 1, file_edits: 0, edited_paths: [] },
};
