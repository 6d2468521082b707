// Follows calls to their ends. A patch becomes edits once, at the first line that says it was applied.
import type { JsonObject } from '../../../protocol/event.ts';
import type { Range } from '../../../spool/frames.ts';
import { editPart, type FileChange, resolveFrom } from '../shared/edit.ts';
import { digest, idOf } from '../shared/json.ts';
import { type Earlier, pushRecent } from '../shared/memory.ts';
import { callKey, type KeyedPart, toolCall } from '../shared/parts.ts';
import { type Carried, carriedBy } from './carriers.ts';
import { type Line, lineOf } from './line.ts';
import { changesInOutcome, changesInPatches, pathsInPatches } from './patch.ts';
import { answeredBy, type Call, callOf, resultOf } from './tools.ts';

export interface OpenPatch {
  callId: string;
  range: Range;
  isScript: boolean;
  /** Whether its edits were taken from the call's own text. */
  isRead: boolean;
  hasOutcome: boolean;
  hasOutput: boolean;
}

export interface Turn {
  session: string;
  scope: string;
  cwd: string | undefined;
  /** Whether the client records the outcome of every patch that it applies. */
  recordsOutcomes: boolean;
}

const MAX_OPEN = 64;
const APPLIED = /^Success\. Updated the following files:/m;
const REFUSED = /apply_patch verification failed|patch rejected/;

/**
 * The outcome record and the call's text describe one edit differently, and migration can leave either. So the
 * version says nothing of the content.
 */
function editsOf(files: FileChange[], id: string, callId: string, turn: Turn): KeyedPart[] {
  return files.map((file) => {
    const edit = editPart(file, 'apply_patch', callId, turn.cwd);
    return { ...edit, id: `${callKey(turn.session, turn.scope, id)}:edit:${edit.data.path}`, version: 'applied' };
  });
}

export class Calls {
  /** `open` is part of the reader's state, and is changed in place. */
  constructor(
    private readonly open: OpenPatch[],
    private readonly earlier: Earlier,
  ) {}

  /** Nothing at all if the line is no call, output or outcome. */
  read(line: Line, record: JsonObject, range: Range, turn: Turn): KeyedPart[] | undefined {
    const call = callOf(line);
    if (call) return [this.called(call, record, range, turn)];
    const callId = answeredBy(line);
    if (callId) return this.answered(callId, line.body, turn);
    return line.type === 'patch_apply_end' || line.type === 'FileChange' ? this.ended(line.body, turn) : undefined;
  }

  private called(call: Call, record: JsonObject, range: Range, turn: Turn): KeyedPart {
    const { callId, tool } = call;
    // An outcome may follow the output, but not the next call.
    const unfinished = this.open.filter((patch) => !patch.hasOutput && patch.callId !== callId);
    this.open.splice(0, this.open.length, ...unfinished);
    const carried = carriedBy(call);
    if (carried) {
      const patch = { callId, range: this.earlier.keep(record, range), isScript: carried.isScript };
      pushRecent(this.open, { ...patch, isRead: false, hasOutcome: false, hasOutput: false }, MAX_OPEN);
    }
    const subject = (carried && pathsInPatches(carried.patches).join(' ')) || undefined;
    const id = `${callKey(turn.session, turn.scope, callId)}:call`;
    return { ...toolCall(tool, callId, call.input, subject), id, version: digest([tool, call.raw]) };
  }

  private ended(body: JsonObject, turn: Turn): KeyedPart[] | undefined {
    const id = idOf(body.call_id ?? body.id);
    const isApplied = body.success === true || (body.success === undefined && body.status === 'completed');
    const files = isApplied ? changesInOutcome(body.changes) : [];
    if (!id || !files) return undefined;
    // A patch that a script applies has an id of its own.
    const patch = this.open.find(({ callId }) => callId === id) ?? this.open.findLast(({ isScript }) => isScript);
    if (patch) patch.hasOutcome = true;
    return patch?.isRead ? [] : editsOf(this.withAllSections(files, patch, turn), id, patch?.callId ?? id, turn);
  }

  /** A patch may update one file in several sections. Its outcome then has only the last of them. */
  private withAllSections(files: FileChange[], patch: OpenPatch | undefined, turn: Turn): FileChange[] {
    const carried = patch && this.carriedAt(patch.range);
    if (carried?.patches.length !== 1) return files;
    const cwd = carried.folders.reduce<string | undefined>(resolveFrom, turn.cwd);
    const repeated = pathsInPatches(carried.patches).filter((path, at, all) => all.indexOf(path) < at);
    if (repeated.length === 0) return files;
    const whole = changesInPatches(carried.patches).filter(({ path }) => repeated.includes(path));
    return files.map((file) => {
      const stated = whole.find(({ path }) => resolveFrom(cwd, path) === resolveFrom(cwd, file.path));
      // guard: patch-sections
      return stated && file.change === 'update' ? { ...stated, path: file.path } : file;
    });
  }

  private carriedAt(range: Range): Carried | undefined {
    const call = callOf(lineOf(this.earlier.at(range)));
    return call && carriedBy(call);
  }

  private answered(callId: string, body: JsonObject, turn: Turn): KeyedPart[] {
    const id = `${callKey(turn.session, turn.scope, callId)}:result`;
    const result = { ...resultOf(callId, body), id, version: digest(body.output) };
    const patch = this.open.find((each) => each.callId === callId);
    if (!patch || patch.hasOutput) return [result];
    // A script can catch a patch's failure, or never reach it.
    // guard: unapplied-script-patch
    const mayHaveRun =
      !turn.recordsOutcomes && result.text.startsWith('Script completed') && !REFUSED.test(result.text);
    const isApplied = patch.isScript ? mayHaveRun : APPLIED.test(result.text);
    const edits = isApplied && !result.data.isError && !patch.hasOutcome ? this.editsInCall(patch, turn) : [];
    patch.hasOutput = true;
    patch.isRead = edits.length > 0;
    return [result, ...edits];
  }

  private editsInCall({ callId, range, isScript }: OpenPatch, turn: Turn): KeyedPart[] {
    const carried = this.carriedAt(range);
    if (!carried) return [];
    const cwd = carried.folders.reduce<string | undefined>(resolveFrom, turn.cwd);
    const edits = editsOf(changesInPatches(carried.patches), callId, callId, { ...turn, cwd });
    if (!isScript) return edits;
    const why = 'the script that holds this patch ended without error, but nothing records that it was applied';
    return edits.map((edit) => ({ ...edit, capture: { state: 'unknown', why } }));
  }
}
