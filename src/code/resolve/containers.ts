// What comes out of lists, maps, tuples and promises.
import type { Gives, Natives } from '../languages/natives.ts';
import { BUILTIN_VALUE, type Container, container, type Lazy, UNKNOWN_VALUES, type Value } from './values.ts';

const isKeyed = ({ shape }: Container): boolean => shape === 'map' || shape === 'record';

export function valuesIn(of: Container): Value[] {
  return (isKeyed(of) ? of.parts.slice(1) : of.parts).flatMap((part) => part());
}

export function keysIn(of: Container): Value[] {
  return (isKeyed(of) && of.parts[0]?.()) || [BUILTIN_VALUE];
}

function entryOf(of: Container): Value[] {
  return [
    container(
      'tuple',
      () => keysIn(of),
      () => valuesIn(of),
    ),
  ];
}

/** What a loop gives. */
export function itemsIn(of: Container, natives: Natives | undefined): Value[] {
  if (of.shape === 'promise') return UNKNOWN_VALUES;
  if (!isKeyed(of) || natives?.mapItems === 'values') return valuesIn(of);
  return natives?.mapItems === 'keys' ? keysIn(of) : entryOf(of);
}

export function itemAt(of: Container, position: number, natives: Natives | undefined): Value[] {
  return of.shape === 'tuple' ? (of.parts[position]?.() ?? UNKNOWN_VALUES) : itemsIn(of, natives);
}

/** `returned` is what the callback of a method returns. */
export function given(gives: Gives | undefined, of: Container, natives: Natives | undefined, returned: Lazy): Value[] {
  const isPromise = of.shape === 'promise';
  const alike = (held: Lazy): Value[] => [container(isPromise ? 'promise' : 'list', held)];
  const isAlike = (value: Value): value is Container =>
    value.is === 'container' && (value.shape === 'promise') === isPromise;
  switch (gives) {
    case undefined:
      return UNKNOWN_VALUES;
    case 'itself':
      return [of.shape === 'tuple' ? container('list', () => valuesIn(of)) : of];
    case 'value':
      return valuesIn(of);
    case 'first':
    case 'second':
      return itemAt(of, gives === 'first' ? 0 : 1, natives);
    case 'values':
      return alike(() => valuesIn(of));
    case 'keys':
      return alike(() => keysIn(of));
    case 'entries':
      return alike(() => entryOf(of));
    case 'item':
      return itemsIn(of, natives);
    case 'items':
      return alike(() => itemsIn(of, natives));
    case 'mapped':
      return alike(returned);
    case 'flattened':
      return alike(() => returned().flatMap((value) => (isAlike(value) ? valuesIn(value) : value)));
    case 'builtin':
      return [BUILTIN_VALUE];
  }
}

/** What a method gives to a parameter of its callback. */
export function passed(name: string, of: Container, position: number, natives: Natives | undefined): Value[] {
  const isKnown = natives?.passes.get(name)?.includes(position) && (!isKeyed(of) || natives.mapsPassValues);
  return isKnown ? valuesIn(of) : UNKNOWN_VALUES;
}
