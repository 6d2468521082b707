// A source that no longer starts with what was recorded goes on as a new generation.
import type { Source } from '../../protocol/ledger-results.ts';
import type { Ledger } from '../context.ts';
import { OWN_SESSION } from '../header.ts';
import { Chain } from '../store/chain.ts';
import { forgetMeetings } from '../store/records.ts';
import { findSource, type SourceRow, saveSource, toSource } from '../store/sources.ts';

/** `source` has its new generation already. */
export function noteGeneration(chain: Chain, { key, id, generation }: SourceRow, why: string): void {
  forgetMeetings(chain.db, key);
  chain.note(OWN_SESSION, `Source ${id} starts generation ${generation}, because ${why}.`, {
    type: 'generation',
    source: id,
    generation,
  });
}

/** Has the next catch-up read the file from its start, as a new generation. */
export function restart(chain: Chain, old: SourceRow, because: string): SourceRow {
  const why = 'it is to be read again from its start';
  const next = { generation: old.generation + 1, revision: old.revision + 1, offset: 0, stamp: null, is_followed: 1 };
  const source = saveSource(chain.db, { ...old, ...next, state: 'behind', why, is_gap: 1 });
  noteGeneration(chain, source, because);
  return source;
}

export function rebaseline({ db }: Ledger, name: string, path: string): Source {
  return Chain.extend(db, (chain) => {
    const old = findSource(db, name, path);
    return toSource(restart(chain, old, `it was re-baselined after ${old.offset} bytes`));
  });
}
