import { faultOfId } from '../protocol/ids.ts';
import { LIMITS } from '../protocol/limits.ts';
import { Problem } from '../protocol/problem.ts';

/** Each key says what its id is. Ids are compared exactly, and are never parsed or used as a path. */
export function checkIds(ids: Record<string, string | undefined>): void {
  for (const [what, id] of Object.entries(ids)) {
    const fault = id === undefined ? undefined : faultOfId(id);
    if (fault)
      throw new Problem('bad-id', {
        cause: `The ${what} ${fault}.`,
        remedy: `Give 1 to ${LIMITS.idCharacters} characters of text on one line.`,
      });
  }
}
