// A copy, a fork or a new generation of a transcript may repeat records that an earlier version read and the user
// erased. Today's reader makes events of them that no fingerprint knows, unless the original was read again first.
import { counted } from '../../protocol/render/words.ts';
import { Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import type { Exclusions } from '../exclusions.ts';
import type { Target } from '../record/discover.ts';
import { identify } from '../record/identify.ts';
import { write } from '../store/file.ts';
import { sourceAt } from '../store/sources.ts';
import { compareFile } from './compare-file.ts';
import { keepErased } from './erased.ts';

/** Before a file is recorded from its start, makes what it would bring back known as erased. */
export async function keepErasedOut(ledger: Ledger, exclusions: Exclusions, target: Target): Promise<void> {
  const { db, remarks } = ledger;
  const spool = Spool.open(target.path);
  try {
    const start = db.snapshot(() => identify(db, spool, target, sourceAt(db, target.path)));
    if (start.is !== 'ready' || start.source.offset > 0 || start.format.kind !== 'transcript') return;
    // The recording itself reports what is wrong with the file.
    const quiet = { ...ledger, remarks: { notes: [], gaps: [], fileGaps: [] } };
    const { plan } = await compareFile(quiet, exclusions, spool, start);
    const dropped = plan.entries.filter(({ erasedWith, recorded }) => erasedWith && !recorded).length;
    if (dropped === 0) return;
    // guard: upgrade-tombstones, upgrade-repeated-records
    write(db, () => keepErased(db, plan));
    remarks.notes.push(`${counted(dropped, 'event')} of ${target.path} left out, which could hold erased text`);
  } finally {
    spool.close();
  }
}
