// Prompts over time, counted on the day that their session started. A bar is a link to its days.
import type { JSX } from 'preact';
import type { Session } from '../../../protocol/ledger-results.ts';
import { counted } from '../../../protocol/render/words.ts';
import { dayOf, shortDay } from '../format.ts';
import { linkTo, type Params } from '../route.ts';

const BARS = 60;
const DAY_MS = 86_400_000;

/** Counted from 1970, in the browser's time zone. */
const dayNumber = (time: string): number => Math.floor(Date.parse(dayOf(time)) / DAY_MS);
const dayNamed = (number: number): string => new Date(number * DAY_MS).toISOString().slice(0, 10);

export const periodOf = (from: string, to = from): string => (to === from ? from : `${from} to ${to}`);

/** `sessions` are newest first. A bar takes as many days as it needs for all of them to show. */
export function Activity({ sessions, params }: { sessions: Session[]; params: Params }): JSX.Element {
  const days = sessions.map(({ startedAt }) => dayNumber(startedAt));
  const [last = 0, first = 0] = [days[0], days.at(-1)];
  const width = Math.ceil((last - first + 1) / BARS);
  const start = last + 1 - BARS * width;
  const bars = Array.from({ length: BARS }, (_, at) => ({ day: start + at * width, sessions: 0, prompts: 0 }));
  for (const [at, { prompts }] of sessions.entries()) {
    const bar = bars[Math.floor(((days[at] ?? last) - start) / width)];
    if (bar) Object.assign(bar, { sessions: bar.sessions + 1, prompts: bar.prompts + prompts });
  }
  const most = Math.max(1, ...bars.map(({ prompts }) => prompts));
  return (
    <figure class="activity card">
      <div class="bars">
        {bars.map((bar) => {
          if (bar.sessions === 0) return <span key={bar.day} />;
          const [from, to] = [dayNamed(bar.day), dayNamed(bar.day + width - 1)];
          const label = `${periodOf(from, to)}: ${counted(bar.prompts, 'prompt')} in ${counted(bar.sessions, 'session')}`;
          const isChosen = params.from === from;
          return (
            <a
              key={bar.day}
              href={linkTo('sessions', { project: params.project, ...(isChosen ? {} : { from, to }) })}
              title={label}
              aria-label={label}
              aria-current={isChosen}
            >
              <span style={{ height: `${Math.max(6, (100 * bar.prompts) / most)}%` }} />
            </a>
          );
        })}
      </div>
      <figcaption>
        <span>{shortDay(start * DAY_MS)}</span>
        <span>
          Prompts {width === 1 ? 'by day' : `in each ${width} days`}, at most {most}
        </span>
        <span>{shortDay(last * DAY_MS)}</span>
      </figcaption>
    </figure>
  );
}
