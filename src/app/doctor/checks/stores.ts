// Cheap checks of the stores that hold the user's only copy.
import { statSync } from 'node:fs';
import { BadProof } from '../../../ledger/proof/bad-proof.ts';
import { obstacleToSigning } from '../../../ledger/signing.ts';
import { headOf } from '../../../ledger/store/tree.ts';
import type { Database } from '../../../platform/sqlite.ts';
import { mebibytes } from '../../../protocol/limits.ts';
import { counted } from '../../../protocol/render/words.ts';
import { broken, type Check, ok } from '../check.ts';
import { channelsOf, inspect, inspectContents, ledgerOf, type Store } from '../inspect.ts';

/** Reading every page of a larger store would take more than a moment. */
const PAGE_CHECK_BYTES = 64 * 1024 * 1024;

/** Says how far it has looked. */
function checkPages({ path, damaged }: Store, db: Database): string {
  if (statSync(path).size > PAGE_CHECK_BYTES)
    return `it opens, and its pages were not read because it is over ${mebibytes(PAGE_CHECK_BYTES)}`;
  const verdict = String(db.value('PRAGMA quick_check(1)'));
  if (verdict !== 'ok') throw damaged(path, verdict.replace(/\s+/g, ' '));
  return 'its pages are sound';
}

export const ledger: Check = {
  name: 'ledger',
  run(home) {
    const store = ledgerOf(home);
    if (!store.exists) return [ok('there is none yet; `candor setup` or `candor record` starts one')];
    return inspect(store, (db) => {
      const pages = checkPages(store, db);
      const { size } = db.snapshot(() => headOf(db));
      return [ok(`${counted(size, 'event')} in ${store.path}; ${pages}; \`candor verify\` is the full check`)];
    });
  },
};

export const key: Check = {
  name: 'key',
  run: (home) =>
    inspectContents(home, (db) => {
      try {
        const obstacle = obstacleToSigning(db, home.state);
        return [obstacle ? broken(obstacle.message, obstacle.remedy) : ok('it can sign the ledger as it stands')];
      } catch (error) {
        throw error instanceof BadProof ? ledgerOf(home).damaged(ledgerOf(home).path, error.message) : error;
      }
    }),
};

export const channels: Check = {
  name: 'channels',
  run(home) {
    const store = channelsOf(home);
    if (!store.exists) return [ok('there is no channel store, as no chat has been routed')];
    return inspect(store, (db) => {
      const pages = checkPages(store, db);
      const revisions = db.value<number>('SELECT count(*) FROM revisions') ?? 0;
      return [ok(`${counted(revisions, 'revision')} in ${store.path}; ${pages}`)];
    });
  },
};
