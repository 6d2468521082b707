// A session's events, in stretches. Only those near the screen are fetched and drawn; the rest only keep their height.
import type { JSX } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { EventKind, LedgerEvent } from '../../../protocol/event.ts';
import { type AskedOf, ask, resultOf } from '../api.ts';
import { Failed } from './answer.tsx';
import { EventRow } from './event.tsx';

const STRETCH_EVENTS = 50;
const GUESSED_EVENT_PX = 48;
const MARGIN = '1500px';

/** The height that each stretch had when it was last drawn, so that Back finds the same place. */
const heightsPx = new Map<string, number>();

interface Props {
  session: string;
  machine: string | undefined;
  kind: EventKind | undefined;
  total: number;
  /** The index of the event to bring into view. */
  targetIndex: number | undefined;
  /** When the total was read. */
  at: Date;
}

/** Each call takes its result along, if that is in the same stretch. */
function rowsOf(events: LedgerEvent[]): JSX.Element[] {
  const paired = new Set<LedgerEvent>();
  return events.flatMap((event, at) => {
    if (paired.has(event)) return [];
    const callId = event.kind === 'tool-call' && event.data?.callId;
    const result = callId
      ? events.slice(at).find((each) => each.kind === 'tool-result' && each.data?.callId === callId)
      : undefined;
    if (result) paired.add(result);
    return <EventRow key={event.id} event={event} result={result} />;
  });
}

function Stretch({ session, machine, kind, total, targetIndex = -1, at, skip }: Props & { skip: number }): JSX.Element {
  const count = Math.min(STRETCH_EVENTS, total - skip);
  const hasTarget = targetIndex >= skip && targetIndex < skip + count;
  const box = useRef<HTMLDivElement>(null);
  const key = JSON.stringify([session, machine, kind, skip]);
  const [isNear, setNear] = useState(false);
  const [asked, setAsked] = useState<AskedOf<'session'>>();
  const isWanted = isNear || hasTarget;

  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting === true), {
      rootMargin: MARGIN,
    });
    const sizer = new ResizeObserver(
      ([entry]) => entry?.contentRect.height && heightsPx.set(key, entry.contentRect.height),
    );
    for (const each of [observer, sizer]) each.observe(box.current as HTMLDivElement);
    return () => {
      for (const each of [observer, sizer]) each.disconnect();
    };
  }, []);
  useEffect(() => {
    let isCurrent = true;
    // Not at once, so that dragging the scroll bar past a stretch asks nothing.
    const timer = setTimeout(async () => {
      const answer = isWanted ? await ask('session', { id: session, machine, kind, skip, limit: count }) : undefined;
      if (isCurrent) setAsked(answer);
    }, 40);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [isWanted, count, at]);
  useLayoutEffect(() => {
    const row = hasTarget ? box.current?.querySelector('.target') : undefined;
    row?.scrollIntoView({ block: 'start' });
    row?.querySelector<HTMLElement>('[data-item]')?.focus({ preventScroll: true });
  }, [hasTarget && targetIndex, asked !== undefined]);

  return (
    <div
      ref={box}
      class={asked ? 'stretch' : 'stretch unread'}
      style={asked ? undefined : { height: `${heightsPx.get(key) ?? count * GUESSED_EVENT_PX}px` }}
    >
      {asked && 'error' in asked && <Failed error={asked.error} />}
      {rowsOf(resultOf(asked)?.items ?? [])}
    </div>
  );
}

export function Timeline(props: Props): JSX.Element {
  const starts = Array.from({ length: Math.ceil(props.total / STRETCH_EVENTS) }, (_, at) => at * STRETCH_EVENTS);
  return (
    <div class="timeline">
      {starts.map((skip) => (
        <Stretch key={skip} {...props} skip={skip} />
      ))}
    </div>
  );
}
