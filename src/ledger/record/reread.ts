// Reads a source again from its start, for what could not be stored the first time.
import { errorCode } from '../../platform/errors.ts';
import { START } from '../../spool/checkpoint.ts';
import type { Range } from '../../spool/frames.ts';
import { Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { reportFailure } from '../report.ts';
import { replayOf, type SourceRow } from '../store/sources.ts';
import { type Read, Reading } from './reading.ts';

export type Reread = Read & { range: Range };

/**
 * Gives each frame. With `isExact`, the file must still start with what was recorded, so that offsets mean what they
 * did. A file that cannot be read becomes a gap, and ends the frames.
 */
export function* reread(ledger: Ledger, source: SourceRow, { isExact }: { isExact: boolean }): Generator<Reread> {
  let spool: Spool | undefined;
  try {
    spool = Spool.open(source.path);
    const checked = isExact && spool.resume(replayOf(ledger.db, source)?.checkpoint ?? START);
    if (checked && 'changed' in checked) throw new Error(checked.why);
    const { reading, replay } = Reading.fromStart(ledger, spool, source);
    for (let frame = replay.next(); frame; frame = replay.next()) {
      if (isExact && frame.offset >= source.offset) return;
      yield { ...reading.read(frame), range: { offset: frame.offset, length: frame.length } };
    }
  } catch (error) {
    const cause =
      errorCode(error) === 'ENOENT' ? 'the file has gone' : reportFailure(ledger, 'rescan', source.path, error);
    ledger.remarks.gaps.push({ path: source.path, why: `cannot be read again: ${cause}` });
  } finally {
    spool?.close();
  }
}
