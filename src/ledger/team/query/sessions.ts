import type { Usage } from '../../../protocol/event.ts';
import type { Session } from '../../../protocol/ledger-results.ts';
import { type Paging, pageAt, windowOf } from '../../../protocol/paging.ts';
import type { List } from '../../../protocol/results.ts';
import { OWN_SESSION } from '../../header.ts';
import { MODELS_NAMED, OWN_TITLE_RANK, tokensIn } from '../../store/sessions.ts';
import { type Asking, noteMissingContent, retractedIn } from './asking.ts';
import { matching, type TeamFilter } from './filter.ts';

export interface SessionRow {
  machine: number;
  id: string;
  agent: string;
  is_sourced: boolean;
  started: number;
  ended: number;
  events: number;
  prompts: number;
  tool_calls: number;
  edits: number;
}

type Told = Pick<Session, 'title' | 'cwd' | 'branch' | 'parent' | 'models'> & Usage;

const first = (fact: string, order = 'slot'): string =>
  `(array_agg(facts ->> '${fact}' ORDER BY ${order}) FILTER (WHERE facts ? '${fact}'))[1] AS ${fact}`;
const sum = (field: keyof Usage): string =>
  `coalesce(sum((facts -> 'usage' ->> '${field}')::numeric)
    FILTER (WHERE jsonb_typeof(facts -> 'usage' -> '${field}') = 'number'), 0) AS "${field}"`;

/** Summed when asked for, so that erased content leaves no trace in it. The rule is that of `addToSummary`. */
const TOLD = `
  SELECT ${first('title', `facts -> 'titleRank' DESC, CASE facts -> 'titleRank' WHEN '${OWN_TITLE_RANK}' THEN -slot ELSE slot END`)},
    ${['cwd', 'branch', 'parent'].map((fact) => first(fact)).join(', ')},
    ${(['input', 'output', 'cacheRead', 'cacheWrite'] as const).map(sum).join(', ')},
    ARRAY(SELECT model FROM unnest(array_agg(facts ->> 'model' ORDER BY slot)) WITH ORDINALITY named (model, number)
      WHERE model IS NOT NULL GROUP BY model ORDER BY min(number) LIMIT ${MODELS_NAMED}) AS models
  FROM candor.contents c WHERE (c.machine, c.session) = (wanted.machine, wanted.id)`;

/** The counts in `candor.sessions` only rise, so they include these. */
const RETRACTED = `
  SELECT json_build_array(count(*), ${['prompt', 'tool-call', 'edit'].map((kind) => `count(*) FILTER (WHERE kind = '${kind}')`).join(', ')}) AS retracted
  FROM unnest(${retractedIn('wanted.machine', 'wanted.id')}) run JOIN candor.events e
    ON (e.machine, e.session) = (wanted.machine, wanted.id) AND e.position >= lower(run) AND e.position < upper(run)
  WHERE NOT EXISTS (SELECT FROM candor.events later WHERE (later.machine, later.supersedes) = (e.machine, e.position))`;

export async function described({ store, machines }: Asking, rows: SessionRow[]): Promise<Session[]> {
  const told = await store.all<Told & { retracted: [number, number, number, number] }>(
    `SELECT told.*, retracted FROM unnest($1::integer[], $2::text[]) WITH ORDINALITY wanted (machine, id, number),
       LATERAL (${TOLD}) told, LATERAL (${RETRACTED}) gone ORDER BY number`,
    rows.map(({ machine }) => machine),
    rows.map(({ id }) => id),
  );
  return rows.map(({ machine, id, agent, started, ended, events, prompts, tool_calls: toolCalls, edits }, at) => {
    const { title, cwd, branch, parent, models, retracted, ...usage } = told[at] as (typeof told)[number];
    const [startedAt, endedAt] = [new Date(started).toISOString(), new Date(ended).toISOString()];
    const counts = {
      events: events - retracted[0],
      prompts: prompts - retracted[1],
      toolCalls: toolCalls - retracted[2],
      edits: edits - retracted[3],
      tokens: tokensIn(usage),
      usage,
    };
    return {
      id,
      agent,
      title,
      cwd,
      branch,
      parent,
      startedAt,
      endedAt,
      ...counts,
      models,
      machine: machines.get(machine)?.name,
    };
  });
}

export async function sessions(asking: Asking, filter: TeamFilter, paging: Paging): Promise<List<Session>> {
  const { store, machines, lastDelivery } = asking;
  const { agent, since, until, repo } = filter;
  await noteMissingContent(asking);
  const window = windowOf(lastDelivery, paging);
  const { rows, total } = await store.one<{ rows: SessionRow[] | null; total: number }>(
    `WITH found AS (
       SELECT * FROM candor.sessions WHERE machine = ANY ($1) AND delivery <= $2 AND ended >= $3 AND started < $4
         AND ${agent ? 'agent = $5' : 'id <> $5'}
         ${repo ? 'AND (machine, id) IN (SELECT machine, session FROM candor.matches($8, $9, $10, $11))' : ''}
     )
     SELECT (SELECT count(*) FROM found) AS total, (SELECT json_agg(page) FROM (
       SELECT * FROM found ORDER BY started DESC, delivery DESC, id LIMIT nullif($6, -1) OFFSET $7
     ) page) AS rows`,
    ...[[...machines.keys()], window.size, since, until, agent ?? OWN_SESSION, window.limit, window.offset],
    ...(repo ? matching([], repo) : []),
  );
  return pageAt(window, await described(asking, rows ?? []), total);
}
