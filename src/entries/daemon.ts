// The daemon of one index database. Clients start it; see app/daemons.ts for its arguments.
import { daemonOf } from '../app/daemons.ts';
import { serve } from '../daemon/server.ts';
import type { Home } from '../platform/home.ts';

const [db = '', folders = ''] = process.argv.slice(2);
const home: Home = JSON.parse(folders);

// Only the winner of the election loads the engine.
await serve(daemonOf(home, db).address, async () => (await import('../app/service.ts')).indexService(home, db));
process.exit(0);
