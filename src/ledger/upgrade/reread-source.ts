// Reads one source again with today's reader, and corrects what the ledger holds of it in one transaction.
import { isMissing } from '../../platform/errors.ts';
import { Spool } from '../../spool/spool.ts';
import type { Ledger } from '../context.ts';
import { type Exclusions, excludedFiles } from '../exclusions.ts';
import { restart } from '../record/generations.ts';
import { isLedgerTrouble } from '../record/pass.ts';
import { formatNamed, recognise } from '../record/reading.ts';
import { reportFailure } from '../report.ts';
import { Chain } from '../store/chain.ts';
import { write } from '../store/file.ts';
import { type ReplayState, replayOf, type SourceRow, saveReplay, saveSource, sourceNamed } from '../store/sources.ts';
import { markReread } from '../store/upgrade-state.ts';
import { compareFile } from './compare-file.ts';
import { type Corrections, correct } from './correct.ts';
import { predatesExclusion } from './excluded.ts';

const NO_CORRECTIONS: Corrections = { added: 0, corrected: 0, retracted: 0 };

/** It is `later` for a file that has gone or changed, until a catch-up has found out what became of it. */
export type Outcome = Corrections | 'later' | 'unreadable';

function leaveAsItIs({ db }: Ledger, { key }: SourceRow): Outcome {
  write(db, () => markReread(db, key));
  return NO_CORRECTIONS;
}

async function reread(ledger: Ledger, exclusions: Exclusions, source: SourceRow, spool: Spool): Promise<Outcome> {
  const { db } = ledger;
  const format = formatNamed(source.format as string);
  const earlier = replayOf(db, source) as ReplayState;
  const hasChanged = 'changed' in spool.resume(earlier.checkpoint);
  const isUnmoved = (): boolean => sourceNamed(db, source.id)?.revision === source.revision;
  const found = recognise(spool, source.path, format.name);
  if (found.is !== 'this') {
    if (hasChanged) return leaveAsItIs(ledger, source);
    return Chain.extend(db, (chain) => {
      if (!isUnmoved()) return 'later';
      restart(chain, source, `it is not in the format ${format.name} after all`);
      markReread(db, source.key);
      return NO_CORRECTIONS;
    });
  }
  if (hasChanged) return 'later';

  const start = { source, format, reader: found.state };
  const { comparison, plan, states } = await compareFile(ledger, exclusions, spool, start, earlier);
  for (const session of plan.sessions.keys())
    if (await predatesExclusion(db, exclusions, session)) return leaveAsItIs(ledger, source);

  return Chain.extend(db, (chain) => {
    if (!isUnmoved() || !comparison.isStillTrue()) return 'later';
    const corrections = correct(chain, comparison.screen, source, plan);
    saveSource(db, { ...source, revision: source.revision + 1 });
    saveReplay(db, source.key, { checkpoint: earlier.checkpoint, ...states });
    markReread(db, source.key);
    return corrections;
  });
}

export async function rereadSource(ledger: Ledger, exclusions: Exclusions, source: SourceRow): Promise<Outcome> {
  const isTranscript = source.offset > 0 && formatNamed(source.format as string).kind === 'transcript';
  if (!isTranscript || excludedFiles(ledger)(source.path)) return leaveAsItIs(ledger, source);
  let spool: Spool | undefined;
  try {
    spool = Spool.open(source.path);
    return await reread(ledger, exclusions, source, spool);
  } catch (error) {
    if (isLedgerTrouble(error)) throw error;
    if (!spool && isMissing(error)) return 'later';
    const cause = reportFailure(ledger, 'transcript', source.path, error);
    const why = `cannot be read again after the upgrade: ${cause}; \`candor sources forget ${source.id}\` accepts that`;
    ledger.remarks.gaps.push({ path: source.path, why });
    return 'unreadable';
  } finally {
    spool?.close();
  }
}
