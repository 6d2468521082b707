// Nothing stored is updated. A better scan of an event is a new event, which replaces the old one's content.
import type { Said } from './content.ts';
import type { Scanned, Screen } from './screen.ts';
import type { Chain } from './store/chain.ts';
import type { Stored } from './store/events.ts';

/** Returns the new event's position, or undefined if the scan failed or adds nothing, and the old event stands. */
export function supersede(
  chain: Chain,
  screen: Screen,
  { header, content, state }: Stored,
  scanned: Scanned<Said>,
): number | undefined {
  const { scan } = scanned;
  if (scan.state === 'failed') screen.fail({ position: header.position }, scan.error);
  if (!content || scan.state === 'failed' || (scan.state === 'clean' && state === 'scanned')) return undefined;

  const position = chain.nextPosition;
  const { value, detection, withholding, ...findings } = screen.settle({ position }, scanned, content.findings);
  const { session, kind, time, origin, agent, source, capture } = header;
  const { parent, usage, conflictsWith } = content;
  chain.add(
    { session, kind, time, origin, agent, source, capture, detection, withholding, supersedes: header.position },
    { ...value, parent, usage, conflictsWith, ...findings },
  );
  return position;
}
