// What the members of a language's own lists, maps and promises give, in terms of what those hold.

/**
 * For a collection of values V, perhaps under keys K: `value` is a V; `values`, `keys` and `entries` are lists of V,
 * K and both; `item` is what a loop over it gives, and `items` a list of those. `mapped` holds what a callback returns,
 * and `flattened` what that holds. `first` and `second` are those of a pair.
 */
export type Gives =
  | 'itself'
  | 'value'
  | 'values'
  | 'keys'
  | 'entries'
  | 'item'
  | 'items'
  | 'mapped'
  | 'flattened'
  | 'first'
  | 'second'
  | 'builtin';

export interface Natives {
  methods: ReadonlyMap<string, Gives>;
  fields: ReadonlyMap<string, Gives>;
  /** For a method that takes a callback first, the parameters of that which are given a value. */
  passes: ReadonlyMap<string, number[]>;
  /** What a loop over a map gives. */
  mapItems: 'entries' | 'keys' | 'values';
  /** Whether the callbacks of a map are given values as a list's are. */
  mapsPassValues: boolean;
}

type Names<Key extends string> = Partial<Record<Key, string>>;

interface Table extends Partial<Pick<Natives, 'mapItems' | 'mapsPassValues'>> {
  methods?: Names<Gives>;
  fields?: Names<Gives>;
  passes?: Names<'first' | 'second' | 'both'>;
}

const POSITIONS = { first: [0], second: [1], both: [0, 1] };

export const words = (text: string): ReadonlySet<string> => new Set(text.trim().split(/\s+/));

function byName<Key extends string>(names: Names<Key> = {}): [string, Key][] {
  return (Object.entries(names) as [Key, string][]).flatMap(([key, text]) =>
    [...words(text)].map((name): [string, Key] => [name, key]),
  );
}

export function natives({ methods, fields, passes, mapItems = 'entries', mapsPassValues = false }: Table): Natives {
  return {
    methods: new Map(byName(methods)),
    fields: new Map(byName(fields)),
    passes: new Map(byName(passes).map(([name, which]) => [name, POSITIONS[which]])),
    mapItems,
    mapsPassValues,
  };
}
