import type { EventKind } from '../../../protocol/event.ts';
import type { Hit } from '../../../protocol/ledger-results.ts';
import { type Paging, pageAt, windowOf } from '../../../protocol/paging.ts';
import type { List } from '../../../protocol/results.ts';
import { hitsAmong, requireTerms } from '../../query/search.ts';
import { type Asking, eventsAt, noteMissingContent, type Place } from './asking.ts';
import { matching, type TeamFilter } from './filter.ts';

export async function search(
  asking: Asking,
  text: string,
  kind: EventKind | undefined,
  { agent, since, until, repo }: TeamFilter,
  paging: Paging,
): Promise<List<Hit>> {
  const { store, machines, lastDelivery } = asking;
  const terms = requireTerms(text);
  const window = windowOf(lastDelivery, paging);
  await noteMissingContent(asking);
  const { places, total } = await store.one<{ places: Place[] | null; total: number }>(
    `WITH found AS (
       SELECT machine, at AS position, time, slot FROM candor.matches($1, $2, $3, $4)
       WHERE machine = ANY ($5) AND delivery <= $6 AND time >= $7 AND time < $8 AND ($9::text IS NULL OR kind = $9)
         AND ($10::text IS NULL OR (machine, session) IN (SELECT machine, id FROM candor.sessions WHERE agent = $10))
     )
     SELECT (SELECT count(*) FROM found) AS total, (SELECT json_agg(page) FROM (
       SELECT machine, position FROM found ORDER BY time DESC, slot DESC, machine LIMIT nullif($11, -1) OFFSET $12
     ) page) AS places`,
    ...matching(terms, repo),
    ...[[...machines.keys()], window.size, since, until, kind ?? null, agent, window.limit, window.offset],
  );
  return pageAt(window, hitsAmong(await eventsAt(asking, places ?? []), terms), total);
}
