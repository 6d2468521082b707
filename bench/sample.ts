/** Up to `count` of the items, evenly spread, and the same on every run. */
export function evenSample<T>(items: T[], count: number): T[] {
  if (items.length <= count) return items;
  return Array.from({ length: count }, (_, place) => items[Math.floor((place * items.length) / count)] as T);
}
