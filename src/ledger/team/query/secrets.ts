import type { Detection } from '../../../protocol/event.ts';
import type { SecretsResult } from '../../../protocol/ledger-results.ts';
import { type Paging, paginateBy, withItems } from '../../../protocol/paging.ts';
import { counted } from '../../../protocol/render/words.ts';
import { parseHeader } from '../../audit.ts';
import type { Content, StoredFinding } from '../../content.ts';
import { contextsIn, findingIn, likeliestFirst } from '../../query/secrets.ts';
import { parseStored } from '../../store/events.ts';
import { tampered } from '../../store/tree.ts';
import { type Asking, IS_ERASED } from './asking.ts';

interface Row {
  machine: number;
  position: number;
  event: string;
  header: Buffer;
  detection: Detection['state'];
  findings: StoredFinding[] | null;
}

/** By event. Only the page's contents are fetched, one at a time, because each may be large. */
async function contextsAt(store: Asking['store'], rows: Row[]): Promise<Map<Row, Map<string, string>>> {
  const contexts = new Map<Row, Map<string, string>>();
  for (const row of new Set(rows)) {
    const { machine, position, event } = row;
    const sql = 'SELECT body FROM candor.contents WHERE machine = $1 AND position = $2';
    const [held] = await store.all<{ body: Buffer }>(sql, machine, position);
    contexts.set(row, contextsIn(held && parseStored<Content>(held.body, event, position)));
  }
  return contexts;
}

/** A header says how its scan ended, so a secret is counted even where its content cannot be read. */
export async function secrets(
  { store, machines, remarks }: Asking,
  allow: string[],
  paging: Paging,
): Promise<SecretsResult> {
  const rows = await store.all<Row>(
    `SELECT machine, position, encode(id, 'hex') AS event, header, detection, facts -> 'findings' AS findings
     FROM candor.events e LEFT JOIN candor.contents USING (machine, position)
     WHERE detection <> 'clean' AND machine = ANY ($1) AND NOT ${IS_ERASED} ORDER BY machine, position`,
    [...machines.keys()],
  );
  const all = likeliestFirst(
    rows.flatMap((row) => {
      const header = parseHeader(row.header);
      if (!header) throw tampered(`Event ${row.event} no longer has a header.`);
      return (row.findings ?? []).map((each) => ({ ...each, row, header }));
    }),
  );
  const listed = all.filter(({ id }) => !allow.includes(id));
  const unscanned = rows.filter(({ detection }) => detection === 'failed').length;
  const lines = [...machines.values()].reduce((sum, { uncleanLines }) => sum + uncleanLines, 0);
  const withheld = lines + rows.filter(({ detection, findings }) => detection === 'found' && !findings).length;
  if (withheld > 0)
    remarks.gaps.push({
      path: store.name,
      why: `${counted(withheld, 'event or line', 'events or lines')} with secrets cannot be read here`,
    });
  const page = paginateBy(listed, paging, ({ row, id }) => `${row.event} ${id}`);
  const contexts = await contextsAt(
    store,
    page.items.map(({ row }) => row),
  );
  const described = withItems(page, ({ row, header, ...finding }) => ({
    ...findingIn(row.event, header, finding, contexts.get(row) as Map<string, string>),
    machine: machines.get(row.machine)?.name,
  }));
  return { ...described, unscanned, oversized: 0, allowed: all.length - listed.length, withheld };
}
