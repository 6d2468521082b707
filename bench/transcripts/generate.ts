import { closeSync, mkdirSync, openSync, writeSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { scratchFolder } from '../folders.ts';
import { AGENTS, type Agent } from './agents.ts';
import { Text } from './text.ts';

const FILES_IN_A_FOLDER = 50;

/** Writes a transcript of at least each size, of work in the repository at `corpus`. Returns their folder. */
export function generateTranscripts(corpus: string, sizes: number[], seed = 1): string {
  const folder = scratchFolder('transcripts');
  const text = new Text(corpus, seed);
  for (const [at, size] of sizes.entries()) {
    const path = join(folder, `project-${Math.floor(at / FILES_IN_A_FOLDER)}`, `${at}.jsonl`);
    mkdirSync(dirname(path), { recursive: true });
    const descriptor = openSync(path, 'wx');
    let bytes = 0;
    for (const record of (AGENTS[at % AGENTS.length] as Agent)(text, corpus)) {
      bytes += writeSync(descriptor, `${JSON.stringify(record)}\n`);
      if (bytes >= size) break;
    }
    closeSync(descriptor);
  }
  return folder;
}
