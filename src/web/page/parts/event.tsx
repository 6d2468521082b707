// One event of a timeline. What people and the model said is open; the rest is folded to a line.
import type { ComponentChildren, JSX } from 'preact';
import { useContext, useState } from 'preact/hooks';
import type { EditData, LedgerEvent } from '../../../protocol/event.ts';
import { labelOf, remarksOn } from '../../../protocol/render/history.ts';
import { excerpt, shortId } from '../../../protocol/render/words.ts';
import { dayAndTime, shown, timeOfDay } from '../format.ts';
import { linkTo } from '../route.ts';
import { Body } from './body.tsx';
import { TimelineState } from './timeline-state.ts';

const SUMMARY_CHARACTERS = 200;
/** A longer diff starts folded. */
const OPEN_DIFF_LINES = 30;

/** What the person has opened or closed, by event. It outlasts the rows, which come and go. */
const folds = new Map<string, boolean>();

const fromCwd = (text: string, { cwd }: LedgerEvent): string => (cwd ? text.replaceAll(`${cwd}/`, '') : text);
const lineCount = (text: string): number => text.split('\n').length - 1;

/** Whatever is not as one would hope is always in sight. */
function Remarks({ events }: { events: LedgerEvent[] }): JSX.Element {
  return (
    <>
      {events.flatMap((event) =>
        remarksOn(event).map((remark) => (
          <span
            key={event.id + remark}
            class={`badge ${remark.startsWith('scan') ? 'bad' : 'warn'}`}
            title={shown(remark)}
          >
            {remark.split(':', 1)[0]}
          </span>
        )),
      )}
    </>
  );
}

function Facts({ event }: { event: LedgerEvent }): JSX.Element {
  const { id, session, time, capture, detection, withholding, model, origin } = event;
  const states = Object.entries({ capture, scan: detection, withholding }).map(
    ([name, fact]) => `${name} ${fact.state}${'why' in fact ? ` (${fact.why})` : ''}`,
  );
  return (
    <p class="facts">
      <a href={linkTo('session', { id: session, machine: event.machine, event: id })} title="A link to this event">
        {shortId(id)}
      </a>
      {shown(['', dayAndTime(time), model ?? [], `from ${origin}`, states].flat().join(' · '))}
    </p>
  );
}

interface FoldProps {
  events: [LedgerEvent, ...LedgerEvent[]];
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

function Fold({ events, summary, startsOpen = false, children }: FoldProps): JSX.Element {
  const { target } = useContext(TimelineState);
  const [{ id, time }] = events;
  const [isOpen, setOpen] = useState(events.some((each) => each.id === target) || (folds.get(id) ?? startsOpen));
  const toggle = ({ currentTarget }: Event): void => {
    folds.set(id, (currentTarget as HTMLDetailsElement).open);
    setOpen((currentTarget as HTMLDetailsElement).open);
  };
  return (
    <details open={isOpen} onToggle={toggle}>
      <summary data-item>
        {summary}
        <Remarks events={events} />
        <time>{timeOfDay(time)}</time>
      </summary>
      {isOpen && <div class="unfolded">{children}</div>}
    </details>
  );
}

function Said({ event }: { event: LedgerEvent }): JSX.Element {
  const { kind, agent, data, time } = event;
  const speaker = kind === 'reply' ? agent : data?.author === 'agent' ? 'Instruction from an agent' : 'Prompt';
  return (
    <div class="said" data-item tabIndex={-1}>
      <header>
        <strong>{speaker}</strong>
        <Remarks events={[event]} />
        <time>{timeOfDay(time)}</time>
      </header>
      <Body event={event} isProse />
      <Facts event={event} />
    </div>
  );
}

function Edit({ event }: { event: LedgerEvent }): JSX.Element {
  const { path, absolutePath, change, hunks } = event.data as EditData;
  const [added = 0, removed = 0] = (['added', 'removed'] as const).map((side) =>
    hunks.reduce((sum, hunk) => sum + lineCount(hunk[side]), 0),
  );
  const file = useContext(TimelineState).files.get(absolutePath);
  const summary = (
    <>
      <span class="kind">{change}</span>
      <code class="gist">{shown(fromCwd(path, event))}</code>
      <span class="plus">+{added}</span>
      <span class="minus">−{removed}</span>
    </>
  );
  return (
    <Fold events={[event]} summary={summary} startsOpen={added + removed <= OPEN_DIFF_LINES}>
      <Body event={event} />
      {file && <a href={file}>See the file as it is now</a>}
      <Facts event={event} />
    </Fold>
  );
}

function Other({ event, result }: { event: LedgerEvent; result?: LedgerEvent }): JSX.Element {
  const events: FoldProps['events'] = result ? [event, result] : [event];
  const { kind, data, text } = event;
  const tool = kind === 'tool-call' && typeof data?.tool === 'string' ? data.tool : undefined;
  const about = (text ?? '').slice(tool?.length ?? 0) || (tool && JSON.stringify(data?.input)) || '';
  const gist = fromCwd(excerpt(about, SUMMARY_CHARACTERS), event);
  const child = (result ?? event).data?.child;
  const summary = (
    <>
      <span class="kind">{shown(tool ?? labelOf(event))}</span>
      <span class="gist">{shown(gist)}</span>
      {result?.data?.isError === true && <span class="badge bad">failed</span>}
      {typeof child === 'string' && <a href={linkTo('session', { id: child, machine: event.machine })}>subagent</a>}
    </>
  );
  return (
    <Fold events={events} summary={summary}>
      {events.map((each) => (
        <section key={each.id}>
          <Body event={each} isProse={kind === 'thinking'} />
          <Facts event={each} />
        </section>
      ))}
    </Fold>
  );
}

/** `result` answers the tool call `event`. */
export function EventRow({ event, result }: { event: LedgerEvent; result?: LedgerEvent }): JSX.Element {
  const { target } = useContext(TimelineState);
  const { kind, data, id } = event;
  const isAsked = kind === 'prompt' || (kind === 'system' && data?.author !== undefined);
  const isEdit = kind === 'edit' && Array.isArray(data?.hunks);
  const isTarget = target !== undefined && (target === id || target === result?.id);
  return (
    <article class={`event ${isAsked ? 'prompt' : kind}${isTarget ? ' target' : ''}`}>
      {isAsked || kind === 'reply' ? (
        <Said event={event} />
      ) : isEdit ? (
        <Edit event={event} />
      ) : (
        <Other event={event} result={result} />
      )}
    </article>
  );
}
