// Reads quarantined lines again. One that a later build understands becomes events.
import { append as addTo } from '../../platform/collections.ts';
import { append, type Item } from '../append.ts';
import type { Ledger } from '../context.ts';
import { candidateOf } from '../exclusion/filter.ts';
import { exclusionsOf } from '../exclusions.ts';
import { situate } from '../situate.ts';
import { quarantineAt, quarantinedLines, releaseQuarantine } from '../store/quarantine.ts';
import { type SourceRow, sourceNamed } from '../store/sources.ts';
import { filterForRereading } from './first-place.ts';
import { formatNamed, timeOf } from './reading.ts';
import { reread } from './reread.ts';

type Line = ReturnType<typeof quarantinedLines>[number];

/** Another process has released or erased the line. */
class Taken extends Error {}

async function release(ledger: Ledger, source: SourceRow, line: Line, items: Item[]): Promise<number | undefined> {
  const { db } = ledger;
  const { kind, name } = formatNamed(source.format as string);
  const begin = (): SourceRow => {
    if (quarantineAt(db, line.key)?.state !== line.state) throw new Taken();
    releaseQuarantine(db, line.key);
    return source;
  };
  try {
    const { events } = await append(ledger, { entryPoint: kind, agent: name, items, bad: [], begin });
    return events.filter(({ outcome }) => outcome === 'added' || outcome === 'conflict').length;
  } catch (error) {
    if (error instanceof Taken) return undefined;
    throw error;
  }
}

export async function retryQuarantine(ledger: Ledger): Promise<{ released: number; added: number }> {
  const bySource = new Map<string, Line[]>();
  // What was erased must not come back.
  for (const line of quarantinedLines(ledger.db)) if (line.state !== 'erased') addTo(bySource, line.id, line);
  const exclusions = await exclusionsOf(ledger);
  const totals = { released: 0, added: 0 };
  for (const [id, lines] of bySource) {
    const source = sourceNamed(ledger.db, id) as SourceRow;
    const waiting = new Map(
      lines.filter(({ generation }) => generation === source.generation).map((line) => [line.offset, line]),
    );
    if (waiting.size === 0) continue;
    const filter = await filterForRereading(ledger, exclusions, source);
    for (const read of reread(ledger, source, { isExact: true })) {
      if ('why' in read) {
        await filter.judgeLine(read.text);
        continue;
      }
      const line = waiting.get(read.range.offset);
      const items: Item[] = [];
      for (const draft of read.drafts) {
        // The filter sees every draft, since it judges each by those before it.
        if ((await filter.judge(candidateOf(draft))) || !line) continue;
        const said = await situate(ledger.repositories, draft);
        items.push({ draft, said, time: timeOf(draft) ?? line.time, range: draft.range ?? read.range });
      }
      if (!line) continue;
      const added = await release(ledger, source, line, items);
      totals.released += Number(added !== undefined);
      totals.added += added ?? 0;
    }
  }
  return totals;
}
