import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import { append } from '../../../platform/collections.ts';
import type { Session } from '../../../protocol/ledger-results.ts';
import { counted } from '../../../protocol/render/words.ts';
import { useAnswer } from '../api.ts';
import { compact, dayAndTime, dayOf, lastPart, shown } from '../format.ts';
import { Activity, periodOf } from '../parts/activity.tsx';
import { Answer, Empty } from '../parts/answer.tsx';
import { NO_FOLDER, nameAmong, projectOf } from '../parts/projects.ts';
import { linkTo, type Params } from '../route.ts';

const PAGE_SESSIONS = 100;

export function countsOf({ prompts, toolCalls, edits, tokens }: Session): string[] {
  const counts = [counted(prompts, 'prompt'), counted(toolCalls, 'tool call'), counted(edits, 'edit')];
  return tokens > 0 ? [...counts, `${compact(tokens)} tokens`] : counts;
}

export function SessionRow({ session, subagents = 0 }: { session: Session; subagents?: number }): JSX.Element {
  const { id, title, agent, branch, startedAt, machine } = session;
  const place = [lastPart(projectOf(session) ?? ''), branch].filter(Boolean).join(' on ');
  const facts = [
    place || [],
    machine ?? [],
    countsOf(session),
    subagents > 0 ? counted(subagents, 'subagent') : [],
  ].flat();
  return (
    <a class="row" href={linkTo('session', { id, machine })} data-item>
      <span class="line">
        <span class="title">{shown(title ?? id)}</span>
        <time>{dayAndTime(startedAt)}</time>
      </span>
      <span class="quiet">
        <span class={`agent ${agent}`}>{agent}</span> {shown(facts.join(' · '))}
      </span>
    </a>
  );
}

function Sessions({ all, params }: { all: Session[]; params: Params }): JSX.Element {
  const [most, setMost] = useState(PAGE_SESSIONS);
  const { project, from, to } = params;
  const ids = new Set(all.map(({ id }) => id));
  const isSubagent = ({ id, parent }: Session): boolean =>
    parent !== null && id.startsWith(`${parent}/`) && ids.has(parent);
  const [subagents, projects] = [new Map<string | null, Session[]>(), new Map<string, Session[]>()];
  const own = all.filter((session) => !isSubagent(session));
  for (const session of all.filter(isSubagent)) append(subagents, session.parent, session);
  for (const session of own) append(projects, projectOf(session) ?? NO_FOLDER, session);
  const inProject = project ? (projects.get(project) ?? []) : own;
  const isInPeriod = (day: string): boolean => !from || (day >= from && day <= (to ?? from));
  const listed = inProject.filter(({ startedAt }) => isInPeriod(dayOf(startedAt)));
  const paths = [...projects.keys()];
  return (
    <div class="split">
      <nav class="projects" aria-label="Projects">
        {[['', own] as const, ...projects].map(([path, { length }]) => (
          <a
            key={path}
            href={linkTo('sessions', { project: path })}
            title={shown(path)}
            aria-current={path === (project ?? '')}
          >
            <span>{path ? shown(nameAmong(path, paths)) : 'All projects'}</span>
            <span class="quiet">{length}</span>
          </a>
        ))}
      </nav>
      <section>
        <h1>{project ? shown(lastPart(project)) : 'All projects'}</h1>
        <p class="quiet">
          {shown([counted(listed.length, 'session'), from ? periodOf(from, to) : [], project ?? []].flat().join(' · '))}{' '}
          {from && <a href={linkTo('sessions', { project })}>Show every day</a>}
        </p>
        {inProject.length > 0 && <Activity sessions={inProject} params={params} />}
        {listed.length === 0 && <Empty title="No session matches">Choose another project or day.</Empty>}
        <div class="card list">
          {listed.slice(0, most).map((session) => (
            <SessionRow
              key={`${session.machine} ${session.id}`}
              session={session}
              subagents={subagents.get(session.id)?.length ?? 0}
            />
          ))}
        </div>
        {listed.length > most && (
          <button type="button" class="more" onClick={() => setMost(most + PAGE_SESSIONS)}>
            Show more of {listed.length}
          </button>
        )}
      </section>
    </div>
  );
}

export function SessionsView({ params }: { params: Params }): JSX.Element {
  return (
    <Answer asked={useAnswer('sessions', { all: true })}>
      {({ items }) =>
        items.length > 0 ? (
          <Sessions all={items} params={params} />
        ) : (
          <Empty title="No sessions yet">
            <code>candor record</code> reads what Claude Code, Codex and Gemini CLI have done so far, and{' '}
            <code>candor setup</code> goes on recording. Then press <kbd>r</kbd>.
          </Empty>
        )
      }
    </Answer>
  );
}
