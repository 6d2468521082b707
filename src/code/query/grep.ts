import { join } from 'node:path';
import { unique } from '../../platform/collections.ts';
import { isMissing } from '../../platform/errors.ts';
import { readRegularFile } from '../../platform/files.ts';
import { breathe, sliceIsUp } from '../../platform/pace.ts';
import { looksBinary, SNIFF_BYTES } from '../../platform/text.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Input } from '../../protocol/operations.ts';
import { paginate, withItems } from '../../protocol/paging.ts';
import { Problem } from '../../protocol/problem.ts';
import type { List, Match } from '../../protocol/results.ts';
import { qualifiedName } from '../facts/facts.ts';
import { gapsOf } from '../tree/absent.ts';
import { isReadable } from '../tree/content.ts';
import { whyUnreadable } from '../tree/listing.ts';
import { byPlace, definitionAround } from './definitions.ts';
import { type Asking, pathFilter } from './paths.ts';
import { type Hit, ripgrep } from './ripgrep.ts';
import { excerpt } from './sites.ts';
import type { View } from './view.ts';

/** Well under every system's limit on the length of a command. */
const ARGUMENT_CHARACTERS = process.platform === 'win32' ? 20_000 : 100_000;

function* batches(paths: string[]): Generator<string[]> {
  for (let start = 0, end = 0; start < paths.length; start = end) {
    for (let length = 0; end < paths.length && length < ARGUMENT_CHARACTERS; end++)
      length += (paths[end]?.length ?? 0) + 12;
    yield paths.slice(start, end);
  }
}

/** Only the start of a file is read to tell, so a video costs no more than a note. */
function isText(view: View, path: string): boolean {
  try {
    return !looksBinary(readRegularFile(join(view.tree.root, path), { maxBytes: SNIFF_BYTES }).bytes);
  } catch (error) {
    if (!isMissing(error)) view.account.gaps.set(path, whyUnreadable(error));
    return false;
  }
}

async function search(asking: Asking, input: Input<'grep'>): Promise<Hit[]> {
  const { view } = asking;
  const { root, listing, snapshot } = view.tree;
  const plain: string[] = [];
  const encoded: string[] = [];
  for (const { path, why } of gapsOf(listing.absent.filter(({ mayHoldCode }) => !mayHoldCode)))
    view.account.gaps.set(path, why);
  for (const path of listing.folders.flat().filter(pathFilter(asking, input.path))) {
    const file = snapshot.sources.get(path);
    if (file?.hash || isText(view, path)) (file?.encoded ? encoded : plain).push(path);
    if (sliceIsUp()) await breathe();
  }

  const hits: Hit[] = [];
  const onHit = (hit: Hit): boolean => hits.push({ ...hit, text: excerpt(hit.text, hit.column) }) <= LIMITS.matches;
  const run = async (subject: Parameters<typeof ripgrep>[2]): Promise<void> => {
    for (const [path, why] of await ripgrep(root, input, subject, onHit)) view.account.gaps.set(path, why);
    if (hits.length <= LIMITS.matches) return;
    throw new Problem('request-too-large', {
      cause: `The pattern matches more than ${LIMITS.matches} lines.`,
      remedy: 'Make the pattern more specific, or narrow the search with `path`.',
    });
  };
  // With nothing to search, a bad pattern must still be refused.
  if (plain.length === 0) await run({ path: '', text: '' });
  for (const paths of batches(plain)) await run({ paths });
  for (const path of encoded) {
    const { text } = view.lines(path);
    await run({ path, text });
  }
  return hits.sort(byPlace);
}

export async function grep(asking: Asking, input: Input<'grep'>): Promise<List<Match>> {
  const { view } = asking;
  const page = paginate(await search(asking, input), input);
  const files = unique(page.items.flatMap(({ path }) => view.tree.snapshot.sources.get(path) ?? []));
  await view.require(files.filter(isReadable));
  return withItems(page, ({ path, line, text }) => {
    const around = definitionAround(view.load(path), line);
    return { path, line, text, within: around ? qualifiedName(around.symbol) : null };
  });
}
