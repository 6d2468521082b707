// The edits that shell commands made. They are worked out from the stored calls when a question needs them, so they
// are there for all that was ever recorded, and go when the call is erased.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import { canonical, relativeInside } from '../../../platform/paths.ts';
import { enclosingRepository, type Repository } from '../../../platform/repository.ts';
import type { Database } from '../../../platform/sqlite.ts';
import type { EditData } from '../../../protocol/event.ts';
import { editPart, resolveFrom } from '../../formats/shared/edit.ts';
import { formerWorktreeOf } from '../../repositories.ts';
import { eventAt, IS_HELD, positions, type Stored } from '../../store/events.ts';
import { matchExpression } from '../../store/search-index.ts';
import { type Ending, endingOf, scriptsOf } from './calls.ts';
import { PROGRAMS } from './programs.ts';
import { changesInScript } from './script.ts';

export interface ShellEdit {
  /** The call. */
  event: Stored;
  /** `repository` is left out if the file is not in the one that the session was in. */
  data: EditData;
  /** The git folder of the repository that the file is in now. */
  family?: string;
  /** Whether the file is in the repository that the session was in, or else in its plain folder. */
  isInProject: boolean;
  doubt?: string;
}

/** A full-text query that every call with such an edit matches. */
export const WRITING_PROGRAMS = `(${[...PROGRAMS.keys()].map((name) => matchExpression([name])).join(' OR ')})`;

const CONDITIONAL = 'the command that holds this text may have succeeded without writing it';
const DOUBTS: Partial<Record<Ending, string>> = {
  unknown: 'nothing records how the command that holds this text ended',
  nonzero: 'the command that holds this text failed, which may have been after it wrote the file',
};

/** A result is seldom further from its call than this, with all that ran beside it. */
const NEARBY_EVENTS = 400;

/** The call's result and edits. Some model servers use a call's id again, so the search ends at the next such call. */
function outcomeOf(db: Database, { header, slot, content }: Stored): Stored[] {
  const outcome: Stored[] = [];
  const found = positions(
    db,
    `SELECT position FROM (
       SELECT position, slot, kind FROM listing
       WHERE session = (SELECT session FROM listing WHERE position = ?) AND slot > ? AND ${IS_HELD}
       ORDER BY slot LIMIT ${NEARBY_EVENTS}) JOIN contents USING (position)
     WHERE kind IN ('tool-call', 'tool-result', 'edit') AND json_extract(CAST(body AS TEXT), '$.data.callId') = ?
     ORDER BY slot`,
    header.position,
    slot,
    String(content?.data?.callId),
  );
  for (const position of found) {
    const event = eventAt(db, position);
    if (event.header.kind === 'tool-call') break;
    if (event.header.origin === 'source') outcome.push(event);
  }
  return outcome;
}

function worktreeOf(given: string): (Repository & { was?: string }) | undefined {
  if (!isAbsolute(given)) return undefined;
  const folder = canonical(given);
  return existsSync(folder) ? enclosingRepository(folder) : formerWorktreeOf(folder);
}

/** Gives an edit the path and the repository that recording gives to the others. */
function located(data: EditData, { content }: Stored): Pick<ShellEdit, 'data' | 'family' | 'isInProject'> {
  const { cwd = '', repository } = content ?? {};
  const worktree = worktreeOf(dirname(data.absolutePath));
  if (!worktree) {
    const isUnder =
      cwd !== '' && data.absolutePath.startsWith(cwd) && /^[\\/]/.test(data.absolutePath.slice(cwd.length));
    return { data: { ...data, repository: isUnder ? repository : undefined }, isInProject: isUnder };
  }
  const pathOf = (path: string): string => relativeInside(worktree.was ?? worktree.top, canonical(path)) ?? path;
  const isSessions = worktreeOf(cwd)?.commonDir === worktree.commonDir;
  return {
    family: worktree.commonDir,
    isInProject: isSessions,
    data: {
      ...data,
      path: pathOf(data.absolutePath),
      movedFrom: data.movedFrom && pathOf(data.movedFrom),
      repository: isSessions ? repository : undefined,
    },
  };
}

/** The edits of the call at this position, in the order made. There are none unless it has a result. */
export function shellEditsAt(db: Database, position: number): ShellEdit[] {
  const event = eventAt(db, position);
  const { data: call, cwd } = event.content ?? {};
  if (!call || event.header.origin !== 'source') return [];
  const changes = scriptsOf(call).flatMap(({ text, folder }) =>
    changesInScript(text, folder ? resolveFrom(cwd, folder) : cwd),
  );
  if (changes.length === 0) return [];

  const outcome = outcomeOf(db, event);
  const result = outcome.find(({ header }) => header.kind === 'tool-result')?.content;
  const ending = result?.data ? endingOf(call, result.data, result.text ?? '') : 'failed';
  if (ending === 'failed') return [];
  // The agent's own account of a file's lines is better: it knows what was there before.
  const accounts = outcome.flatMap(({ header, content }) =>
    header.kind === 'edit' && content?.data ? (content.data as EditData) : [],
  );
  const described = new Set(
    accounts.flatMap(({ absolutePath, path, hunks, movedFrom }) =>
      hunks.length > 0 || movedFrom ? [absolutePath, path] : [],
    ),
  );
  return changes.flatMap((change) => {
    if (ending === 'nonzero' && !change.isFollowed) return [];
    const edit = located(editPart(change, String(call.tool), String(call.callId), undefined).data as EditData, event);
    // guard: shell-edit-once
    if (described.has(edit.data.absolutePath) || described.has(edit.data.path)) return [];
    return {
      ...edit,
      event,
      doubt: DOUBTS[ending] ?? (change.isConditional ? CONDITIONAL : undefined),
    };
  });
}
