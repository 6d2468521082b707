// Lets the quick tests use the library with no build and no process of Candor's: it is loaded from `src`, and parses here.
import { basename, join } from 'node:path';
import { vi } from 'vitest';
import { WASM } from '../../scripts/grammars.ts';
import { PROJECT } from './build.ts';

vi.mock('./product.ts', async () => ({
  ...(await import('../../src/library/index.ts')),
  CLI: 'the quick tests have no command line',
}));

vi.mock('./processes.ts', () => ({ candorProcessesOf: () => [], prunersOf: () => [] }));

vi.mock('../../src/platform/build.ts', () => ({
  build: { id: '0.0.0+source', extractor: 'source' },
  replacingBuild: () => undefined,
  distFile(name) {
    const path = WASM.find((each) => basename(each) === name);
    if (!path) throw new Error(`A quick test needs ${name}, which only a build has.`);
    return join(PROJECT, path);
  },
}));

vi.mock('../../src/cache/schedule.ts', async (original) => ({ ...(await original()), isCleanupDue: () => false }));

vi.mock('../../src/code/parse/parser-process.ts', async (original) => {
  const { analyse } = await import('../../src/code/parse/analyse.ts');
  class ParserProcess {
    isAlive = true;
    analyse = async (request) => structuredClone(await analyse(request));
    stop = async () => undefined;
  }
  return { ...(await original()), ParserProcess };
});
