// Claude Code's transcripts: a tree of records linked by `uuid`, with bookkeeping between them.
import type { JsonObject } from '../../../protocol/event.ts';
import type { Format, Recognition } from '../format.ts';
import { idOf, isObject, objectOf } from '../shared/json.ts';
import { subagentRecordIn } from './progress.ts';
import { ClaudeReader, initialState } from './reader.ts';
import { isAside, isBookkeeping, isLinked } from './records.ts';

/** How many records of no known type may come before the first of the conversation. */
const MAX_STRANGERS = 50;

/** Other agents, such as Qwen Code, link their records in the same way. Only what a record says tells them apart. */
function isConversation({ type, message, attachment, subtype, content, level }: JsonObject): boolean {
  if (type === 'attachment') return isObject(attachment);
  if (type === 'system') return typeof subtype === 'string' && typeof (content ?? level) === 'string';
  if (type !== 'user' && type !== 'assistant') return false;
  const said = objectOf(message).content;
  return typeof said === 'string' || (Array.isArray(said) && said.some((block) => idOf(objectOf(block).type)));
}

function recognise(records: Iterable<unknown>): Recognition {
  let [known, strangers] = [0, 0];
  for (const value of records) {
    const record = objectOf(value);
    const session = idOf(record.sessionId);
    const linked = subagentRecordIn(record) ?? record;
    // guard: look-alikes
    if (session && isLinked(linked) && isConversation(linked)) return { is: 'this', state: initialState(session) };
    if (isBookkeeping(record) || isAside(record)) known++;
    // A message in another form settles it, whatever follows.
    else if (isLinked(record) && isObject(record.message) && !('content' in record.message)) return { is: 'other' };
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
