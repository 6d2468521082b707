// How a source stands against its file, found without recording anything.
import { errorCode, errorMessage } from '../../platform/errors.ts';
import type { Database } from '../../platform/sqlite.ts';
import { Spool } from '../../spool/spool.ts';
import type { SourceRow } from '../store/sources.ts';
import type { Target } from './discover.ts';
import { identify } from './identify.ts';

export function lookAt(db: Database, target: Target, known: SourceRow): SourceRow {
  const behind = (why: string | undefined): SourceRow => ({
    ...known,
    state: why ? 'behind' : 'current',
    why: why ?? null,
    is_gap: Number(Boolean(why)),
  });
  let spool: Spool | undefined;
  try {
    spool = Spool.open(known.path);
    const plan = identify(db, spool, target, known);
    if (plan.is !== 'ready') return { ...plan.source, id: known.id, path: known.path };
    if (plan.rewrite) return behind('its agent has rewritten it');
    return behind(plan.replay.next() ? 'it has records that are not recorded yet' : plan.replay.heldBack);
  } catch (error) {
    return behind(`it cannot be read: ${errorCode(error) ?? errorMessage(error)}`);
  } finally {
    spool?.close();
  }
}
