// Session and source ids stand in headers, which are never redacted and never erased.
import type { Json } from '../protocol/event.ts';
import { faultOfId } from '../protocol/ids.ts';
import { Problem } from '../protocol/problem.ts';
import { OWN_SESSION } from './header.ts';
import { Detector } from './secrets/detector.ts';
import { stringsOf } from './secrets/json-strings.ts';
import { redact } from './secrets/redact.ts';
import { BUILT_IN_RULES } from './secrets/rules/built-in.ts';
import { SECRETLINT_RULES } from './secrets/rules/secretlint.ts';

let detector: Detector | undefined;

/** The user's rules have no say: a session would change its id whenever they changed. */
export function holdsSecret(ids: Json): boolean {
  detector ??= new Detector([...BUILT_IN_RULES, ...SECRETLINT_RULES]);
  return redact(detector, { value: ids }, stringsOf(ids)).state !== 'clean';
}

/** Why a name may not go into a header, if it may not. */
export function faultOfName(name: string): string | undefined {
  const fault = faultOfId(name);
  if (fault) return fault;
  if (name === OWN_SESSION) return "is the ledger's own";
  return holdsSecret(name) ? 'looks like it holds a secret' : undefined;
}

export function checkName(what: 'session' | 'source', name: string): void {
  const fault = faultOfName(name);
  if (!fault) return;
  throw new Problem('bad-usage', {
    cause: `The ${what} id ${fault}.`,
    remedy: 'Choose another. Ids are kept for good, even after erasure.',
  });
}
