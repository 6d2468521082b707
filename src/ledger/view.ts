// A stored event as callers see it.
import { unique } from '../platform/collections.ts';
import type { Capture, Detection, LedgerEvent, Withholding } from '../protocol/event.ts';
import { counted } from '../protocol/render/words.ts';
import type { Stored } from './store/events.ts';

const GONE = 'the reason went with its content';
const UNACCOUNTED = 'its content is missing, with no erasure on record; run `candor verify`';

function captureOf({ header: { capture: state }, content }: Stored): Capture {
  if (state === 'complete') return { state };
  return { state, why: content ? (content.captureWhy ?? 'the reason was withheld with its text') : GONE };
}

function detectionOf({ header: { detection: state }, content }: Stored): Detection {
  if (state === 'clean') return { state };
  if (state === 'failed') return { state, why: content?.scanFailure ?? GONE };
  return { state, why: content?.findings ? unique(content.findings.map(({ rule }) => rule)).join(', ') : GONE };
}

function withholdingOf(
  { header: { withholding: state }, content, state: standing }: Stored,
  absence: string,
): Withholding {
  if (standing === 'erased') return { state: 'erased', why: 'its content was destroyed' };
  if (standing === 'superseded') return { state: 'erased', why: 'a rescan or a new reading of its source replaced it' };
  if (!content) return { state: 'withheld', why: absence };
  if (state === 'none') return { state };
  if (state === 'withheld') return { state, why: 'it could not be scanned, so its text was not kept' };
  return { state, why: `${counted(content.findings?.length ?? 0, 'secret')} replaced` };
}

/** `absence` is why an event that is not erased would have no content. */
export function toEvent(stored: Stored, absence = UNACCOUNTED): LedgerEvent {
  const { id, header, content } = stored;
  const { position, session, kind, time, origin, agent, source, supersedes } = header;
  const {
    parent = null,
    text = null,
    data = null,
    model,
    usage,
    cwd,
    branch,
    repository,
    conflictsWith,
  } = content ?? {};
  const known = Object.entries({ model, usage, cwd, branch, repository, conflictsWith, supersedes });
  return {
    id,
    position,
    session,
    parent,
    kind,
    time,
    origin,
    agent,
    text,
    data,
    source,
    capture: captureOf(stored),
    detection: detectionOf(stored),
    withholding: withholdingOf(stored, absence),
    ...Object.fromEntries(known.filter(([, value]) => value !== undefined)),
  };
}
