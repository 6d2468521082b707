// Claude Code's transcripts: a tree of records linked by `uuid`, with bookkeeping between them.
import type { Format, Recognition } from '../format.ts';
import { idOf, objectOf } from '../shared/json.ts';
import { ClaudeReader, initialState } from './reader.ts';
import { isAside, isBookkeeping, isLinked } from './records.ts';

/** How many records of no known type may come before the first of the conversation. */
const MAX_STRANGERS = 50;

function recognise(records: Iterable<unknown>): Recognition {
  let [known, strangers] = [0, 0];
  for (const value of records) {
    const record = objectOf(value);
    const session = idOf(record.sessionId);
    if (isBookkeeping(record) || isAside(record)) known++;
    else if (session && isLinked(record)) return { is: 'this', state: initialState(session) };
    else if (++strangers > MAX_STRANGERS) return { is: 'other' };
  }
  return known > strangers ? { is: 'undecided', why: 'it holds only bookkeeping so far' } : { is: 'other' };
}

export const claude: Format = {
  name: 'claude',
  kind: 'transcript',
  recognise,
  open: (context) => new ClaudeReader(context),
};
