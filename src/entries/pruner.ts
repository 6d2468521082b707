// One background cleanup of the cache. Clients and daemons start it; see cache/schedule.ts.
import { cleanUpInBackground } from '../app/cache.ts';

await cleanUpInBackground(JSON.parse(process.argv[2] ?? ''));
