// Prompts by day, counted on the day that their session started. A bar is a link to that day.
import type { JSX } from 'preact';
import type { Session } from '../../../protocol/ledger-results.ts';
import { counted } from '../../../protocol/render/words.ts';
import { dayOf, shortDay } from '../format.ts';
import { linkTo, type Params } from '../route.ts';

const DAYS = 60;

/** `sessions` are newest first. */
export function Activity({ sessions, params }: { sessions: Session[]; params: Params }): JSX.Element {
  const byDay = new Map<string, { sessions: number; prompts: number }>();
  for (const { startedAt, prompts } of sessions) {
    const sum = byDay.get(dayOf(startedAt)) ?? { sessions: 0, prompts: 0 };
    byDay.set(dayOf(startedAt), { sessions: sum.sessions + 1, prompts: sum.prompts + prompts });
  }
  const last = new Date(sessions[0]?.startedAt ?? Date.now());
  const dates = Array.from(
    { length: DAYS },
    (_, at) => new Date(last.getFullYear(), last.getMonth(), last.getDate() + at + 1 - DAYS),
  );
  const most = Math.max(1, ...dates.map((date) => byDay.get(dayOf(date))?.prompts ?? 0));
  return (
    <figure class="activity card">
      <div class="bars">
        {dates.map((date) => {
          const [day, sum] = [dayOf(date), byDay.get(dayOf(date))];
          if (!sum) return <span key={day} />;
          const label = `${shortDay(date)}: ${counted(sum.prompts, 'prompt')} in ${counted(sum.sessions, 'session')}`;
          const isChosen = params.day === day;
          return (
            <a
              key={day}
              href={linkTo('sessions', { ...params, day: isChosen ? undefined : day })}
              title={label}
              aria-label={label}
              aria-current={isChosen}
            >
              <span style={{ height: `${Math.max(6, (100 * sum.prompts) / most)}%` }} />
            </a>
          );
        })}
      </div>
      <figcaption>
        <span>{shortDay(dates[0] as Date)}</span>
        <span>Prompts by day, at most {most}</span>
        <span>{shortDay(last)}</span>
      </figcaption>
    </figure>
  );
}
