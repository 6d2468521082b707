// The first frames of a source, read once however many formats ask whether it is theirs.
import { endOf, type Frame, type Range } from './frames.ts';
import type { Replay } from './replay.ts';

const MAX_RECORDS = 200;
/** Bounds the look at a file that has few records or none. */
const MAX_FRAMES = 10_000;
const MAX_BYTES = 128 * 1024 * 1024;
/** Records that start later are parsed again when asked for, rather than held. */
const KEPT_BYTES = 4 * 1024 * 1024;

interface Sampled extends Range {
  /** Absent for a bad frame. */
  load?: () => unknown;
}

export class Sample {
  private readonly frames: Sampled[] = [];

  constructor(
    private readonly replay: Replay,
    private readonly recall: (range: Range) => unknown,
  ) {}

  get first(): Range | undefined {
    return this.frameAt(0);
  }

  *records(): Generator<unknown, void> {
    for (let index = 0, count = 0; index < MAX_FRAMES && count < MAX_RECORDS; index += 1) {
      const frame = this.frameAt(index);
      if (!frame) return;
      if (frame.load) {
        count += 1;
        yield frame.load();
      }
      if (endOf(frame) >= MAX_BYTES) return;
    }
  }

  private frameAt(index: number): Sampled | undefined {
    const frame = index === this.frames.length && this.replay.next();
    if (frame) this.frames.push(this.sampled(frame));
    return this.frames[index];
  }

  private sampled(frame: Frame): Sampled {
    const range = { offset: frame.offset, length: frame.length };
    if (!('record' in frame)) return range;
    return { ...range, load: range.offset < KEPT_BYTES ? () => frame.record : this.recall.bind(undefined, range) };
  }
}
