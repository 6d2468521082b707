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

export function rebaseline({ db }: Ledger, name: string, path: string): Source {
  return Chain.extend(db, (chain) => {
    const old = findSource(db, name, path);
    const why = 'it is to be read again from its start';
    const next = { generation: old.generation + 1, revision: old.revision + 1, offset: 0, stamp: null, is_followed: 1 };
    const source = saveSource(db, { ...old, ...next, state: 'behind', why, is_gap: 1 });
    noteGeneration(chain, source, `it was re-baselined after ${old.offset} bytes`);
    return toSource(source);
  });
}
