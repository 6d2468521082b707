import { availableParallelism } from 'node:os';
import { configDefaults, defineConfig } from 'vitest/config';

const ENVIRONMENT = 'test/support/environment.ts';
/** Each has a folder in `test`. The last three need more than Node: other people's data, a browser, and PostgreSQL. */
const SUITES = ['quick', 'conformance', 'browser', 'team'];
const filesOf = (suite: string): string => `test/${suite}/**/*.test.ts`;

const onTheBuild = (name: string, include: string, exclude: string[] = []) => ({
  extends: true as const,
  test: {
    name,
    include: [include],
    exclude: [...configDefaults.exclude, ...exclude],
    globalSetup: 'test/support/build.ts',
    setupFiles: ENVIRONMENT,
  },
});

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'quick',
          include: [filesOf('quick')],
          setupFiles: [ENVIRONMENT, 'test/support/in-process.ts'],
          // The source and the grammars are loaded once for each worker, and not for each file.
          isolate: false,
        },
      },
      onTheBuild('product', 'test/**/*.test.ts', SUITES.map(filesOf)),
      ...SUITES.slice(1).map((suite) => onTheBuild(suite, filesOf(suite))),
    ],
    // A worker mostly waits for the processes that it starts, so there is one more than there are cores.
    maxWorkers: availableParallelism() + 1,
    // Tests start real processes. No test measures time; this only ends one that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    server: { deps: { external: [/\/dist\//] } },
  },
});
