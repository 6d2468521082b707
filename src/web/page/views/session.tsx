import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Session } from '../../../protocol/ledger-results.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { ChangedFile } from '../../../protocol/why-results.ts';
import { resultOf, useAnswer } from '../api.ts';
import { dayAndTime, shown } from '../format.ts';
import { Answer, Empty, Failed } from '../parts/answer.tsx';
import { Kinds, kindIn } from '../parts/kinds.tsx';
import { projectOf } from '../parts/projects.ts';
import { Timeline } from '../parts/timeline.tsx';
import { TimelineState } from '../parts/timeline-state.ts';
import { linkTo, type Params } from '../route.ts';
import { countsOf, SessionRow } from './sessions.tsx';

/** A longer list of changed files starts folded. */
const OPEN_FILES = 6;

const fileLink = ({ root, path }: ChangedFile, line?: number): string =>
  linkTo('file', { folder: root, target: path, line: line?.toString() });

function Heading({ session }: { session: Session }): JSX.Element {
  const { id, title, agent, cwd, branch, parent, startedAt, models, machine } = session;
  return (
    <>
      <h1>{shown(title ?? id)}</h1>
      <p class="quiet">
        <span class={`agent ${agent}`}>{agent}</span>{' '}
        {shown([machine ?? [], dayAndTime(startedAt), models, countsOf(session)].flat().join(' · '))}
      </p>
      <p class="quiet">
        {cwd && <a href={linkTo('sessions', { project: projectOf(session) })}>{shown(cwd)}</a>}
        {shown(`${branch ? ` on ${branch}` : ''}${cwd ? ' · ' : ''}${id} `)}
        {parent && <a href={linkTo('session', { id: parent, machine })}>Its parent session</a>}
      </p>
    </>
  );
}

function Changes({ files }: { files: ChangedFile[] }): JSX.Element {
  return (
    <details class="card changes" open={files.length <= OPEN_FILES}>
      <summary data-item>Changed {counted(files.length, 'file')}</summary>
      {files.map((file) => (
        <p key={file.absolutePath}>
          <code>{file.root ? <a href={fileLink(file)}>{shown(file.path)}</a> : shown(file.path)}</code>
          <span class="plus">+{file.added}</span>
          <span class="minus">−{file.removed}</span>
          {file.definitions?.map(({ qualifiedName, line }) => (
            <a key={`${line} ${qualifiedName}`} class="badge" href={fileLink(file, line)}>
              {shown(qualifiedName)}
            </a>
          ))}
          {file.why && <span class="quiet">{shown(file.why)}</span>}
        </p>
      ))}
    </details>
  );
}

/** Some, such as those that summarise, are started by no call in the timeline. */
function Children({ session: { id, machine, startedAt } }: { session: Session }): JSX.Element | null {
  const asked = useAnswer('sessions', { since: startedAt, all: true });
  if (asked && 'error' in asked) return <Failed error={asked.error} />;
  const children = asked?.result.items.filter((each) => each.parent === id && each.machine === machine) ?? [];
  if (children.length === 0) return null;
  return (
    <details class="card changes">
      <summary data-item>Started {counted(children.length, 'other session')}</summary>
      {children.toReversed().map((child) => (
        <SessionRow key={child.id} session={child} />
      ))}
    </details>
  );
}

export function SessionView({ params }: { params: Params }): JSX.Element {
  const { id, machine, event } = params;
  const kind = event ? undefined : kindIn(params);
  const whole = useAnswer('session', id ? { id, machine, limit: 1 } : undefined);
  const narrowed = useAnswer('session', id && kind ? { id, machine, kind, skip: 0, limit: 1 } : undefined);
  const located = useAnswer('session', event ? { id: event, machine } : undefined);
  const [changes, target] = [resultOf(whole)?.changes, resultOf(located)];
  const shared = useMemo(() => {
    const files = new Map((changes ?? []).flatMap((file) => (file.root ? [[file.absolutePath, fileLink(file)]] : [])));
    return { files, target: target?.items[0]?.id };
  }, [changes, target]);
  const listed = kind ? narrowed : whole;
  const total = resultOf(listed)?.total;
  if (!id) return <Empty title="No session is named">Choose one under Sessions.</Empty>;
  return (
    <div class="narrow">
      <Answer asked={whole}>
        {({ session }) => (
          <>
            <Heading session={session} />
            {changes && changes.length > 0 && <Changes files={changes} />}
            <Children session={session} />
            <Kinds view="session" params={params} />
            {[located, narrowed].map(
              (each) => each && 'error' in each && <Failed key={each.error.code} error={each.error} />,
            )}
            {total === 0 && <Empty title="No such events">This session has none of that kind.</Empty>}
            {listed && total ? (
              <TimelineState.Provider value={shared}>
                <Timeline
                  key={`${session.machine} ${session.id} ${kind}`}
                  session={session.id}
                  machine={session.machine}
                  kind={kind}
                  total={total}
                  targetIndex={target?.session.id === session.id ? target.index : undefined}
                  at={listed.at}
                />
              </TimelineState.Provider>
            ) : null}
          </>
        )}
      </Answer>
    </div>
  );
}
