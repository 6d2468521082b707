import type { EventKind, LedgerEvent } from '../../protocol/event.ts';
import type { Hit } from '../../protocol/ledger-results.ts';
import { type Paging, paginateLedger } from '../../protocol/paging.ts';
import { Problem } from '../../protocol/problem.ts';
import { excerpt } from '../../protocol/render/words.ts';
import type { List } from '../../protocol/results.ts';
import type { Ledger } from '../context.ts';
import { eventAt, positions } from '../store/events.ts';
import { matchExpression, searchedText, termsOf } from '../store/search-index.ts';
import { sizeOf } from '../store/tree.ts';
import { toEvent } from '../view.ts';
import { isSeenFrom } from './confined.ts';
import type { Filter } from './filter.ts';
import { noteUnsearchedSubagents } from './subagents.ts';

const SNIPPET_CHARACTERS = 200;
const LEAD_CHARACTERS = 60;

/** Finds a term as the index does: in any case, and with anything but letters and digits between its words. */
function patternOf(terms: string[]): RegExp {
  const words = (term: string): string => (term.match(/[\p{L}\p{N}]+/gu) ?? []).join('[^\\p{L}\\p{N}]+');
  return new RegExp(terms.map(words).join('|'), 'iu');
}

function snippetOf(text: string, pattern: RegExp): string {
  const start = Math.max(0, text.search(pattern) - LEAD_CHARACTERS);
  return `${start > 0 ? '…' : ''}${excerpt(text.slice(start).replace(/^[\udc00-\udfff]/, ''), SNIPPET_CHARACTERS)}`;
}

export function requireTerms(text: string): string[] {
  const terms = termsOf(text);
  if (terms.length > 0) return terms;
  throw new Problem('bad-usage', {
    cause: 'The search text has no letter or digit, and only those are indexed.',
    remedy: 'Add a word that stands beside it.',
  });
}

export function hitsAmong(events: LedgerEvent[], terms: string[]): Hit[] {
  const pattern = patternOf(terms);
  return events.map((event) => ({ ...event, snippet: snippetOf(searchedText(event), pattern) }));
}

export function search(
  ledger: Ledger,
  text: string,
  kind: EventKind | undefined,
  filter: Filter,
  paging: Paging,
): List<Hit> {
  const { db } = ledger;
  const terms = requireTerms(text);
  // guard: search-missing-subagent
  noteUnsearchedSubagents(ledger, kind, filter);
  return paginateLedger(sizeOf(db), paging, ({ size, offset, limit }) => {
    const matching = `FROM search CROSS JOIN listing ON position = search.rowid
      WHERE search MATCH ?1 AND slot < ?2 AND time >= ?3 AND time < ?4 AND (?5 IS NULL OR kind = ?5)
        AND (?6 IS NULL OR session IN (SELECT key FROM sessions WHERE agent = ?6))
        AND (?7 IS NULL OR place IN (SELECT value FROM json_each(?7))
          OR edited IN (SELECT value FROM json_each(?8)))
        AND ${isSeenFrom('?9')}`;
    const values = [
      matchExpression(terms),
      size,
      filter.since,
      filter.until,
      kind ?? null,
      filter.agent,
      filter.places,
      filter.edited,
      filter.confinedTo,
    ];
    const found = positions(
      db,
      `SELECT position ${matching} ORDER BY time DESC, slot DESC LIMIT ?10 OFFSET ?11`,
      ...values,
      limit,
      offset,
    );
    const events = found.map((position) => toEvent(eventAt(db, position)));
    const items = hitsAmong(events, terms);
    return { items, total: db.value<number>(`SELECT count(*) ${matching}`, ...values) as number };
  });
}
