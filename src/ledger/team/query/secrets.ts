import type { Detection } from '../../../protocol/event.ts';
import type { SecretsResult } from '../../../protocol/ledger-results.ts';
import { type Paging, paginateBy } from '../../../protocol/paging.ts';
import { counted } from '../../../protocol/render/words.ts';
import { parseHeader } from '../../audit.ts';
import type { StoredFinding } from '../../content.ts';
import { byRule, findingIn } from '../../query/secrets.ts';
import { tampered } from '../../store/tree.ts';
import { type Asking, IS_ERASED } from './asking.ts';

interface Row {
  machine: number;
  event: string;
  header: Buffer;
  detection: Detection['state'];
  findings: StoredFinding[] | null;
}

/** A header says how its scan ended, so a secret is counted even where its content cannot be read. */
export async function secrets(
  { store, machines, remarks }: Asking,
  allow: string[],
  paging: Paging,
): Promise<SecretsResult> {
  const rows = await store.all<Row>(
    `SELECT machine, encode(id, 'hex') AS event, header, detection, facts -> 'findings' AS findings
     FROM candor.events e LEFT JOIN candor.contents USING (machine, position)
     WHERE detection <> 'clean' AND machine = ANY ($1) AND NOT ${IS_ERASED} ORDER BY machine, position`,
    [...machines.keys()],
  );
  const all = rows.flatMap(({ machine, event, header: bytes, findings }) => {
    const header = parseHeader(bytes);
    if (!header) throw tampered(`Event ${event} no longer has a header.`);
    return (findings ?? []).map((each) => ({
      ...findingIn(event, header, each),
      machine: machines.get(machine)?.name,
    }));
  });
  const listed = all.filter(({ id }) => !allow.includes(id)).sort(byRule);
  const unscanned = rows.filter(({ detection }) => detection === 'failed').length;
  const lines = [...machines.values()].reduce((sum, { uncleanLines }) => sum + uncleanLines, 0);
  const withheld = lines + rows.filter(({ detection, findings }) => detection === 'found' && !findings).length;
  if (withheld > 0)
    remarks.gaps.push({
      path: store.name,
      why: `${counted(withheld, 'event or line', 'events or lines')} with secrets cannot be read here`,
    });
  const page = paginateBy(listed, paging, ({ event, id }) => `${event} ${id}`);
  return { ...page, unscanned, oversized: 0, allowed: all.length - listed.length, withheld };
}
