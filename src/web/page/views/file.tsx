// A file, with the prompt behind each stretch of it in the gutter.
import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { unique } from '../../../platform/collections.ts';
import { followUpQuotes, promptQuotes, type Quote } from '../../../protocol/render/why.ts';
import { counted, excerpt } from '../../../protocol/render/words.ts';
import type { Attributed, WhyRange, WhyResult } from '../../../protocol/why-results.ts';
import { resultOf, useAnswer } from '../api.ts';
import { dayAndTime, shown } from '../format.ts';
import { Answer, Empty } from '../parts/answer.tsx';
import { projectOf } from '../parts/projects.ts';
import { go, linkTo, type Params } from '../route.ts';

const COLOURS = 6;
const PROMPT_CHARACTERS = 240;

const labelled = ([label, text]: Quote): string => (label ? `${label}: ${text}` : text);

function Gutter({ range }: { range: Attributed }): JSX.Element {
  const { state, session, event, agent, model, time, prompt, promptWhy, promptEvent, promptSession, why, editedAs } =
    range;
  const said = prompt === null ? [`No prompt: ${promptWhy}`] : promptQuotes(range).map(labelled);
  const doubt = prompt !== null && promptWhy && `Not sure: ${promptWhy}`;
  const edit = linkTo('session', { id: session, event });
  const about = [...said, doubt, ...followUpQuotes(range).map(labelled), why, editedAs && `Edited as ${editedAs}`]
    .filter(Boolean)
    .join('\n');
  return (
    <div class="why" title={shown(about)}>
      <a
        class="asked"
        href={promptEvent ? linkTo('session', { id: promptSession, event: promptEvent }) : edit}
        data-item
      >
        {state === 'possible' && <span class="badge warn">possible</span>}{' '}
        {doubt && <span class="badge warn">not sure</span>} {shown(excerpt(said.join(' · '), PROMPT_CHARACTERS))}
      </a>
      <a class="quiet" href={edit}>
        {shown([agent, model ?? [], dayAndTime(time)].flat().join(' · '))}
      </a>
    </div>
  );
}

function Ranges({ result: { items, lines }, line }: { result: WhyResult; line: number }): JSX.Element {
  const box = useRef<HTMLDivElement>(null);
  const askedBy = (range: WhyRange): string | undefined =>
    range.state === 'unrecorded' ? undefined : (range.promptEvent ?? range.event);
  const prompts = unique(items.flatMap((range) => askedBy(range) ?? []));
  useLayoutEffect(() => box.current?.querySelector('.numbers b')?.scrollIntoView({ block: 'center' }), [line, items]);
  return (
    <>
      <p class="quiet">
        {counted(lines.recorded, 'line')} recorded, {lines.possible} possible, {lines.unrecorded} unrecorded.
        “Unrecorded” does not say who wrote a line.
      </p>
      <div class="card source" ref={box}>
        {items.map((range, at) => {
          const { path, from, to, source = '' } = range;
          const numbers = (first: number, last: number): string =>
            Array.from({ length: last - first + 1 }, (_, step) => `${first + step}\n`).join('');
          const colour =
            range.state === 'unrecorded' ? 'unrecorded' : `colour-${prompts.indexOf(askedBy(range) ?? '') % COLOURS}`;
          return [
            path !== items[at - 1]?.path && <h2 key={path}>{shown(path)}</h2>,
            <div key={`${path}:${from}`} class={`range ${colour}`}>
              <div class="gutter">
                {range.state === 'unrecorded' ? <span class="why quiet">unrecorded</span> : <Gutter range={range} />}
              </div>
              <pre class="numbers">
                {line >= from && line <= to
                  ? [numbers(from, line - 1), <b key={line}>{numbers(line, line)}</b>, numbers(line + 1, to)]
                  : numbers(from, to)}
              </pre>
              <pre class="code">{`${shown(source)}\n`}</pre>
            </div>,
          ];
        })}
      </div>
    </>
  );
}

export function FileView({ params: { folder, target, line } }: { params: Params }): JSX.Element {
  const sessions = resultOf(useAnswer('sessions', { all: true }))?.items ?? [];
  const folders = unique([folder ?? [], sessions.flatMap((session) => projectOf(session) ?? [])].flat());
  const asked = useAnswer('why', target ? { target, source: true, all: true } : undefined, folder);
  const submit = (event: SubmitEvent): void => {
    event.preventDefault();
    go('file', Object.fromEntries(new FormData(event.currentTarget as HTMLFormElement)) as Params);
  };
  return (
    <>
      <form class="ask" onSubmit={submit} key={`${folder} ${target}`}>
        <select name="folder" aria-label="Project">
          <option value="">Where the page was started</option>
          {folders.map((path) => (
            <option key={path} value={path} selected={path === folder}>
              {shown(path)}
            </option>
          ))}
        </select>
        <input
          name="target"
          defaultValue={target}
          aria-label="File or symbol"
          placeholder="src/cart.ts, src/cart.ts:10-24 or Cart.total"
          required
        />
        <button type="submit">Why?</button>
      </form>
      {target ? (
        <Answer asked={asked}>
          {(result) =>
            result.total > 0 ? (
              <Ranges result={result} line={Number(line)} />
            ) : (
              <Empty title="The file is empty">It has no lines.</Empty>
            )
          }
        </Answer>
      ) : (
        <Empty title="Which conversation wrote this?">
          Name a file or a symbol, or follow a link from the files that a session changed.
        </Empty>
      )}
    </>
  );
}
