// Some versions copy a subagent's instruction, calls and results into `progress` records of its parent. Where only the
// parent's file was kept, those copies are all that is left of the subagent's work.
import type { JsonObject } from '../../../protocol/event.ts';
import { idOf, isObject, objectOf, stringOf } from '../shared/json.ts';

/** Copies were last seen in 2.1.76, and no transcript of this version or a later one has any. */
const FIRST_VERSION_WITHOUT_COPIES = '2.1.91';

/** The record as the subagent's own file would have it. It keeps its `uuid`, so the two give the same events. */
export function subagentRecordIn(record: JsonObject): JsonObject | undefined {
  if (record.type !== 'progress') return undefined;
  const data = objectOf(record.data);
  const copy = objectOf(data.message);
  const agentId = idOf(data.agentId) ?? idOf(record.parentToolUseID);
  const uuid = idOf(copy.uuid) ?? (idOf(record.uuid) && `${record.uuid}:copy`);
  if (!agentId || !uuid || !isObject(copy.message)) return undefined;
  const { sessionId, cwd, gitBranch, timestamp, version } = record;
  return { cwd, gitBranch, timestamp, version, ...copy, sessionId, uuid, agentId, isSidechain: true };
}

/** Whether the record is a subagent's, from a version that may have copied it into the parent's file. */
export function mayHaveCopy({ isSidechain, agentId, version }: JsonObject): boolean {
  if (isSidechain !== true || !idOf(agentId)) return false;
  return (stringOf(version) ?? '').localeCompare(FIRST_VERSION_WITHOUT_COPIES, 'en', { numeric: true }) < 0;
}
