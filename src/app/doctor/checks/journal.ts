// The journal of `setup`. That it is damaged is the finding of this check only.
import type { Home } from '../../../platform/home.ts';
import { Problem } from '../../../protocol/problem.ts';
import { agentList } from '../../../protocol/render/installation.ts';
import { type Journal, readJournal } from '../../setup/journal.ts';
import { type Check, ok } from '../check.ts';

export const JOURNAL_UNREAD = 'the journal of `setup` cannot be read';

/** For other checks, which then say what they could not look at. */
export function journalIfSound(home: Home): Journal | undefined {
  try {
    return readJournal(home);
  } catch (error) {
    if (error instanceof Problem) return undefined;
    throw error;
  }
}

export const journal: Check = {
  name: 'setup',
  run(home) {
    const { recorded } = readJournal(home);
    return [ok(recorded.length > 0 ? `recording is on for ${agentList(recorded)}` : 'it has not turned recording on')];
  },
};
