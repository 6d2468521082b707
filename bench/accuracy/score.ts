// Scores answers against the oracle. A site that the compiler cannot settle counts neither for nor against.
import type { Site } from '../../src/library/index.ts';
import type { Called, Mention, Oracle, Place } from './oracle.ts';

type Reported = Pick<Site, 'path' | 'line' | 'confidence'>;

export interface Score {
  /** The true calls. */
  calls: number;
  /** The share of certain sites that are right. */
  precision: number;
  /** The share of true calls that are listed as certain. */
  certainRecall: number;
  /** The share of true calls that are listed at all. */
  listedRecall: number;
  /** Wrong possible sites per true call. */
  noise: number;
  /** Each true call that is not listed, and each certain site that is wrong. */
  faults: string[];
}

function judge(here: Mention[], called: Called): 'right' | 'wrong' | 'unsettled' {
  if (here.some(({ target }) => target === called.id)) return 'right';
  const mayReach = ({ name, isOpen, isMethod, inherits }: Mention): boolean =>
    name === called.name && (isOpen || (isMethod && (inherits || called.inherits)));
  return here.some(mayReach) ? 'unsettled' : 'wrong';
}

const placesOf = (sites: Reported[]): Set<Place> => new Set(sites.map(({ path, line }) => `${path}:${line}`));

export async function score(
  { definitions, mentions, judged }: Oracle,
  ask: (called: Called) => Promise<Reported[]>,
): Promise<Score> {
  const calls = { all: 0, certain: 0, listed: 0 };
  const certainSites = { right: 0, wrong: 0, unsettled: 0 };
  const possibleSites = { ...certainSites };
  const faults: string[] = [];
  for (const called of definitions) {
    const sites = (await ask(called)).filter(({ path }) => judged.has(path));
    const listed = placesOf(sites);
    const certain = placesOf(sites.filter(({ confidence }) => confidence === 'certain'));
    for (const [call, places] of called.calls) {
      calls.all++;
      if (places.some((place) => certain.has(place))) calls.certain++;
      if (places.some((place) => listed.has(place))) calls.listed++;
      else faults.push(`missed ${call} -> ${called.name} ${called.id}`);
    }
    for (const place of listed) {
      const verdict = judge(mentions.get(place) ?? [], called);
      (certain.has(place) ? certainSites : possibleSites)[verdict]++;
      if (certain.has(place) && verdict === 'wrong') faults.push(`wrong ${place} -> ${called.name} ${called.id}`);
    }
  }
  return {
    calls: calls.all,
    precision: certainSites.right / (certainSites.right + certainSites.wrong),
    certainRecall: calls.certain / calls.all,
    listedRecall: calls.listed / calls.all,
    noise: possibleSites.wrong / calls.all,
    faults,
  };
}
