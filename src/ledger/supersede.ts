// Nothing stored is updated. A better scan or reading of an event is a new event, which replaces the old one's content.
import { counted } from '../protocol/render/words.ts';
import type { Notes, Said } from './content.ts';
import type { Run } from './header.ts';
import type { Scanned, Screen } from './screen.ts';
import type { Chain } from './store/chain.ts';
import type { Stored } from './store/events.ts';
import { forgetRecord } from './store/records.ts';

/** Returns the new event's id. `changes` replace the old one's notes, whose findings are redacted in `scanned` already. */
export function addVersion(
  chain: Chain,
  screen: Screen,
  { header, content }: Stored,
  scanned: Scanned<Said>,
  changes: Partial<Notes> = {},
): string {
  const { parent = null, usage, conflictsWith, findings: earlier } = { ...content, ...changes };
  const position = chain.nextPosition;
  const { value, detection, withholding, ...findings } = screen.settle({ position }, scanned, earlier);
  const { session, kind, time, origin, agent, source, capture } = header;
  return chain.add(
    { session, kind, time, origin, agent, source, capture, detection, withholding, supersedes: header.position },
    { ...value, parent, usage, conflictsWith, ...findings },
  );
}

/** Returns the new event's position, or undefined if the scan failed or adds nothing, and the old event stands. */
export function supersede(chain: Chain, screen: Screen, stored: Stored, scanned: Scanned<Said>): number | undefined {
  const { header, content, state } = stored;
  const { scan } = scanned;
  if (scan.state === 'failed') screen.fail({ position: header.position }, scan.error);
  if (!content || scan.state === 'failed' || (scan.state === 'clean' && state === 'scanned')) return undefined;
  const position = chain.nextPosition;
  addVersion(chain, screen, stored, scanned);
  return position;
}

export interface Retractable {
  slot: number;
  /** Of its latest version. */
  position: number;
  fingerprint: string | undefined;
}

/** Destroys events that have no successor, and adds the note that accounts for them. `runs` hold no other event. */
export function retractEvents(chain: Chain, session: string, events: Retractable[], runs: Run[]): void {
  for (const { position, slot, fingerprint } of events.toSorted((a, b) => b.slot - a.slot)) {
    chain.destroy(session, position, 'superseded');
    forgetRecord(chain.db, fingerprint as string, slot);
  }
  const text = `Retracted ${counted(events.length, 'event')} that an earlier version had misread or should have left out.`;
  chain.note(session, text, { type: 'retraction', events: events.length }, { erases: runs, retracts: true });
}
