// The daemon of one database: an index, or the ledger. Clients start it; see app/daemons.ts for its arguments.
import { dirname } from 'node:path';
import { daemonOf } from '../app/daemons.ts';
import { serve } from '../daemon/server.ts';
import type { Home } from '../platform/home.ts';

const [db = '', folders = ''] = process.argv.slice(2);
const home: Home = JSON.parse(folders);

// Only the winner of the election loads what it serves. No index is ever kept in the folder of state.
await serve(daemonOf(home, db).address, async () =>
  dirname(db) === home.state
    ? (await import('../app/ledger/recorder.ts')).recorderService(home)
    : (await import('../app/service.ts')).indexService(home, db),
);
process.exit(0);
