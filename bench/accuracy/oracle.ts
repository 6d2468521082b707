// The truth about "who calls this?", in one shape for every language.
import { evenSample } from '../sample.ts';

/** `path:line`. */
export type Place = string;

export interface Definition {
  /** The place of its name. */
  id: Place;
  name: string;
  isMethod: boolean;
  /** It is a method of a class that extends or implements something. */
  inherits: boolean;
}

/** A function or method that is called at least once. */
export interface Called extends Definition {
  /** For each call, the places at which it may be reported. The first is that of its name. */
  calls: Place[][];
}

/** What one identifier refers to. */
export interface Mention {
  name: string;
  target: Place | undefined;
  /** It may reach any function of its name, as through an interface or a value of unknown type. */
  isOpen: boolean;
  isMethod: boolean;
  inherits: boolean;
}

/** One identifier, as a type checker reports it. */
export interface Use {
  place: Place;
  /** Where the call starts, if the identifier is what is called. */
  callPlace: Place | undefined;
  mention: Mention;
  definition: Definition | undefined;
}

export interface Findings {
  /** The type checker and its version. */
  judge: string;
  /** The files that it was asked about. */
  judged: string[];
  uses: Use[];
}

export interface Checker {
  /** The files of this folder on which the findings depend. */
  sources: string[];
  version: string;
  /** No more definitions than this are kept, evenly spread. */
  mostDefinitions?: number;
  check(root: string): Promise<Findings>;
}

/** Plain data, so that it can be stored as JSON. */
export interface Oracle extends Omit<Findings, 'uses'> {
  definitions: Called[];
  /** How many definitions are called, of which `definitions` may be a sample. */
  calledInAll: number;
  mentions: Record<Place, Mention[]>;
}

/** Tools disagree on the line of a chained call, so both its name's line and its first line count. */
const placesOf = ({ place, callPlace }: Use): Place[] => [...new Set([place, callPlace ?? place])];

function calledIn(uses: Use[]): Called[] {
  const found = new Map<Place, { definition: Definition; calls: Map<Place, Place[]> }>();
  for (const use of uses) {
    const { definition } = use;
    if (!definition || !use.callPlace) continue;
    const entry = found.get(definition.id) ?? { definition, calls: new Map<Place, Place[]>() };
    entry.calls.set(use.place, placesOf(use));
    found.set(definition.id, entry);
  }
  return [...found.values()]
    .map(({ definition, calls }) => ({ ...definition, calls: [...calls.values()] }))
    .sort((a, b) => (a.id < b.id ? -1 : 1));
}

export function assemble({ judge, judged, uses }: Findings, mostDefinitions = Number.POSITIVE_INFINITY): Oracle {
  const called = calledIn(uses);
  const definitions = evenSample(called, mostDefinitions);
  const ids = new Set<Place | undefined>(definitions.map(({ id }) => id));
  const names = new Set(definitions.map(({ name }) => name));
  const mentions: Oracle['mentions'] = {};
  for (const use of uses) {
    // No other mention can change a verdict.
    if (!ids.has(use.mention.target) && !names.has(use.mention.name)) continue;
    for (const place of placesOf(use)) mentions[place] = [...(mentions[place] ?? []), use.mention];
  }
  return { judge, judged, definitions, calledInAll: called.length, mentions };
}
