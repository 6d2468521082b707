// Nothing erased comes back. Fingerprints see to that only for the events that the earlier reader made, and today's
// reader makes others of the same records. So a change is dropped wherever it could hold erased text.
import type { Database } from '../../platform/sqlite.ts';
import { addRecord, findRecord } from '../store/records.ts';
import type { Entry, Plan, Recorded } from './plan.ts';

/** A shorter text stands in too many others by chance. */
const DISTINCT_CHARACTERS = 12;

const isErased = (event: Recorded | undefined): event is Recorded => event?.state === 'erased';

/** By offset, the erased event that a record gave. A record that gave no event goes with the one before or after it. */
function erasedRecords({ entries, sessions }: Plan): Map<number, Recorded> {
  const located = [...sessions.values()]
    .flat()
    .filter(({ state, offset }) => state !== 'superseded' && offset !== undefined);
  const given = [
    ...located.map((event) => ({ offset: event.offset as number, event })),
    ...entries.flatMap(({ offset, recorded: event }) => (event ? [{ offset, event }] : [])),
  ];
  const erased = new Map(given.flatMap(({ offset, event }) => (isErased(event) ? [[offset, event] as const] : [])));
  const withEvent = new Set(given.map(({ offset }) => offset));
  const offsets = [...new Set([...withEvent, ...entries.map(({ offset }) => offset)])].sort((a, b) => a - b);
  for (const inOrder of [offsets, offsets.toReversed()]) {
    let neighbour: Recorded | undefined;
    for (const offset of inOrder) {
      if (withEvent.has(offset)) neighbour = erased.get(offset);
      else if (neighbour) erased.set(offset, neighbour);
    }
  }
  return erased;
}

/** Tells the entries that no earlier version has read: the latest, and those of a fork after its shared history. */
function newEntries({ entries, sizeAtUpgrade }: Plan, sourced: Recorded[]): (entry: Entry) => boolean {
  const earlier = sourced.filter(({ slot }) => slot < sizeAtUpgrade);
  // What today's version recorded and erased is known by its fingerprints.
  if (!earlier.some(isErased)) return () => true;
  const lastTime = earlier.reduce((latest, { time }) => Math.max(latest, time), 0);
  const lastKnown = entries.findLast(({ recorded }) => recorded && recorded.slot < sizeAtUpgrade)?.offset ?? -1;
  const known = new Set<string | undefined>(earlier.map(({ session }) => session));
  // A subagent's id starts with its parent's.
  const isKnown = (session: string): boolean => known.has(session) || known.has(session.split('/')[0]);
  return ({ time, offset, session }) => time > lastTime || (offset > lastKnown && !isKnown(session));
}

/** Takes out of the plan what could bring erased content back, and what was to be retracted in exchange for that. */
export function spareErased(plan: Plan): void {
  const { entries, retracted, sessions, hasChanged } = plan;
  const sourced = [...sessions.values()].flat().filter(({ fingerprint }) => fingerprint !== undefined);
  if (!sourced.some(isErased)) return;
  const byOffset = erasedRecords(plan);
  const erasedEntries = entries.filter(({ offset }) => byOffset.has(offset));
  const byKey = (keyOf: (entry: Entry) => string | undefined): Map<string | undefined, Recorded | undefined> =>
    new Map(erasedEntries.filter(keyOf).map((entry) => [keyOf(entry), byOffset.get(entry.offset)]));
  const [byId, byCall, byText] = [
    byKey(({ id }) => id),
    byKey(({ callId }) => callId),
    byKey(({ opening }) => opening),
  ];
  const texts = [...byText.keys()].filter((text = '') => text.length >= DISTINCT_CHARACTERS) as string[];
  const quoted = ({ opening, change }: Entry): Recorded | undefined =>
    byText.get(texts.find((text) => change?.item.draft.text.includes(text)) ?? opening);
  // Nothing shows which records such an event came from, so any may have. A fork lacks its original's later ones.
  const inFile = new Set(entries.map(({ session }) => session));
  const unplaced = sourced.find(
    (event) => isErased(event) && event.offset === undefined && (event.isOwn || inFile.has(event.session)),
  );
  const isNew = hasChanged ? newEntries(plan, sourced) : () => false;

  const spared = new Set<number | undefined>(byOffset.keys());
  for (const entry of entries) {
    if (!entry.change || isNew(entry)) continue;
    const source = unplaced ?? byOffset.get(entry.offset);
    // An event that the ledger holds already says the same thing, erased elsewhere or not.
    entry.erasedWith =
      source ?? (entry.recorded ? undefined : (byId.get(entry.id) ?? byCall.get(entry.callId) ?? quoted(entry)));
    if (entry.erasedWith) spared.add(entry.offset);
  }
  for (const entry of entries) {
    if (!entry.change || !spared.has(entry.offset) || (hasChanged && !entry.erasedWith)) continue;
    entry.erasedWith ??= entries.find((each) => each.offset === entry.offset && each.erasedWith)?.erasedWith;
    entry.change = undefined;
  }
  const stays = new Set(entries.flatMap(({ recorded, erasedWith }) => (erasedWith ? [recorded] : [])));
  for (const event of retracted) if (unplaced || stays.has(event) || spared.has(event.offset)) retracted.delete(event);
}

/** Makes the drafts that were dropped known as erased, so that a copy or a new generation does not record them. */
export function keepErased(db: Database, { entries }: Plan): void {
  const counts = new Map<string, number>();
  for (const { id, fingerprint, recorded, erasedWith } of entries) {
    if (!recorded && !erasedWith) continue;
    const occurrence = id === undefined ? (counts.get(fingerprint) ?? 0) + 1 : 1;
    counts.set(fingerprint, occurrence);
    if (erasedWith && findRecord(db, fingerprint, occurrence) === undefined)
      addRecord(db, fingerprint, occurrence, erasedWith.slot);
  }
}
