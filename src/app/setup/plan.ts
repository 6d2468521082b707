// Decides what becomes of one file of settings, and how that can be undone. It changes nothing.
import { isDeepStrictEqual } from 'node:util';
import { shortHash } from '../../platform/paths.ts';
import type { SetupItem } from '../../protocol/installation-results.ts';
import { Problem } from '../../protocol/problem.ts';
import { KINDS, type Target } from './agents.ts';
import { readSettings, withLaunch, withoutEntry } from './entry.ts';
import type { FileRecord } from './journal.ts';
import { diffOf, launchIn, wantedLaunch } from './launch.ts';
import { missingFolderOf, type SettingsFile } from './settings-file.ts';

export interface Plan extends Pick<SetupItem, 'change' | 'diff' | 'why'> {
  /** The file's new text, or null to delete it. Left out if it stays as it is. */
  text?: string | null;
  /** What the journal is to hold of the file afterwards. */
  record: FileRecord | undefined;
}

type Planner = (target: Target, file: SettingsFile, record: FileRecord | undefined) => Plan;

const hashOf = (text: string): string => shortHash(text, 32);

/** Only the part that differs is kept, so the journal holds no copy of the user's other settings. */
function undoOf(edited: string, original: string): FileRecord['undo'] {
  const shortest = Math.min(edited.length, original.length);
  let [head, tail] = [0, 0];
  while (head < shortest && edited[head] === original[head]) head++;
  while (head + tail < shortest && edited.at(-1 - tail) === original.at(-1 - tail)) tail++;
  const text = original.slice(head, original.length - tail);
  return { hash: hashOf(edited), from: head, to: edited.length - tail, text };
}

/** The text of a file that has Candor's entry, as it would be without `setup`. */
function undone({ agent }: Target, text: string, record: FileRecord | undefined): string {
  const { syntax } = KINDS[agent];
  // guard: setup-undo-unchanged-only
  if (record?.undo.hash === hashOf(text))
    return text.slice(0, record.undo.from) + record.undo.text + text.slice(record.undo.to);
  if (record?.earlier) return withLaunch(syntax, text, record.earlier);
  return withoutEntry(syntax, text, record?.made.servers ?? false);
}

export const planSetup: Planner = (target, file, record) => {
  const { syntax, preset } = KINDS[target.agent];
  const { entry, hasServers } = readSettings(syntax, file.text);
  const present = launchIn(entry);
  // guard: setup-foreign-entry
  if (entry !== undefined && !present) {
    throw new Problem('name-taken', {
      cause: `${target.path} has a server named "candor" that does not start Candor's. It was left as it is.`,
      remedy:
        'Rename or remove that entry and run `candor setup` again. Or add this under another name, and record with `candor record --background`:',
    });
  }
  const wanted = wantedLaunch(present);
  if (isDeepStrictEqual(present, wanted)) return { change: 'none', diff: [], why: 'already set up', record };

  const text = withLaunch(syntax, file.text, wanted, preset);
  // A repair of setup's own entry is undone together with it.
  const origin =
    present && record
      ? { ...record, undo: undoOf(text, undone(target, file.text, record)) }
      : {
          earlier: present,
          made: { servers: !hasServers, file: !file.stats, folder: missingFolderOf(file) },
          undo: undoOf(text, file.text),
        };
  return { change: present ? 'update' : 'add', diff: diffOf(present, wanted), text, record: { ...target, ...origin } };
};

export const planRemoval: Planner = (target, file, record) => {
  const { entry } = readSettings(KINDS[target.agent].syntax, file.text);
  const present = launchIn(entry);
  if (!present) {
    const why = entry === undefined ? 'not set up' : 'its server named "candor" is not Candor\'s, and stays';
    return { change: 'none', diff: [], why, record: undefined };
  }
  const text = undone(target, file.text, record);
  return {
    change: record?.earlier ? 'restore' : 'remove',
    diff: diffOf(present, record?.earlier),
    text: record?.made.file && /^\s*(\{\s*\}\s*)?$/.test(text) ? null : text,
    record: undefined,
  };
};
