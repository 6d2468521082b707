// An event that a caller claims, rather than one read from a source.
import { clip } from '../platform/text.ts';
import type { EventKind } from '../protocol/event.ts';
import type { LogResult } from '../protocol/ledger-results.ts';
import { Problem } from '../protocol/problem.ts';
import { type Appended, append } from './append.ts';
import type { Ledger } from './context.ts';
import { candidateOf, ExclusionFilter } from './exclusion/filter.ts';
import { exclusionsOf } from './exclusions.ts';
import type { Draft } from './formats/format.ts';
import { checkName } from './names.ts';
import { situate } from './situate.ts';
import { eventAt } from './store/events.ts';
import { sessionNamed } from './store/sessions.ts';
import { toEvent } from './view.ts';

export interface Claim {
  session: string;
  kind: EventKind;
  text: string;
  key?: string;
  origin: 'cli' | 'mcp' | 'library';
  /** Where the caller is, so that the event is found with its repository. */
  cwd: string | undefined;
}

export async function logEvent(ledger: Ledger, { session, kind, text, key, origin, cwd }: Claim): Promise<LogResult> {
  checkName('session', session);
  const id = key === undefined ? undefined : JSON.stringify([session, key]);
  const draft: Draft = { session, kind, id, version: `${kind}\n${text}`, text, data: {}, setting: { cwd } };
  const reason = await new ExclusionFilter(await exclusionsOf(ledger)).judge(candidateOf(draft));
  if (reason) {
    const isInside = reason === 'inside';
    throw new Problem('excluded', {
      cause: `${isInside ? cwd : 'A place that the text names'} is excluded from recording by "ledger.exclude". The text was not kept.`,
      remedy: `${isInside ? 'Log from another folder' : 'Leave that place out of the text'}, or change config.json.`,
    });
  }
  const said = await situate(ledger.repositories, draft);
  const begin = (): undefined => {
    // A subagent's id is its parent's, a slash and more.
    const owners = session.split('/').map((_, at, parts) => sessionNamed(ledger.db, parts.slice(0, at + 1).join('/')));
    const { id: owner = session, is_sourced, agent } = owners.find((row) => row?.is_sourced) ?? {};
    // guard: sourced-session
    if (!is_sourced) return;
    throw new Problem('session-from-source', {
      cause: `Session ${clip(owner, 80)} is read from a ${agent} source, and holds only what was read there${owner === session ? '' : ', as do its subagents'}.`,
      remedy: 'Log into a session of your own. Any id that no source uses will do.',
    });
  };
  const { events } = await append(ledger, {
    entryPoint: origin,
    agent: origin,
    items: [{ draft, said, time: Date.now() }],
    bad: [],
    begin,
  });
  const [{ outcome, position }] = events as [Appended];
  const event = toEvent(eventAt(ledger.db, position));
  if (event.withholding.state === 'withheld')
    ledger.remarks.notes.push('the text was NOT kept; log it again once the scan works');
  return outcome === 'repeated' ? { ...event, repeated: true } : event;
}
