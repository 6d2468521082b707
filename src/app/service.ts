// The engine as a daemon serves it.
import { isAbsolute } from 'node:path';
import * as z from 'zod/mini';
import type { Service } from '../daemon/server.ts';
import type { Home } from '../platform/home.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import type { Outcome } from '../protocol/receipt.ts';
import type { Call } from './call.ts';
import { readConfig } from './config.ts';
import { Engine } from './engine.ts';

const CallShape: z.ZodMiniType<Call> = z.object({
  operation: z.string(),
  input: z.unknown(),
  root: z.string().check(z.refine(isAbsolute)),
  db: z.string(),
  folder: z.string(),
  budget: z.optional(z.int()),
});

const ROOTS_NAMED = 100;

export function indexService(home: Home, db: string): Service {
  const engine = new Engine(home, db, { background: true });
  const roots = new Set<string>();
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
      // It would need a parser of a build that is no longer installed. Its successor has one.
      return 'error' in outcome && outcome.error.code === 'build-replaced' ? undefined : outcome;
    },
    refuse,
    roots: () => [...roots].slice(-ROOTS_NAMED),
    idleMs: () => readConfig(home.configFile).values['daemon.idleSeconds'] * 1000,
    tend: () => true,
    close: () => engine.close(),
  };
}
