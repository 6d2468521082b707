// Turns a source's frames into what is to be stored of them, a batch at a time.
import type { Frame } from '../../spool/frames.ts';
import type { BadLine, Item } from '../append.ts';
import type { Ledger } from '../context.ts';
import { candidateOf, type ExclusionFilter } from '../exclusion/filter.ts';
import { takeBackCall } from '../exclusion/kept.ts';
import type { Draft, Format } from '../formats/format.ts';
import { situate } from '../situate.ts';
import type { BatchSize } from './batch-size.ts';
import { type Reading, timeOf } from './reading.ts';

export interface Gathered {
  items: Item[];
  bad: BadLine[];
  excluded: number;
  /** Of every draft, also of those that were excluded. */
  sessions: Set<string>;
  isLast: boolean;
}

export interface Input {
  format: Format;
  frames: { next(): Frame | undefined };
  reading: Reading;
  filter: ExclusionFilter;
  /** When the file was last written. */
  mtimeMs: number;
}

/** Nothing of an excluded place is kept, not even a finding. */
const asExcluded = ({ offset, length, why, time }: BadLine): BadLine => ({ offset, length, why, time, text: '' });

/** Takes the place of what a person asked. Without it, the edits that follow would be put down to the prompt before. */
function standInFor({ session, id, parent, time, setting, range }: Draft): Draft {
  const text = '[left out of the ledger for naming an excluded place]';
  const said = { kind: 'system', text, data: { type: 'excluded', author: 'human' } } as const;
  // Its id is its own, so that the prompt can still be recorded once the exclusion is lifted.
  return { ...said, session, id: id && `${id}:excluded`, version: 'excluded', parent, time, setting, range };
}

export class Gatherer {
  /** `time` is that of the last event that had one. */
  constructor(
    private readonly ledger: Ledger,
    private readonly input: Input,
    public time?: number,
  ) {}

  async next(most: BatchSize): Promise<Gathered> {
    const { format, frames, reading, filter, mtimeMs } = this.input;
    const batch: Gathered = { items: [], bad: [], excluded: 0, sessions: new Set(), isLast: false };
    // A record with no time was written no later than its file was.
    const now = (): number => this.time ?? Math.max(0, Math.min(Date.now(), Math.floor(mtimeMs)));
    for (let bytes = 0; bytes < most.bytes && batch.items.length + batch.bad.length < most.items; ) {
      const frame = frames.next();
      if (!frame) return { ...batch, isLast: true };
      const range = { offset: frame.offset, length: frame.length };
      bytes += frame.length;
      const read = reading.read(frame);
      if ('why' in read) {
        const isTextless = filter.isInside === undefined && format.kind === 'transcript';
        const isOversized = 'why' in frame && frame.text === '';
        const line = { ...range, ...read, time: now(), isTextless, isOversized };
        batch.bad.push((await filter.judgeLine(read.text)) ? asExcluded(line) : line);
        continue;
      }
      for (const draft of read.drafts) {
        batch.sessions.add(draft.session);
        this.time = timeOf(draft) ?? this.time;
        const reason = await filter.judge(candidateOf(draft));
        if (reason) {
          const calls = takeBackCall(batch.items, (item) => item.draft, draft).length;
          filter.count(calls);
          batch.excluded += 1 + calls;
          if (reason === 'inside' || draft.data.author !== 'human') continue;
        }
        const kept = reason ? standInFor(draft) : draft;
        const said = await situate(this.ledger.repositories, kept);
        batch.items.push({ draft: kept, said, time: now(), range: draft.range ?? range });
      }
    }
    return batch;
  }
}
