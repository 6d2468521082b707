// Previews and makes the change to one file of settings. A failure is that file's alone, and is part of its item.
import { isDeepStrictEqual } from 'node:util';
import { errorCode, errorMessage } from '../../platform/errors.ts';
import type { SetupItem } from '../../protocol/installation-results.ts';
import { Problem, toFailure } from '../../protocol/problem.ts';
import { KINDS, type Target } from './agents.ts';
import { snippetOf } from './entry.ts';
import type { Amend, FileRecord, Journal } from './journal.ts';
import { wantedLaunch } from './launch.ts';
import { type Plan, planRemoval, planSetup } from './plan.ts';
import {
  ChangedMeanwhile,
  checkWritable,
  deleteSettingsFile,
  readSettingsFile,
  type SettingsFile,
  writeSettingsFile,
} from './settings-file.ts';

/** How often a file may change between being read and being replaced. */
const ATTEMPTS = 5;

const recordOf = ({ files }: Journal, { path }: Target): FileRecord | undefined =>
  files.find((file) => file.path === path);

function failed({ agent, path }: Target, removes: boolean, error: unknown): SetupItem {
  const { syntax, preset } = KINDS[agent];
  const problem =
    error instanceof Problem
      ? error
      : new Problem(errorCode(error) || error instanceof ChangedMeanwhile ? 'cannot-write' : 'bad-agent-settings', {
          cause: `${path} was left as it is: ${errorMessage(error)}.`,
          remedy: removes
            ? 'Correct that and run the command again, or take the server "candor" out yourself.'
            : 'Correct that, or merge this into the file yourself. Then run `candor setup` again.',
        });
  const snippet = removes ? undefined : snippetOf(syntax, wantedLaunch(), preset);
  return { agent, path, change: 'none', diff: [], error: toFailure(problem), snippet };
}

function look(target: Target, removes: boolean, journal: Journal): { file: SettingsFile; plan: Plan; item: SetupItem } {
  const file = readSettingsFile(target.path);
  const plan = (removes ? planRemoval : planSetup)(target, file, recordOf(journal, target));
  if (plan.text !== undefined) checkWritable(file);
  return { file, plan, item: { ...target, change: plan.change, diff: plan.diff, why: plan.why } };
}

export function preview(target: Target, removes: boolean, journal: Journal): SetupItem {
  try {
    return look(target, removes, journal).item;
  } catch (error) {
    return failed(target, removes, error);
  }
}

function attempt(target: Target, shown: SetupItem, removes: boolean, journal: Journal, amend: Amend): SetupItem {
  // Read again: an agent may have rewritten its file while the question was waiting.
  const { file, plan, item } = look(target, removes, journal);
  // guard: setup-as-shown
  if (item.change !== 'none' && !isDeepStrictEqual(item.diff, shown.diff))
    throw new Error('its entry for Candor has changed since the changes were shown');
  const { files } = journal;
  const next = [...files.filter(({ path }) => path !== target.path), ...(plan.record ? [plan.record] : [])];
  // The journal knows of an entry before it is there and until it has gone, so a kill leaves nothing unaccounted for.
  if (!removes) amend({ files: next });
  try {
    if (plan.text === null) deleteSettingsFile(file, recordOf(journal, target)?.made.folder);
    else if (plan.text !== undefined) writeSettingsFile(file, plan.text);
  } catch (error) {
    amend({ files });
    throw error;
  }
  if (removes) amend({ files: next });
  return item;
}

/** Makes the change that was shown, and no other. */
export function apply(shown: SetupItem, removes: boolean, journal: Journal, amend: Amend): SetupItem {
  if (shown.error) return shown;
  const target = { agent: shown.agent, path: shown.path };
  for (let count = 1; ; count++) {
    try {
      return attempt(target, shown, removes, journal, amend);
    } catch (error) {
      if (!(error instanceof ChangedMeanwhile) || count === ATTEMPTS) return failed(target, removes, error);
    }
  }
}
