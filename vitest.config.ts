import { configDefaults, defineConfig } from 'vitest/config';

const CONFORMANCE = 'test/conformance/**/*.test.ts';

// The conformance suite reads other people's data, which is not in the repository.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === 'conformance' ? CONFORMANCE : 'test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, ...(mode === 'conformance' ? [] : [CONFORMANCE])],
    globalSetup: 'test/support/build.ts',
    setupFiles: 'test/support/environment.ts',
    // Tests start real processes. No test measures time; this only ends one that hangs.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    server: { deps: { external: [/\/dist\//] } },
  },
}));
