// Answers operations on trees from one database. The daemon and an in-process caller run the same engine,
// which is why they give the same answers.
import { Claim } from '../cache/claim.ts';
import { CodeIndex } from '../code/code-index.ts';
import type { Asking } from '../code/query/paths.ts';
import { SIDECARS } from '../code/store/index-file.ts';
import { SCHEMA_VERSION } from '../code/store/version.ts';
import { errorMessage } from '../platform/errors.ts';
import type { Home } from '../platform/home.ts';
import { hasScope, operation, type Scoped } from '../protocol/operations.ts';
import { checkInput } from '../protocol/parameters.ts';
import { Problem, toFailure } from '../protocol/problem.ts';
import type { Evidence, Outcome, Progress } from '../protocol/receipt.ts';
import { withinBudget } from '../protocol/render/reply.ts';
import type { Call } from './call.ts';
import { describeFault, readConfig } from './config.ts';
import { handlers } from './handlers.ts';

export class Engine {
  private readonly claim: Claim;
  private readonly index: CodeIndex;

  constructor(
    private readonly home: Home,
    private readonly db: string,
    private readonly options: { background: boolean; watches?: boolean },
  ) {
    this.claim = new Claim(home, db, SCHEMA_VERSION);
    const own = new Set([home.cache, home.state, db, ...SIDECARS.map((suffix) => db + suffix)]);
    this.index = new CodeIndex({ place: this.claim, isOwn: (path) => own.has(path), background: options.background });
  }

  /** Never rejects: a failure is an outcome with evidence, like any other. */
  async run(call: Call, onProgress: (progress: Progress) => void): Promise<Outcome> {
    const { values, faults } = readConfig(this.home.configFile);
    const { root, folder, budget } = call;
    const evidence: Evidence = { root, db: this.db };
    const notes = faults.map(describeFault);
    const withNotes = (): Evidence => {
      const all = [...(evidence.notes ?? []), ...notes];
      return { ...evidence, notes: all.length > 0 ? all : undefined };
    };
    try {
      const name = this.check(call);
      const input = checkInput(operation(name).parameters, call.input);
      const handler = handlers[name] as (asking: Asking, input: unknown) => Promise<unknown>;
      const whole = await this.index.ask({
        root,
        user: call.user,
        settings: { exclude: values['index.exclude'], extensions: values['index.extensions'] },
        waitMs: values['index.waitSeconds'] * 1000,
        parseMs: values['index.parseSeconds'] * 1000,
        // guard: watcher-own-process
        mayWatch: this.options.watches === true && values['index.watch'],
        // guard: marker-after-success
        onProgress,
        evidence,
        answer: (view) => handler({ view, folder }, input),
      });
      notes.push(...this.recordUse(root));
      const result = withinBudget(name, { result: whole, evidence: withNotes() }, budget);
      return { result, evidence: withNotes() };
    } catch (error) {
      // "No such symbol" is an answer about a tree that was indexed. A crash is not.
      if (error instanceof Problem && evidence.tree && !/^(tool-failed|build-replaced)$/.test(error.code))
        notes.push(...this.recordUse(root));
      return { error: toFailure(error), evidence: withNotes() };
    }
  }

  tend(): void {
    this.index.tend();
  }

  /** The roots that the cache entry names, whichever process added them. */
  markedRoots(): string[] {
    return this.claim.markedRoots();
  }

  forget(root: string): void {
    this.index.forget(root);
  }

  async close(): Promise<void> {
    await this.index.close();
    this.claim.release();
  }

  private check({ operation: name, db }: Call): Scoped<'tree'> {
    if (db !== this.db) {
      throw new Problem('wrong-database', {
        cause: `Asked for ${db}, but pid ${process.pid} serves ${this.db}.`,
        remedy: 'Use --no-daemon, or run `candor daemon stop --all`.',
      });
    }
    if (hasScope(name, 'tree')) return name;
    throw new Problem('bad-usage', {
      cause: `This daemon has no operation "${name}".`,
      remedy: 'Run `candor daemon restart`.',
    });
  }

  /** Trouble with the marker does not make the answer wrong, so it is only noted. */
  private recordUse(root: string): string[] {
    try {
      if (this.index.isOnDisk) this.claim.recordUse(root);
      return [];
    } catch (error) {
      return [`the cache entry's marker could not be updated: ${errorMessage(error)}`];
    }
  }
}
