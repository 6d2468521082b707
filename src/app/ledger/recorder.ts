// The background recorder: a daemon whose database is the ledger. It follows until it is stopped.
import type { Service } from '../../daemon/server.ts';
import { replacingBuild } from '../../platform/build.ts';
import { errorMessage } from '../../platform/errors.ts';
import type { Home } from '../../platform/home.ts';
import { toFailure } from '../../protocol/problem.ts';
import { inert } from '../../protocol/render/words.ts';
import { keepPushing } from '../team/pusher.ts';
import { LedgerHost } from './host.ts';
import { tail } from './tail.ts';

export async function recorderService(home: Home): Promise<Service> {
  // What recording loads on demand is loaded now, since an upgrade takes the files away. A static import would not do:
  // the bundle has a file of its own for each dynamic one.
  // guard: recorder-loaded-whole
  await Promise.all([
    import('../../ledger/record/passes.ts'),
    import('../../ledger/upgrade/upgrade.ts'),
    import('./families.ts'),
  ]);
  const host = new LedgerHost(home);
  const stop = new AbortController();
  const say = (line: string): void => console.error(inert(`${new Date().toISOString()} ${line}`));
  const following = tail(host, { signal: stop.signal, onTurn: ({ troubles }) => troubles.forEach(say) }).catch(
    (error) => {
      say(`Error: ${errorMessage(error)}`);
      stop.abort();
    },
  );
  const pushing = keepPushing(home, stop.signal, say);
  return {
    // Asked for after an upgrade, it makes way for a recorder of the installed build.
    answer: async () => (stop.signal.aborted || replacingBuild() ? undefined : { isFollowing: true }),
    refuse: (problem) => ({ error: toFailure(problem), evidence: { db: host.file.path } }),
    roots: () => [],
    idleMs: () => Number.POSITIVE_INFINITY,
    tend: () => !stop.signal.aborted,
    async close() {
      stop.abort();
      await Promise.all([following, pushing]);
      await host.close();
    },
  };
}
