// The engine as a daemon serves it.
import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import { startCleanup } from '../cache/schedule.ts';
import type { Service } from '../daemon/server.ts';
import { errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import type { Outcome } from '../protocol/receipt.ts';
import type { Call } from './call.ts';
import { readConfig } from './config.ts';
import { Engine } from './engine.ts';

const CallShape: z.ZodMiniType<Call> = z.object({
  operation: z.string(),
  input: z.unknown(),
  user: z.record(z.string(), z.string()),
  root: z.string().check(z.refine(isAbsolute)),
  db: z.string(),
  folder: z.string(),
  budget: z.optional(z.int()),
});

const ROOTS_NAMED = 100;
/** Worktrees are often removed in a row, and one cleanup will do for them all. */
const CLEANUP_SPACING_MS = 5000;

export function indexService(home: Home, db: string): Service {
  const engine = new Engine(home, db, { background: true });
  const roots = new Set<string>();
  let hasNoIndex = false;
  let owesCleanup = false;
  let nextCleanupAt = 0;
  const cleanUp = async (): Promise<void> => {
    if (!owesCleanup) return;
    owesCleanup = false;
    nextCleanupAt = performance.now() + CLEANUP_SPACING_MS;
    await startCleanup(home).catch((error) => console.error(`A cleanup could not be started: ${errorMessage(error)}`));
  };
  const refuse = (problem: Problem): Outcome => ({ error: toFailure(problem), evidence: { db } });
  return {
    async answer(request, onProgress) {
      const { data: call, error } = CallShape.safeParse(request);
      if (!call) {
        const cause = `The request is malformed at "${error.issues[0]?.path.join('.') || 'ask'}".`;
        return refuse(new Problem('bad-usage', { cause, remedy: 'Run `candor daemon restart`.' }));
      }
      roots.add(call.root);
      const outcome = await engine.run(call, onProgress);
      hasNoIndex = 'error' in outcome && outcome.error.code === 'not-an-index';
      // It would need a parser of a build that is no longer installed. Its successor has one.
      return 'error' in outcome && outcome.error.code === 'build-replaced' ? undefined : outcome;
    },
    refuse,
    roots: () => [...roots].slice(-ROOTS_NAMED),
    idleMs: () => readConfig(home.configFile).values['daemon.idleSeconds'] * 1000,
    tend() {
      // Whether such a root is really gone is for the cleanup to prove.
      const missing = [...roots].filter((root) => !existsSync(root));
      for (const root of missing) {
        roots.delete(root);
        engine.forget(root);
        owesCleanup = true;
      }
      // With nothing left to serve, it lets go of the entry, which can then be removed.
      if (hasNoIndex || (owesCleanup && roots.size === 0)) return false;
      if (performance.now() > nextCleanupAt) void cleanUp();
      return true;
    },
    async close() {
      await engine.close();
      await cleanUp();
    },
  };
}
