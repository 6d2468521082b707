import { Fragment, h, type JSX } from 'preact';
import type { Hit } from '../../../protocol/ledger-results.ts';
import { labelOf } from '../../../protocol/render/history.ts';
import { counted } from '../../../protocol/render/words.ts';
import { useAnswer } from '../api.ts';
import { dayAndTime, lastPart, shown } from '../format.ts';
import { Answer, Empty } from '../parts/answer.tsx';
import { Kinds, kindIn } from '../parts/kinds.tsx';
import { projectOf } from '../parts/projects.ts';
import { linkTo, type Params } from '../route.ts';

const PAGE_HITS = 50;

function Marked({ text, query }: { text: string; query: string }): JSX.Element {
  const words = query.match(/[\p{L}\p{N}]+/gu) ?? [];
  const parts = text.split(new RegExp(`(?<![a-z\\d])(${words.join('|')})(?![a-z\\d])`, 'iu'));
  return h(Fragment, null, ...parts.map((part, at) => (at % 2 === 1 ? h('mark', null, part) : part)));
}

function Row({ hit, query }: { hit: Hit; query: string }): JSX.Element {
  const { id, session, agent, time, snippet, machine } = hit;
  return (
    <a class="row" href={linkTo('session', { id: session, machine, event: id })} data-item>
      <span class="line quiet">
        <span>
          <span class={`agent ${agent}`}>{agent}</span>{' '}
          {shown([labelOf(hit), lastPart(projectOf(hit) ?? '') || [], machine ?? []].flat().join(' · '))}
        </span>
        <time>{dayAndTime(time)}</time>
      </span>
      <span class="snippet">
        <Marked text={shown(snippet)} query={query} />
      </span>
    </a>
  );
}

export function SearchView({ params }: { params: Params }): JSX.Element {
  const { q: text, project, cursor } = params;
  const asked = useAnswer(
    'search',
    text ? { text, kind: kindIn(params), repo: project, cursor, limit: PAGE_HITS } : undefined,
  );
  if (!text) return <Empty title="Nothing to search for">Press / and type some words.</Empty>;
  const first = { ...params, cursor: undefined };
  return (
    <div class="narrow">
      <h1>{shown(text)}</h1>
      {project && (
        <p class="quiet">
          In {shown(project)}. <a href={linkTo('search', { ...first, project: undefined })}>Search every project</a>
        </p>
      )}
      <Kinds view="search" params={first} />
      <Answer asked={asked}>
        {({ items, total, next }) =>
          total === 0 ? (
            <Empty title="No matches">Every word must occur, and whole. Double quotes make a phrase.</Empty>
          ) : (
            <>
              <p class="quiet">{counted(total, 'match', 'matches')}, newest first</p>
              <div class="card list">
                {items.map((hit) => (
                  <Row key={hit.id} hit={hit} query={text} />
                ))}
              </div>
              {next && (
                <a class="more" href={linkTo('search', { ...params, cursor: next })}>
                  Older matches
                </a>
              )}
            </>
          )
        }
      </Answer>
    </div>
  );
}
