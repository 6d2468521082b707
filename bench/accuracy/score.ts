// Scores answers against the oracle. A site that the oracle cannot settle counts neither for nor against.
import type { Index, Site } from '../../src/library/index.ts';
import { errorCode } from '../../src/platform/errors.ts';
import type { Called, Mention, Oracle, Place } from './oracle.ts';

export interface Fault {
  /** A true call that is `missed` or `only-possible`; a false site that is certain (`wrong`) or possible (`noisy`). */
  kind: 'missed' | 'only-possible' | 'wrong' | 'noisy';
  place: Place;
  called: Called;
}

export interface Score {
  /** The true calls. */
  calls: number;
  /** The share of certain sites that are right. */
  precision: number;
  /** The certain sites that the compiler cannot settle, which `precision` leaves out. */
  unsettled: number;
  /** The share of true calls that are listed as certain. */
  certainRecall: number;
  /** The same, of the calls of methods. */
  methodRecall: number;
  /** The share of true calls that are listed at all. */
  listedRecall: number;
  /** Wrong possible sites per true call. */
  noise: number;
  faults: Fault[];
}

function judge(here: Mention[], called: Called): 'right' | 'wrong' | 'unsettled' {
  if (here.some(({ target }) => target === called.id)) return 'right';
  const mayReach = ({ name, isOpen, isMethod, inherits }: Mention): boolean =>
    name === called.name && (isOpen || (isMethod && (inherits || called.inherits)));
  return here.some(mayReach) ? 'unsettled' : 'wrong';
}

const placesOf = (sites: Site[]): Set<Place> => new Set(sites.map(({ path, line }) => `${path}:${line}`));

/** Every call of a definition that Candor does not know is missed. */
async function sitesOf(index: Index, { id }: Called): Promise<Site[]> {
  try {
    return (await index.callers(id, { all: true })).result.items;
  } catch (error) {
    if (errorCode(error) === 'no-such-symbol') return [];
    throw error;
  }
}

export async function score(oracle: Oracle, index: Index): Promise<Score> {
  const judged = new Set(oracle.judged);
  const faults: Fault[] = [];
  const certainSites = { right: 0, unsettled: 0 };
  for (const called of oracle.definitions) {
    const sites = (await sitesOf(index, called)).filter(({ path }) => judged.has(path));
    const listed = placesOf(sites);
    const certain = placesOf(sites.filter(({ confidence }) => confidence === 'certain'));
    for (const places of called.calls) {
      if (places.some((place) => certain.has(place))) continue;
      const kind = places.some((place) => listed.has(place)) ? 'only-possible' : 'missed';
      faults.push({ kind, place: places[0] as Place, called });
    }
    for (const place of listed) {
      const verdict = judge(oracle.mentions[place] ?? [], called);
      if (verdict === 'wrong') faults.push({ kind: certain.has(place) ? 'wrong' : 'noisy', place, called });
      else if (certain.has(place)) certainSites[verdict]++;
    }
  }
  const callsOf = (definitions: Called[]): number => definitions.reduce((sum, { calls }) => sum + calls.length, 0);
  const of = (...kinds: Fault['kind'][]): Fault[] => faults.filter(({ kind }) => kinds.includes(kind));
  const calls = callsOf(oracle.definitions);
  const methodCalls = callsOf(oracle.definitions.filter(({ isMethod }) => isMethod));
  const uncertain = of('missed', 'only-possible');
  return {
    calls,
    precision: certainSites.right / (certainSites.right + of('wrong').length),
    unsettled: certainSites.unsettled,
    certainRecall: (calls - uncertain.length) / calls,
    methodRecall: (methodCalls - uncertain.filter(({ called }) => called.isMethod).length) / methodCalls,
    listedRecall: (calls - of('missed').length) / calls,
    noise: of('noisy').length / calls,
    faults,
  };
}
