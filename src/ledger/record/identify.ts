// Decides which source a file is, and where to go on in it. It reads the ledger and writes nothing.
import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import type { Database } from '../../platform/sqlite.ts';
import { START } from '../../spool/checkpoint.ts';
import type { Replay, Spool } from '../../spool/spool.ts';
import { Fingerprints } from '../fingerprints.ts';
import type { Format } from '../formats/format.ts';
import { faultOfName } from '../names.ts';
import { replayOf, type SourceRow, sourceNamed, sourcesOpeningWith } from '../store/sources.ts';
import type { Target } from './discover.ts';
import { formatNamed, recognise } from './reading.ts';

export interface Ready {
  is: 'ready';
  /** As it is stored, if it is. */
  stored: SourceRow | undefined;
  source: SourceRow;
  format: Format;
  replay: Replay;
  reader: unknown;
  time: number | undefined;
  /** Why a transcript starts a new generation. */
  rewrite?: string;
}

export type Plan =
  | Ready
  /** There is nothing to read, and only the source's state to store. */
  | { is: 'stopped'; stored: SourceRow | undefined; source: SourceRow }
  /** It claims to be a source that it is not, and which it must not disturb. */
  | { is: 'foreign'; source: SourceRow };

/** A row that only remembers that a file could not be read yet. */
export const isPlaceholder = ({ is_named, offset, generation }: SourceRow): boolean =>
  !is_named && offset === 0 && generation === 1;

export function newSource(path: string, format: string | undefined, sourceId: string | undefined): SourceRow {
  const id = sourceId ?? `${format ?? 'file'}-${randomBytes(5).toString('hex')}`;
  const start = { key: 0, is_followed: 1, revision: 0, generation: 1, offset: 0, stamp: null, opening: null };
  return {
    ...start,
    id,
    is_named: Number(sourceId !== undefined),
    path,
    format: format ?? null,
    state: 'behind',
    why: null,
    is_gap: 1,
  };
}

class Identifier {
  constructor(
    private readonly db: Database,
    private readonly spool: Spool,
    private readonly target: Target,
  ) {}

  plan(atPath: SourceRow | undefined): Plan {
    const { sourceId } = this.target;
    const stored = sourceId === undefined ? atPath : sourceNamed(this.db, sourceId);
    return stored && stored.offset > 0 ? this.resume(stored) : this.start(stored);
  }

  private resume(stored: SourceRow): Plan {
    const { path, isNamed, format: asked } = this.target;
    const format = formatNamed(stored.format as string);
    const foreign = (why: string): Plan => ({
      is: 'foreign',
      source: { ...stored, path, state: 'changed', why, is_gap: 1, stamp: null },
    });
    if (isNamed && asked && asked !== format.name) return foreign(`it was recorded as ${format.name}, not ${asked}`);
    const { checkpoint = START, reader, time } = replayOf(this.db, stored) ?? {};
    const replay = this.spool.resume(checkpoint);
    if (!('changed' in replay)) return { is: 'ready', stored, source: this.here(stored), format, replay, reader, time };
    if (stored.path !== path) return foreign(`it is not a later state of ${stored.path}: ${replay.why}`);
    return format.kind === 'spool' ? this.stop(stored, stored, 'changed', replay.why) : this.start(stored, replay.why);
  }

  private start(stored: SourceRow | undefined, rewrite?: string): Plan {
    const { spool, target } = this;
    const isFresh = !stored || isPlaceholder(stored);
    const remembered = rewrite || (isFresh && target.isNamed) ? undefined : stored?.format;
    const asked = (target.isNamed ? (target.format ?? remembered) : (remembered ?? target.format)) ?? undefined;
    const found = recognise(spool, target.path, asked);
    if (found.is !== 'this') {
      const source = stored
        ? { ...stored, format: rewrite ? stored.format : (asked ?? null) }
        : newSource(target.path, asked, target.sourceId);
      return this.stop(stored, source, found.state, found.why, found.isGap);
    }

    const { format, state: reader } = found;
    let source = stored && (!isFresh || stored.format === format.name) ? stored : undefined;
    let sourceId = target.sourceId;
    if (isFresh && sourceId === undefined) {
      sourceId =
        found.sourceId &&
        (faultOfName(found.sourceId) ? new Fingerprints(this.db).alias(found.sourceId) : found.sourceId);
      const namesake = sourceId === undefined ? undefined : sourceNamed(this.db, sourceId);
      const continued = namesake
        ? namesake.offset > 0 && this.resume(namesake)
        : sourceId === undefined && this.moved(format);
      if (continued) return continued;
      if (sourceId !== undefined) [stored, source] = [namesake, namesake];
    }
    source ??= newSource(target.path, format.name, sourceId);
    const generation = source.generation + Number(rewrite !== undefined);
    return {
      is: 'ready',
      stored: source.key ? stored : undefined,
      source: { ...this.here(source), format: format.name, generation, offset: 0, opening: spool.opening() ?? null },
      format,
      replay: spool.resume(START) as Replay,
      reader,
      time: undefined,
      rewrite,
    };
  }

  /** A copy of a transcript is a source of its own, whose records are known. A spool's session is its source's. */
  private moved(format: Format): Plan | undefined {
    for (const candidate of sourcesOpeningWith(this.db, this.spool.opening() ?? '')) {
      if (candidate.format !== format.name || (format.kind === 'transcript' && existsSync(candidate.path))) continue;
      const plan = this.resume(candidate);
      if (plan.is === 'ready') return plan;
    }
    return undefined;
  }

  private here(source: SourceRow): SourceRow {
    return { ...source, path: this.target.path, is_followed: 1 };
  }

  private stop(
    stored: SourceRow | undefined,
    source: SourceRow,
    state: SourceRow['state'],
    why: string | null,
    isGap = true,
  ): Plan {
    const stamp = JSON.stringify(this.spool.stamp);
    return { is: 'stopped', stored, source: { ...this.here(source), state, why, is_gap: Number(isGap), stamp } };
  }
}

export function identify(db: Database, spool: Spool, target: Target, atPath: SourceRow | undefined): Plan {
  return new Identifier(db, spool, target).plan(atPath);
}
