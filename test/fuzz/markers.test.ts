// Damaged markers of the cache, under a real cleanup.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CacheSandbox } from '../support/cache.ts';
import { fuzz, mutatedDocument } from '../support/mutate.ts';
import { places, SHOP } from '../support/sandbox.ts';

test('a damaged marker deletes nothing, and questions are still answered', async () => {
  const box = new CacheSandbox();
  const folders = Array.from({ length: 8 }, (_, n) => box.folder(SHOP, `shop${n}`));
  const entries = [];
  for (const folder of folders) entries.push((await box.build(folder)).entry);
  const paths = entries.map((entry) => join(entry, 'marker.json'));
  const markers = paths.map((path) => JSON.parse(readFileSync(path, 'utf8')));
  const [first] = markers;
  const check = async (damaged) => {
    for (const [at, bytes] of damaged.entries()) writeFileSync(paths[at], bytes);
    const { result, error } = await box.cache('prune');
    expect(error ?? result).toMatchObject({ removed: [], failed: [] });
    expect(entries.filter((entry) => !existsSync(join(entry, 'index.db')))).toEqual([]);
    expect(places(await box.ask(folders[0], ['callers', 'rate', '--no-daemon']))).toEqual(['cart.ts:3']);
  };
  // Each of these is still well formed.
  for (const change of [{ roots: [] }, { schema: 0 }, { roots: [{ ...first.roots[0], path: box.at('shoq') }] }])
    await check([JSON.stringify({ ...first, ...change })]);
  // Without its digest, a marker is that of an earlier version, and is believed.
  const damage = (marker) => mutatedDocument(marker).filter((bytes) => bytes.includes('"digest"'));
  await fuzz(12, fc.tuple(...markers.map(damage)), check, { shrinks: false });
});
