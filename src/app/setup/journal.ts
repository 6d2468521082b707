// What `setup` has done, so that `--remove` undoes that and no more. It is also what keeps recording turned on.

import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage, unlessMissing } from '../../platform/errors.ts';
import { ensurePrivateFolder, writeAtomically } from '../../platform/files.ts';
import type { Home } from '../../platform/home.ts';
import { isRecord } from '../../platform/records.ts';
import { AGENTS, type AgentId } from '../../protocol/installation-results.ts';
import { Problem } from '../../protocol/problem.ts';
import type { Launch } from './launch.ts';

const VERSION = 1;
const LOCK_WAIT_MS = 30_000;

export interface FileRecord {
  agent: AgentId;
  path: string;
  /** The entry for Candor that was there before. */
  earlier?: Launch;
  /** What did not exist before. `folder` is the outermost one. */
  made: { servers: boolean; file: boolean; folder?: string };
  /** While the file's text has this hash, putting `text` in place of the range gives the text without `setup`. */
  undo: { hash: string; from: number; to: number; text: string };
}

export interface FolderRecord {
  agent: AgentId;
  path: string;
  /** The ids of the sources in it that the user follows for their own sake. */
  spared: string[];
}

export interface Journal {
  files: FileRecord[];
  /** The agents for which recording is on. */
  recorded: AgentId[];
  /** Those that are followed only because of `setup`. */
  folders: FolderRecord[];
  /** Whether the user has asked for the recorder with `record --background`. */
  sparesRecorder: boolean;
}

export const emptyJournal = (): Journal => ({ files: [], recorded: [], folders: [], sparesRecorder: false });

const journalFile = (home: Home): string => join(home.state, 'setup.json');

type Fits = (value: unknown) => boolean;

const isText: Fits = (value) => typeof value === 'string';
const isFlag: Fits = (value) => typeof value === 'boolean';
const isOffset: Fits = (value) => Number.isSafeInteger(value) && (value as number) >= 0;
const isAgent: Fits = (value) => AGENTS.includes(value as AgentId);
const isPath: Fits = (value) => typeof value === 'string' && !value.includes('\0');
const optional =
  (fits: Fits): Fits =>
  (value) =>
    value === undefined || fits(value);
const listOf =
  (fits: Fits): Fits =>
  (value) =>
    Array.isArray(value) && value.every(fits);
const shaped =
  <T>(fields: Record<keyof T, Fits>): Fits =>
  (value) =>
    isRecord(value) && Object.entries<Fits>(fields).every(([name, fits]) => fits(value[name]));

// guard: journal-fields
const isUndo = shaped<FileRecord['undo']>({ hash: isText, from: isOffset, to: isOffset, text: isText });

/** Every field is checked, because `--remove` writes what they say into the user's files. */
const isSound = shaped<Journal>({
  files: listOf(
    shaped<FileRecord>({
      agent: isAgent,
      path: isPath,
      earlier: optional(
        shaped<Launch>({
          command: isText,
          args: listOf(isText),
          env: (env) => isRecord(env) && Object.values(env).every(isText),
        }),
      ),
      made: shaped<FileRecord['made']>({ servers: isFlag, file: isFlag, folder: optional(isPath) }),
      undo: (undo) => isUndo(undo) && (undo as FileRecord['undo']).from <= (undo as FileRecord['undo']).to,
    }),
  ),
  recorded: listOf(isAgent),
  folders: listOf(shaped<FolderRecord>({ agent: isAgent, path: isPath, spared: listOf(isText) })),
  sparesRecorder: isFlag,
});

export function readJournal(home: Home): Journal {
  const path = journalFile(home);
  try {
    const text = unlessMissing(() => readFileSync(path, 'utf8'));
    if (text === undefined) return emptyJournal();
    const { version, ...journal } = JSON.parse(text) ?? {};
    if (typeof version === 'number' && version > VERSION) throw new Error('a later version of Candor wrote it');
    if (version !== VERSION || !isSound(journal)) throw new Error('it is not as `setup` writes it');
    return journal;
  } catch (error) {
    // The parser's message would quote the file.
    const why = error instanceof SyntaxError ? 'it is not JSON' : errorMessage(error);
    throw new Problem('bad-setup-journal', {
      cause: `${path}, which says what \`setup\` has done, cannot be read: ${why}.`,
      remedy: 'Use the newest Candor. Failing that, move the file away and run `candor setup` again.',
    });
  }
}

function save(home: Home, journal: Journal): void {
  if (journal.files.length + journal.recorded.length === 0) rmSync(journalFile(home), { force: true });
  else writeAtomically(journalFile(home), JSON.stringify({ version: VERSION, ...journal }, null, 2), { durable: true });
}

/** Makes changes to the journal durable, and then shows them in the object that `work` was given. */
export type Amend = (changes: Partial<Journal>) => void;

/** Runs `work` while no other process changes the journal. */
export async function withJournal<T>(home: Home, work: (journal: Journal, amend: Amend) => T | Promise<T>): Promise<T> {
  // Reading the journal, as every MCP server does, should not load SQLite.
  const { tryLock } = await import('../../platform/lock.ts');
  const writing = <R>(step: () => R): R => {
    try {
      return step();
    } catch (error) {
      throw new Problem('cannot-write', {
        cause: `${journalFile(home)} cannot be written: ${errorMessage(error)}.`,
        remedy: 'Check the free space, the permissions and other runs of `candor setup`, and try again.',
      });
    }
  };
  const lock = writing(() => {
    ensurePrivateFolder(home.state);
    const taken = tryLock(join(home.state, 'setup.lock'), 'exclusive', LOCK_WAIT_MS);
    if (!taken) throw new Error(`another process has held it for ${LOCK_WAIT_MS / 1000} s`);
    return taken;
  });
  try {
    const journal = readJournal(home);
    return await work(journal, (changes) => {
      writing(() => save(home, { ...journal, ...changes }));
      Object.assign(journal, changes);
    });
  } finally {
    lock.release();
  }
}
