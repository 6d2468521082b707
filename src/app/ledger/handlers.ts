// Binds each operation on the ledger to the code that answers it. What `record` does not need is loaded on demand.
import { existsSync } from 'node:fs';
import type { Ledger } from '../../ledger/context.ts';
import { filesChangedBy } from '../../ledger/query/changes.ts';
import { areaAt, filterOf, placesOf } from '../../ledger/query/filter.ts';
import { search } from '../../ledger/query/search.ts';
import { session } from '../../ledger/query/session.ts';
import { sessions } from '../../ledger/query/sessions.ts';
import { forget } from '../../ledger/record/follow.ts';
import { quarantinedLines, toQuarantined } from '../../ledger/store/quarantine.ts';
import { sessionNamed } from '../../ledger/store/sessions.ts';
import { canonical } from '../../platform/paths.ts';
import type { Input, Result, Scoped } from '../../protocol/operations.ts';
import { paginateBy, withItems } from '../../protocol/paging.ts';
import { Problem } from '../../protocol/problem.ts';
import type { LedgerCall } from './host.ts';
import { record } from './record.ts';

type Handlers = { [Name in Scoped<'ledger'>]: (call: LedgerCall, input: Input<Name>) => Promise<Result<Name>> };

/** Catches up, and answers about one repository if the caller asks for that or is limited to it. */
function askHistory<T>(
  call: LedgerCall,
  repo: string | undefined,
  answer: (ledger: Ledger, places: string | undefined, isConfined: boolean) => T,
): Promise<T> {
  const { limitedTo } = call.caller;
  if (limitedTo !== undefined && repo !== undefined)
    throw new Problem('root-refused', {
      cause: "Only this repository's sessions can be seen from here.",
      remedy: 'Leave out repo.',
    });
  const folder = limitedTo ?? (repo === undefined ? undefined : call.resolve(repo));
  if (folder !== undefined && !existsSync(folder)) call.remarks.notes.push(`${folder} does not exist`);
  return call.use(async (ledger) => {
    await call.catchUp(ledger);
    const isConfined = limitedTo !== undefined;
    const area = folder === undefined ? undefined : { ...(await areaAt(ledger, folder)), isConfined };
    return call.read(ledger, () => answer(ledger, area && placesOf(ledger, area), isConfined));
  });
}

async function sessionWithChanges(call: LedgerCall, input: Input<'session'>): Promise<Result<'session'>> {
  const { id, kind = 'edit', cursor, skip } = input;
  const { result, files, repositories } = await askHistory(call, undefined, (ledger, places) => {
    const result = session(ledger, id, input.kind, places, input);
    const isFromStart = !cursor && skip === undefined && kind === 'edit' && result.session.id.startsWith(id);
    const files = isFromStart ? filesChangedBy(ledger, result.session.id, places) : undefined;
    return { result, files, repositories: ledger.repositories };
  });
  if (!files?.length) return files ? { ...result, changes: [] } : result;
  return { ...result, changes: await (await import('./changes.ts')).withDefinitions(call, repositories, files) };
}

async function log(call: LedgerCall, input: Input<'log'>): Promise<Result<'log'>> {
  call.requireSettings();
  const { logEvent } = await import('../../ledger/log.ts');
  const { origin, root } = call.caller;
  const work = async (ledger: Ledger): Promise<Result<'log'>> => {
    // A new session may be an agent's that has not been read yet.
    if (!sessionNamed(ledger.db, input.session)) await call.catchUpQuietly(ledger);
    return logEvent(ledger, { ...input, origin, cwd: call.resolve(root ?? '.') });
  };
  return call.use(work, { creates: true });
}

async function quarantine(
  call: LedgerCall,
  { retry, ...paging }: Input<'sources quarantine'>,
): Promise<Result<'sources quarantine'>> {
  if (retry) call.requireSettings();
  return call.use(async (ledger) => {
    await call.catchUp(ledger);
    const retried = retry ? await (await import('../../ledger/record/retry.ts')).retryQuarantine(ledger) : {};
    return call.read(ledger, () => {
      const page = paginateBy(quarantinedLines(ledger.db), paging, ({ key }) => String(key));
      return { ...withItems(page, (line) => toQuarantined(ledger.db, line)), ...retried };
    });
  });
}

export const ledgerHandlers: Handlers = {
  record,
  log,
  sessions: (call, input) =>
    askHistory(call, input.repo, (ledger, places, isConfined) =>
      sessions(ledger, filterOf(ledger, places, isConfined, input), input),
    ),
  session: sessionWithChanges,
  why: async (call, input) => (await import('./why.ts')).why(call, input),
  search: (call, input) =>
    askHistory(call, input.repo, (ledger, places, isConfined) =>
      search(ledger, input.text, input.kind, filterOf(ledger, places, isConfined, input), input),
    ),
  async sources(call, paging) {
    const { sources } = await import('../../ledger/query/sources.ts');
    const result = await call.use((ledger) => call.read(ledger, () => sources(ledger, paging)));
    call.markCurrent();
    return result;
  },
  async 'sources rebaseline'(call, { id }) {
    const { rebaseline } = await import('../../ledger/record/generations.ts');
    const path = canonical(call.resolve(id));
    return call.use((ledger) => rebaseline(ledger, id, path));
  },
  'sources quarantine': quarantine,
  async 'sources forget'(call, { id }) {
    const path = canonical(call.resolve(id));
    return call.use((ledger) => forget(ledger, id, path));
  },
  secrets: async (call, input) => (await import('./privacy.ts')).secrets(call, input),
  erase: async (call, input) => (await import('./privacy.ts')).erase(call, input),
  backup: async (call, input) => (await import('./backup.ts')).backup(call, input),
  restore: async (call, input) => (await import('./backup.ts')).restore(call, input),
  checkpoint: async (call, input) => (await import('./proof.ts')).checkpoint(call, input),
  verify: async (call, input) => (await import('./proof.ts')).verify(call, input),
  push: async (call, input) => (await import('../team/push.ts')).push(call, input),
  export: async (call, input) => (await import('./export.ts')).exportOne(call, input),
};
