import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import type { Service } from '../daemon/server.ts';
import { errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import type { Outcome } from '../protocol/receipt.ts';
import type { Call } from './call.ts';
import { readConfig } from './config.ts';
import { Engine } from './engine.ts';
import { findRoot } from './locate.ts';
import { RootWatch } from './root-watch.ts';

const CallShape: z.ZodMiniType<Call> = z.object({
  operation: z.string(),
  input: z.unknown(),
  user: z.record(z.string(), z.string().check(z.refine((value) => !value.includes('\0')))),
  root: z.string().check(z.refine(isAbsolute)),
  db: z.string(),
  folder: z.string(),
  budget: z.optional(z.int()),
});

const ROOTS_NAMED = 100;

export function indexService(home: Home, db: string): Service {
  const engine = new Engine(home, db, { background: true, watches: true });
  const roots = new Set<string>();
  let hasNoIndex = false;
  const watch = new RootWatch(home, (root) => {
    roots.delete(root);
    engine.forget(root);
  });
  for (const root of engine.markedRoots()) watch.add(root);
  const refuse = (problem: unknown): Outcome => ({ error: toFailure(problem), evidence: { db } });
  return {
    async answer(request, onProgress) {
      const { data: call, error } = CallShape.safeParse(request);
      if (!call) {
        const cause = `The request is malformed at "${error.issues[0]?.path.join('.') || 'ask'}".`;
        return refuse(new Problem('bad-usage', { cause, remedy: 'Run `candor daemon restart`.' }));
      }
      try {
        // The client has looked, but the folder may have gone since.
        call.root = findRoot({ root: call.root }).root;
      } catch (problem) {
        return refuse(problem);
      }
      roots.add(call.root);
      watch.add(call.root);
      const outcome = await engine.run(call, onProgress);
      hasNoIndex = 'error' in outcome && outcome.error.code === 'not-an-index';
      // It would need a parser of a build that is no longer installed. Its successor has one.
      return 'error' in outcome && outcome.error.code === 'build-replaced' ? undefined : outcome;
    },
    refuse,
    roots: () => [...roots].slice(-ROOTS_NAMED),
    idleMs: () => readConfig(home.configFile).values['daemon.idleSeconds'] * 1000,
    tend() {
      if (hasNoIndex || watch.isDeserted) return false;
      void watch.look();
      try {
        engine.tend();
      } catch (error) {
        // The next question meets the same trouble, and reports it.
        console.error(`The index could not be checked: ${errorMessage(error)}`);
      }
      return true;
    },
    async close() {
      await engine.close();
      await watch.settle();
    },
  };
}
