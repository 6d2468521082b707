// Erases what an earlier version let in although `ledger.exclude` names it.
import type { Database } from '../../platform/sqlite.ts';
import type { Ledger } from '../context.ts';
import { destroy } from '../erase.ts';
import { ExclusionFilter } from '../exclusion/filter.ts';
import { excludedEvents } from '../exclusion/stored.ts';
import type { Exclusions } from '../exclusions.ts';
import { Chain } from '../store/chain.ts';
import { eventAt } from '../store/events.ts';
import { write } from '../store/file.ts';
import { placesOfSession } from '../store/listing.ts';
import { bodyIn, eraseQuarantine, quarantineAt, quarantinedLines } from '../store/quarantine.ts';
import { latestVersion } from '../store/records.ts';

/**
 * Every version has left out what an agent did in an excluded folder. So a session with such events was recorded before
 * the folder was excluded, and whether it goes is for the user to say.
 */
export async function predatesExclusion(db: Database, exclusions: Exclusions, session: string): Promise<boolean> {
  for (const { path, root, remote } of exclusions.isEmpty ? [] : placesOfSession(db, session)) {
    if (path === undefined) continue;
    if (exclusions.holds({ folder: path, id: { root, remote } }) || (await exclusions.holdsPlace(path))) return true;
  }
  return false;
}

/** Returns how many were erased. */
export async function eraseExcludedEvents(
  { db, remarks }: Ledger,
  exclusions: Exclusions,
  { id: session }: { id: string },
): Promise<number> {
  // guard: upgrade-spares-earlier
  if (await predatesExclusion(db, exclusions, session)) {
    remarks.notes.push(
      'sessions recorded before their folder was excluded are kept; `candor erase --repo` erases them',
    );
    return 0;
  }
  // guard: upgrade-exclusions
  const found = await excludedEvents(db, exclusions, session);
  if (found.size === 0) return 0;
  return Chain.extend(db, (chain) => {
    // Another process may have erased or rescanned some meanwhile.
    const held = [...found].map((position) => latestVersion(db, position)).filter((at) => eventAt(db, at).content);
    const events = new Map(held.length > 0 ? [[session, held]] : []);
    return destroy(chain, { events, count: held.length, quarantined: [] }, 'exclusion').erased;
  });
}

export async function eraseExcludedLines({ db }: Ledger, exclusions: Exclusions): Promise<void> {
  for (const { key } of exclusions.isEmpty ? [] : quarantinedLines(db)) {
    const { text } = bodyIn(quarantineAt(db, key) ?? { body: null });
    if (text && (await new ExclusionFilter(exclusions).judgeLine(text))) write(db, () => eraseQuarantine(db, key));
  }
}
