// Brings the ledger up to date with its sources, and says what it could not bring.
import { isWriteDenied } from '../../platform/read-only.ts';
import { sqliteFailure } from '../../platform/sqlite.ts';
import { compareText } from '../../platform/text.ts';
import type { RecordTotals } from '../../protocol/ledger-results.ts';
import type { Freshness, Gap } from '../../protocol/receipt.ts';
import type { Ledger } from '../context.ts';
import { exclusionsOf } from '../exclusions.ts';
import { write } from '../store/file.ts';
import { type FollowedFolder, type SourceRow, saveSource, sourceNamed } from '../store/sources.ts';
import { batchOfImport, USUAL_BATCH } from './batch-size.ts';
import { type Due, type Survey, survey, type Target, unseenFolders } from './discover.ts';
import { rememberFolders } from './followed-folders.ts';
import { enrol } from './placeholders.ts';

/** A live tail spends at most one part in this many of its time on bytes that it has recorded already. */
const TAIL_SPACING = 20;
const FAILURE_SPACING_MS = 30_000;

export interface Scope {
  folders: FollowedFolder[];
  /** Left out, every followed source. */
  files?: Target[];
  shouldStop?(): boolean;
  /** Nothing waits for it to stop, so its batches may be long. */
  isImport?: boolean;
  /** For a live tail: when each file may next be read, on the `performance.now()` clock. It is kept up to date. */
  pacing?: Map<string, number>;
}

export interface CaughtUp {
  sources: SourceRow[];
  totals: RecordTotals;
  freshness: Freshness;
}

export const noTotals = (): RecordTotals => ({ added: 0, quarantined: 0, known: 0, conflicts: 0, excluded: 0 });

const isSpool = ({ format }: SourceRow): boolean => format === 'jsonl' || format === 'ipx';

/** Agents delete their transcripts as a matter of course. That loses nothing unless one was not fully recorded. */
export function asMissing(source: SourceRow): SourceRow {
  if (source.state === 'missing') return source;
  const wasBehind = source.is_gap === 1 && (source.offset > 0 || source.state === 'behind');
  const why = wasBehind ? 'the file went before all of it was recorded' : 'the file has gone';
  return { ...source, state: 'missing', why, is_gap: Number(wasBehind || isSpool(source)), stamp: null };
}

export function gapOf({ id, path, state, why }: SourceRow): Gap {
  const remedy = {
    changed: `; \`candor sources rebaseline ${id}\` accepts it`,
    missing: `; \`candor sources forget ${id}\` accepts that`,
  };
  return { path, why: `${state}: ${why}${state === 'changed' || state === 'missing' ? remedy[state] : ''}` };
}

async function recordAll(
  ledger: Ledger,
  due: Due[],
  { shouldStop = () => false, isImport, pacing }: Scope,
  totals: RecordTotals,
): Promise<{ passed: SourceRow[]; unread: Due[] }> {
  const passed: SourceRow[] = [];
  if (due.length === 0) return { passed, unread: [] };
  // Loaded only now: most catch-ups find nothing new.
  const { passes, sizeOf } = await import('./passes.ts');
  const excludes = await exclusionsOf(ledger);
  const total = due.reduce((sum, each) => sum + sizeOf(each), 0);
  let done = 0;
  const onRead = (bytes: number): void =>
    ledger.onProgress({ done: Math.min(total, done + bytes), total, of: 'bytes' });
  const newBytes = due.reduce((sum, each) => sum + Math.max(0, sizeOf(each) - (each.known?.offset ?? 0)), 0);
  // guard: question-batches
  const batchSize = isImport ? batchOfImport(newBytes) : USUAL_BATCH;
  const run = { ledger, excludes, totals, batchSize, shouldStop, onRead };
  for await (const [target, { source, checkMs }] of passes(run, due)) {
    const hasFailed = source.stamp === null && checkMs === 0;
    pacing?.set(target.path, performance.now() + (hasFailed ? FAILURE_SPACING_MS : checkMs * TAIL_SPACING));
    passed.push(source);
    done += sizeOf(target);
  }
  return { passed, unread: due.slice(passed.length) };
}

/** How the files that were due or missing stand after a catch-up. */
interface Outcome {
  passed: SourceRow[];
  gone: SourceRow[];
  unread: Due[];
}

async function recordFound(ledger: Ledger, scope: Scope, found: Survey, totals: RecordTotals): Promise<Outcome> {
  const { db } = ledger;
  const { due, missing, folders } = found;
  enrol(db, due);
  const isTime = ({ path }: Due): boolean => performance.now() >= (scope.pacing?.get(path) ?? 0);
  const { passed, unread } = await recordAll(ledger, due.filter(isTime), scope, totals);

  // Only now is it known which of the missing files have merely moved.
  const isUnmoved = ({ id, revision }: SourceRow): boolean => sourceNamed(db, id)?.revision === revision;
  const gone = missing.filter((source) => passed.length === 0 || isUnmoved(source));
  const news = gone.filter(({ state }) => state !== 'missing');
  if (news.length > 0 && unread.length === 0)
    write(db, () => news.filter(isUnmoved).map((source) => saveSource(db, asMissing(source))));
  if (passed.length === due.length) rememberFolders(db, folders);
  return { passed, gone, unread };
}

/** Where the ledger cannot be written, that is a failure only if a file holds something new. Each such file is named. */
async function lookInstead({ db, remarks }: Ledger, { due, missing }: Survey, refusal: unknown): Promise<Outcome> {
  const { lookAt } = await import('./look.ts');
  const passed = due.flatMap((each) => (each.known && !each.isNamed ? [lookAt(db, each, each.known)] : []));
  const current = new Set(passed.filter(({ state }) => state !== 'behind').map(({ path }) => path));
  const unread = due.filter(({ path }) => !current.has(path));
  if (unread.length === 0) return { passed, gone: missing, unread };
  remarks.gaps.push(
    ...unread.map(({ path }) => ({ path, why: 'not recorded to its end, as the ledger is read-only' })),
  );
  throw refusal;
}

export async function catchUp(ledger: Ledger, scope: Scope): Promise<CaughtUp> {
  const { remarks } = ledger;
  const found = survey(ledger, scope.folders, scope.files);
  const totals = noTotals();
  const { passed, gone, unread } = await recordFound(ledger, scope, found, totals).catch((error) => {
    if (!sqliteFailure(error) || !isWriteDenied(error)) throw error;
    return lookInstead(ledger, found, error);
  });
  const latest = new Map(
    [...found.unchanged, ...gone.map(asMissing), ...passed].map((source) => [
      `${source.id} ${source.state === 'changed'}`,
      source,
    ]),
  );
  const sources = [...latest.values()].sort((a, b) => compareText(a.path, b.path));
  // An unfinished last line is a write that has not finished, so an answer without it is still current.
  const lagging = sources.filter(({ state, stamp }) => state === 'changed' || (state === 'behind' && stamp === null));
  const lacking = [
    ...lagging.map(gapOf),
    ...unseenFolders(ledger, found),
    ...unread.map(({ path }) => ({ path, why: 'not recorded yet; run `candor record`' })),
  ];
  remarks.gaps.push(
    ...lacking,
    ...sources.filter((source) => source.is_gap && source.is_followed && !lagging.includes(source)).map(gapOf),
  );
  const freshness: Freshness =
    lacking.length === 0
      ? { state: 'current', checkedBy: 'sweep' }
      : {
          state: 'behind',
          checkedBy: 'sweep',
          pending: lacking.length,
          why: 'some sources are not recorded to their end',
        };
  return { sources, totals, freshness };
}
