// The `why` command: the index says where a symbol is, and the ledger who wrote what stands there.
import { areaAt, placesOf } from '../../ledger/query/filter.ts';
import { noteUnrecordedAuthors } from '../../ledger/query/subagents.ts';
import { why as answer, type TracedFile, trace } from '../../ledger/query/why.ts';
import { canonical } from '../../platform/paths.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import { Problem } from '../../protocol/problem.ts';
import { findRoot } from '../locate.ts';
import type { LedgerCall } from './host.ts';
import { filesAsked } from './why-target.ts';
import { linesAt } from './working-files.ts';

export async function why(call: LedgerCall, { target, ...options }: Input<'why'>): Promise<Result<'why'>> {
  const { limitedTo } = call.caller;
  // An agent's client decides which files it may read, and this would be a way around that.
  // guard: why-source
  if (options.source && limitedTo !== undefined)
    throw new Problem('bad-usage', { cause: '"source" is not offered here.', remedy: 'Read the lines with show.' });
  const here = findRoot(call.caller);
  call.root = here.root;
  const asked = await filesAsked(call, here, target);
  return call.use(async (ledger) => {
    await call.catchUp(ledger);
    const files: TracedFile[] = [];
    const read = (path: string): string[] | undefined => {
      const lines = linesAt(call.host.home, canonical(path));
      return 'texts' in lines ? lines.texts : undefined;
    };
    for (const file of asked) files.push(await trace(ledger, here.root, file, read));
    const area = limitedTo === undefined ? undefined : { ...(await areaAt(ledger, limitedTo)), isConfined: true };
    // guard: why-prompt-limit
    const result = call.read(ledger, () => answer(ledger, files, area && placesOf(ledger, area), options));
    if (result.lines.unrecorded + result.lines.possible > 0)
      noteUnrecordedAuthors(ledger, area ?? (await areaAt(ledger, here.root)));
    return result;
  });
}
