import type { LedgerEvent } from '../../protocol/event.ts';
import type { ExportResult } from '../../protocol/ledger-results.ts';
import type { Ledger } from '../context.ts';
import { reportHistory, requireSession } from '../query/earlier-history.ts';
import { noteSubagentsOf } from '../query/subagents.ts';
import { latestCheckpoint } from '../signing.ts';
import { eventAt } from '../store/events.ts';
import { shownPositions, toSession } from '../store/sessions.ts';
import { toEvent } from '../view.ts';
import { bundledPositions, bundleOf } from './bundle.ts';
import { html, jsonl, markdown } from './documents.ts';

const DOCUMENTS = { markdown, html, jsonl };

/** `deliver` gets the export in parts, which are made as it asks for them. */
export function exportSession(
  ledger: Ledger,
  id: string,
  format: ExportResult['format'],
  deliver: (parts: Iterable<string>) => Pick<ExportResult, 'path' | 'text'>,
): ExportResult {
  const { db, folder } = ledger;
  const { id: session } = requireSession(ledger, id);
  noteSubagentsOf(ledger, session);
  for (;;) {
    const last = format === 'bundle' ? bundledPositions(db, requireSession(ledger, session)).at(-1) : undefined;
    const signed = last === undefined ? undefined : latestCheckpoint(db, folder, last + 1);
    const result = db.snapshot((): ExportResult | undefined => {
      const row = requireSession(ledger, session);
      if (format !== 'bundle') {
        const shown = shownPositions(db, row.key);
        const events = function* (): Generator<LedgerEvent> {
          for (const position of shown) yield toEvent(eventAt(db, position));
        };
        const history = reportHistory(ledger, row);
        const parts = DOCUMENTS[format]({ ...toSession(row), history }, events());
        return { session, format, events: shown.length, ...(history && { history }), ...deliver(parts) };
      }
      const events = bundledPositions(db, row);
      // The session went on after the signing, perhaps with an erasure that the bundle would need.
      if (!signed || events.some((position) => position >= signed.size)) return undefined;
      const history = reportHistory(ledger, row);
      const delivered = deliver(bundleOf(db, events, signed));
      return { session, format, events: events.length, ...(history && { history }), key: signed.key, ...delivered };
    });
    if (result) return result;
  }
}
