import { join } from 'node:path';
import envPaths from 'env-paths';
import { canonical } from './paths.ts';

/** Where Candor keeps its files. All paths are canonical. */
export interface Home {
  /** Disposable: indexes, locks and sockets. */
  cache: string;
  /** Irreplaceable. */
  state: string;
  configFile: string;
}

export function findHome(given?: string): Home {
  const folder = given || process.env.CANDOR_HOME;
  if (folder) {
    return {
      cache: canonical(join(folder, 'cache')),
      state: canonical(join(folder, 'state')),
      configFile: join(canonical(folder), 'config.json'),
    };
  }
  const usual = envPaths('candor', { suffix: '' });
  return {
    cache: canonical(usual.cache),
    state: canonical(join(usual.data, 'state')),
    configFile: join(canonical(usual.config), 'config.json'),
  };
}
