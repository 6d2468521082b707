// The one way in for every front end. It finds who should answer, and gives every reply its receipt.

import { setImmediate } from 'node:timers/promises';
import { isCleanupDue, startCleanup } from '../cache/schedule.ts';
import { askDaemon, compareBuilds } from '../daemon/client.ts';
import { KeptConnections } from '../daemon/kept.ts';
import { remember } from '../platform/collections.ts';
import { errorMessage } from '../platform/errors.ts';
import { gitUserOf } from '../platform/git-user.ts';
import { findHome, type Home } from '../platform/home.ts';
import { hasScope, type Input, type OperationName, operation, type Scoped } from '../protocol/operations.ts';
import { checkInput } from '../protocol/parameters.ts';
import { toFailure } from '../protocol/problem.ts';
import type { DaemonState, Evidence, Outcome, Progress, Reply } from '../protocol/receipt.ts';
import { withinBudget } from '../protocol/render/reply.ts';
import type { CacheContext } from './cache.ts';
import type { Call } from './call.ts';
import type { Caller } from './caller.ts';
import type { ChannelHost } from './channels.ts';
import { faultInAnswer } from './daemon-answer.ts';
import { daemonOf, manageDaemons, notesOnRecorder } from './daemons.ts';
import type { Engine } from './engine.ts';
import type { LedgerHost } from './ledger/answer.ts';
import { locate, type Whereabouts } from './locate.ts';
import { refuseOtherBuild } from './other-build.ts';
import { NO_DAEMON, receiptOf, replyOf } from './receipt.ts';

export interface ClientOptions {
  useDaemon: boolean;
  /** Whether it may start the cache's background cleanup. */
  cleansUp: boolean;
  /** Whether it lives on: an index in this process goes on analysing after it has answered, and connections are kept. */
  background: boolean;
  /** Whether an index in this process may use the watcher, which needs the process's queue of events to itself. */
  watches?: boolean;
  /** Instead of `CANDOR_HOME`. */
  home?: string;
}

export interface CallOptions extends Whereabouts {
  budget?: number;
  onProgress?(progress: Progress): void;
  /** Needed for the ledger, which records who made each claim. */
  caller?: Omit<Caller, 'cwd' | 'root' | 'onProgress' | 'askTree'>;
}

export class Client {
  private ledger: LedgerHost | undefined;
  private channels: ChannelHost | undefined;
  private cleanup: Promise<void> | undefined;
  private cleanupFailure: string | undefined;
  private readonly connections = new KeptConnections();
  private readonly engines = new Map<string, Promise<Engine>>();

  constructor(private readonly options: ClientOptions) {}

  /** Never rejects: a failure is a reply too. */
  async call(name: OperationName, given: unknown, options: CallOptions): Promise<Reply> {
    const reply = await this.answer(name, given, options);
    if (this.cleanupFailure) reply.receipt.notes = [...(reply.receipt.notes ?? []), this.cleanupFailure];
    this.cleanupFailure = undefined;
    // Whoever stops a daemon wants nothing running, and the others show or prune the cache as it is.
    // guard: doctor-no-cleanup
    if (name !== 'daemon stop' && !hasScope(name, 'cache') && !hasScope(name, 'installation')) this.cleanUpSoon();
    return reply;
  }

  /** Starts the cache's cleanup if one is due, after whatever is being answered has gone out. */
  cleanUpSoon(): void {
    if (!this.options.cleansUp) return;
    const start = async (): Promise<void> => {
      await setImmediate();
      try {
        const home = findHome(this.options.home);
        if (isCleanupDue(home)) await startCleanup(home);
        this.cleanup = undefined;
      } catch (error) {
        // Said once, and not tried again: a cache that cannot be written does not grow.
        this.cleanupFailure = `the cache's cleanup could not be started: ${errorMessage(error)}`;
      }
    };
    this.cleanup ??= start();
  }

  private async answer(name: OperationName, given: unknown, options: CallOptions): Promise<Reply> {
    // What is known so far, for the receipt of an error.
    const known: { daemon: DaemonState; evidence: Evidence } = { daemon: NO_DAEMON, evidence: {} };
    try {
      const input = checkInput(operation(name).parameters, given);
      const home = findHome(this.options.home);
      if (hasScope(name, 'daemon')) return await this.manage(name, home, input.all ? undefined : options, known);

      if (hasScope(name, 'cache')) return await this.manageCache(name, home, input);

      if (hasScope(name, 'ledger')) return await this.askLedger(name, home, input, options);

      if (hasScope(name, 'channel')) return await this.askChannels(name, home, input, options);

      if (hasScope(name, 'installation')) return await this.manageInstallation(name, home, input, options);

      const location = locate(home, options);
      known.evidence = { root: location.root, db: location.db };
      const usual = input.all || input.limit ? undefined : operation(name).budget;
      const budget = options.budget ?? (input.budget as number | undefined) ?? usual;
      const call: Call = { ...location, operation: name, input, user: gitUserOf(process.env), budget };
      const outcome = await this.dispatch(home, call, (progress) => options.onProgress?.(progress), known);
      const receipt = receiptOf(known.daemon, outcome.evidence);
      if ('error' in outcome) return { error: outcome.error, receipt };
      return {
        result: name === 'status' ? { ...(outcome.result as object), daemon: receipt.daemon } : outcome.result,
        receipt,
      };
    } catch (error) {
      return { error: toFailure(error), receipt: receiptOf(known.daemon, known.evidence) };
    }
  }

  async close(): Promise<void> {
    this.connections.close();
    await this.cleanup;
    await this.ledger?.close();
    this.channels?.close();
    const engines = await Promise.allSettled(this.engines.values());
    this.engines.clear();
    for (const engine of engines) if (engine.status === 'fulfilled') await engine.value.close();
  }

  private async dispatch(
    home: Home,
    call: Call,
    onProgress: (progress: Progress) => void,
    known: { daemon: DaemonState },
  ): Promise<Outcome> {
    if (this.options.useDaemon) {
      const { address, args } = daemonOf(home, call.db);
      const { daemon, answer, refusal } = await askDaemon(
        address,
        args,
        call,
        onProgress,
        this.options.background ? this.connections : undefined,
      );
      known.daemon = daemon;
      if (refusal) throw refusal;
      if (answer !== undefined) {
        const fault = faultInAnswer(call.operation as OperationName, answer, daemon);
        // guard: daemon-answer
        if (fault === undefined) return answer as Outcome;
        known.daemon = { state: 'none', why: `the daemon's answer cannot be read (${fault}); answered in process` };
      }
    }
    // Loaded only here, so that a call to a warm daemon loads no parser and no SQLite.
    const engine = await remember(this.engines, call.db, async () => {
      const { Engine } = await import('./engine.ts').catch(refuseOtherBuild);
      return new Engine(home, call.db, this.options);
    });
    return engine.run(call, onProgress);
  }

  private async askLedger(name: Scoped<'ledger'>, home: Home, input: unknown, options: CallOptions): Promise<Reply> {
    const { answerFromLedger, LedgerHost } = await import('./ledger/answer.ts').catch(refuseOtherBuild);
    const { cwd, root, onProgress, budget, caller } = options;
    this.ledger ??= new LedgerHost(home);
    const askTree: Caller['askTree'] = (other, given) => this.answer(other, given, { ...options, budget: undefined });
    const asking: Caller = { origin: 'library', ...caller, cwd, root, onProgress, askTree };
    const outcome = await answerFromLedger(this.ledger, name, input, asking, budget);
    return replyOf(outcome, outcome.daemon);
  }

  private async askChannels(name: Scoped<'channel'>, home: Home, input: unknown, options: CallOptions): Promise<Reply> {
    const { ChannelHost } = await import('./channels.ts').catch(refuseOtherBuild);
    this.channels ??= new ChannelHost(home);
    const outcome = this.channels.answer(name, input, options.cwd);
    return replyOf('error' in outcome ? outcome : { ...outcome, result: withinBudget(name, outcome, options.budget) });
  }

  private async manageCache(name: Scoped<'cache'>, home: Home, input: unknown): Promise<Reply> {
    const { cacheHandlers } = await import('./cache.ts');
    const handler = cacheHandlers[name] as (context: CacheContext, input: unknown) => Promise<unknown>;
    const notes: string[] = [];
    const result = await handler({ home, notes }, input);
    return { result, receipt: receiptOf(NO_DAEMON, notes.length > 0 ? { notes } : {}) };
  }

  private async manageInstallation(
    name: Scoped<'installation'>,
    home: Home,
    input: Input<'setup'>,
    { caller }: CallOptions,
  ): Promise<Reply> {
    if (name === 'doctor') {
      const { doctor } = await import('./doctor/doctor.ts').catch(refuseOtherBuild);
      return { result: await doctor(home), receipt: receiptOf() };
    }
    const { setup } = await import('./setup/setup.ts').catch(refuseOtherBuild);
    const notes: string[] = [];
    const result = await setup({ home, confirm: caller?.confirm, useDaemon: this.options.useDaemon, notes }, input);
    return { result, receipt: receiptOf(NO_DAEMON, notes.length > 0 ? { notes } : {}) };
  }

  private async manage(
    name: Scoped<'daemon'>,
    home: Home,
    whereabouts: Whereabouts | undefined,
    known: { evidence: Evidence },
  ): Promise<Reply> {
    const location = whereabouts && locate(home, whereabouts);
    known.evidence = { root: location?.root, db: location?.db };
    const result = await manageDaemons(name, home, location?.db);
    if (location && name === 'daemon status') known.evidence.notes = await notesOnRecorder(home);
    const [own] = location ? result.items : [];
    let daemon = NO_DAEMON;
    if (own?.state === 'running' && own.db === location?.db) daemon = compareBuilds({ build: own.build, pid: own.pid });
    else if (own && own.state !== 'stopped')
      daemon = { state: 'unknown', why: own.why ?? 'it serves another database', pid: own.pid };
    return { result, receipt: receiptOf(daemon, known.evidence) };
  }
}
