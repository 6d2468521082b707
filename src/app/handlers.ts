// Binds each operation on a tree to the code that answers it.
import { callees } from '../code/query/callees.ts';
import { deps } from '../code/query/deps.ts';
import { find } from '../code/query/find.ts';
import { grep } from '../code/query/grep.ts';
import { impact } from '../code/query/impact/impact.ts';
import { indexAll } from '../code/query/index-all.ts';
import { map } from '../code/query/map.ts';
import { outline } from '../code/query/outline.ts';
import type { Asking } from '../code/query/paths.ts';
import { show } from '../code/query/show.ts';
import { status } from '../code/query/status.ts';
import { callers, refs } from '../code/query/usages.ts';
import type { Input, Result, Scoped } from '../protocol/operations.ts';

type Handlers = {
  [Name in Scoped<'tree'>]: (asking: Asking, input: Input<Name>) => Promise<Omit<Result<Name>, 'daemon'>>;
};

export const handlers: Handlers = {
  find,
  outline,
  show,
  refs,
  callers,
  callees,
  grep,
  impact,
  deps,
  map,
  status,
  index: indexAll,
};
