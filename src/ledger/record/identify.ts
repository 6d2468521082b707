// Decides which source a file is, and where to go on in it. It reads the ledger and writes nothing.
import { statSync } from 'node:fs';
import { build } from '../../platform/build.ts';
import { isMissing } from '../../platform/errors.ts';
import type { Database } from '../../platform/sqlite.ts';
import { type Checkpoint, START } from '../../spool/checkpoint.ts';
import type { Replay, Spool } from '../../spool/spool.ts';
import { Fingerprints } from '../fingerprints.ts';
import type { Format } from '../formats/format.ts';
import { faultOfName } from '../names.ts';
import { type ExclusionState, replayOf, type SourceRow, sourceNamed, sourcesOpeningWith } from '../store/sources.ts';
import type { Target } from './discover.ts';
import { holdsAny, locatedFolders } from './followed-folders.ts';
import { isPlaceholder, newSource } from './placeholders.ts';
import { formatNamed, recognise } from './reading.ts';

export interface Ready {
  is: 'ready';
  /** As it is stored, if it is. */
  stored: SourceRow | undefined;
  source: SourceRow;
  format: Format;
  replay: Replay;
  reader: unknown;
  sieve?: ExclusionState;
  time?: number;
  /** Why a transcript starts a new generation. */
  rewrite?: string;
}

export type Plan =
  | Ready
  /** There is nothing to read, and only the source's state to store. */
  | { is: 'stopped'; stored: SourceRow | undefined; source: SourceRow }
  /** It is a copy of a spool that is still in its place, and holds nothing more. */
  | { is: 'copy'; source: SourceRow }
  /** It claims to be a source that it is not, and which it must not disturb. */
  | { is: 'foreign'; source: SourceRow };

/** A file that cannot be looked at has not gone. */
function mayExist(path: string): boolean {
  try {
    statSync(path);
    return true;
  } catch (error) {
    return !isMissing(error);
  }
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
    const { checkpoint = START, ...states } = replayOf(this.db, stored) ?? { reader: undefined };
    const replay = this.spool.resume(checkpoint);
    const isElsewhere = stored.path !== path;
    if ('changed' in replay) {
      if (isElsewhere) return foreign(`it is not a later state of ${stored.path}: ${replay.why}`);
      return format.kind === 'spool'
        ? this.stop(stored, stored, 'changed', replay.why)
        : this.start(stored, replay.why);
    }
    if (isElsewhere && !isNamed) {
      if (this.isSingledOut(stored)) return { is: 'stopped', stored, source: { ...stored, path } };
      // A backup must not take the place of the file that is still being written.
      if (mayExist(stored.path) && !this.hasFramesAfter(checkpoint)) return { is: 'copy', source: stored };
    }
    return { is: 'ready', stored, source: this.here(stored), format, replay, ...states };
  }

  /** Whether it was forgotten by itself, and not with its folder. That holds wherever its agent moves it. */
  private isSingledOut({ path, is_followed }: SourceRow): boolean {
    return !is_followed && locatedFolders(this.db).some((folder) => holdsAny(folder, [path]));
  }

  private hasFramesAfter(checkpoint: Checkpoint): boolean {
    const replay = this.spool.resume(checkpoint);
    return 'changed' in replay || replay.next() !== undefined;
  }

  /** For a file that is read from its start. With `rewrite`, that is as a new generation. */
  private start(stored: SourceRow | undefined, rewrite?: string): Plan {
    const { spool, target } = this;
    // Neither the user nor an earlier pass has said which source this is.
    const isAnonymous = target.sourceId === undefined && (!stored || isPlaceholder(stored));
    const asked = this.formatAsked(rewrite ? undefined : stored);
    const found = recognise(spool, target.path, asked);
    if (found.is !== 'this') {
      // Content never gives `jsonl`, but it does show a file to be a spool that was recorded as that.
      const continued = isAnonymous && !asked && this.moved(formatNamed('jsonl'));
      const source = stored
        ? { ...stored, format: rewrite ? stored.format : (asked ?? null) }
        : newSource(target.path, asked, target.sourceId);
      const isStray = target.mayBeStray && found.state === 'unrecognised';
      return continued || this.stop(stored, source, found.state, found.why, found.isGap && !isStray);
    }

    const { format, state: reader, sourceId: stated } = found;
    const ready = (row: SourceRow | undefined, sourceId?: string): Ready => {
      const source = this.here(row ?? newSource(target.path, format.name, sourceId));
      const generation = source.generation + Number(rewrite !== undefined);
      return {
        is: 'ready',
        stored: row,
        source: { ...source, format: format.name, generation, offset: 0, opening: spool.opening() ?? null },
        format,
        replay: spool.resume(START) as Replay,
        reader,
        rewrite,
      };
    };
    if (!isAnonymous) return ready(stored, target.sourceId);
    // A placeholder's id names a format, so it is kept only if that turned out to be right.
    if (stated === undefined) return this.moved(format) ?? ready(stored?.format === format.name ? stored : undefined);
    const sourceId = faultOfName(stated) ? new Fingerprints(this.db).alias(stated) : stated;
    const namesake = sourceNamed(this.db, sourceId);
    return namesake && namesake.offset > 0 ? this.resume(namesake) : ready(namesake, sourceId);
  }

  /** A file's own format comes before its folder's, unless it turned out to be wrong. */
  private formatAsked(stored: SourceRow | undefined): string | undefined {
    const { isNamed, format } = this.target;
    const remembered = stored?.format ?? undefined;
    if (stored?.state === 'unrecognised') return isNamed ? format : (format ?? remembered);
    return isNamed ? (format ?? remembered) : (remembered ?? format);
  }

  /** A copy of a transcript is a source of its own, whose records are known. A spool's session is its source's. */
  private moved(format: Format): Plan | undefined {
    for (const candidate of sourcesOpeningWith(this.db, this.spool.opening() ?? '')) {
      if (candidate.format !== format.name || (format.kind === 'transcript' && mayExist(candidate.path))) continue;
      const plan = this.resume(candidate);
      if (plan.is !== 'foreign') return plan;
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
    const stamp = JSON.stringify({ ...this.spool.stamp, build: build.id });
    return { is: 'stopped', stored, source: { ...this.here(source), state, why, is_gap: Number(isGap), stamp } };
  }
}

export function identify(db: Database, spool: Spool, target: Target, atPath: SourceRow | undefined): Plan {
  return new Identifier(db, spool, target).plan(atPath);
}
