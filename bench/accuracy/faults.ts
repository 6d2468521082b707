// Faults as lines of text.
import type { Called } from './oracle.ts';
import type { Fault } from './score.ts';

const NOISIEST_LISTED = 20;

const describeFault = ({ kind, place, called }: Fault): string => `${kind} ${place} -> ${called.name} ${called.id}`;

/** The definitions with the most wrong possible sites. */
function noisiest(faults: Fault[]): string[] {
  const counts = new Map<Called, number>();
  for (const { kind, called } of faults) if (kind === 'noisy') counts.set(called, (counts.get(called) ?? 0) + 1);
  return [...counts]
    .sort(([, a], [, b]) => b - a)
    .slice(0, NOISIEST_LISTED)
    .map(([{ name, id }, count]) => `${count} wrong possible sites -> ${name} ${id}`);
}

/** Wrong possible sites are too many to list one by one. */
export function listFaults(faults: Fault[]): string[] {
  const kinds: Fault['kind'][] = ['wrong', 'missed', 'only-possible'];
  const sites = kinds.flatMap((listed) => faults.filter(({ kind }) => kind === listed));
  return [...sites.map(describeFault), ...noisiest(faults)];
}
