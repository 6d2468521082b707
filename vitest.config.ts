import { configDefaults, defineConfig } from 'vitest/config';

/** Suites that need more than Node: other people's data, a browser, and PostgreSQL. The mode `all` has them too. */
const SUITES = ['conformance', 'browser', 'team'];
const filesOf = (suite: string): string => `test/${suite}/**/*.test.ts`;

export default defineConfig(({ mode }) => ({
  test: {
    include: [SUITES.includes(mode) ? filesOf(mode) : 'test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...SUITES.filter((suite) => suite !== mode && mode !== 'all').map(filesOf)],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/environment.ts',
    // Tests start real processes. No test measures time; this only ends one that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    server: { deps: { external: [/\/dist\//] } },
  },
}));
