// An answer in each of its states: awaited, failed, or given with all that its receipt says it lacks.
import type { ComponentChildren, JSX } from 'preact';
import type { Failure, Receipt } from '../../../protocol/receipt.ts';
import { receiptLine } from '../../../protocol/render/receipt.ts';
import type { Asked } from '../api.ts';
import { shown, timeOfDay } from '../format.ts';

/** Candor's own sentences, which put commands between backticks. */
export function Sentence({ text }: { text: string }): JSX.Element {
  return (
    <>
      {shown(text)
        .split('`')
        .map((part, at) => (at % 2 === 1 ? <code key={part}>{part}</code> : part))}
    </>
  );
}

export function Empty({ title, children }: { title: string; children: ComponentChildren }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Failed({ error }: { error: Failure }): JSX.Element {
  return (
    <div class="notice bad" role="alert">
      <strong>
        <Sentence text={error.cause} />
      </strong>
      <p>
        <Sentence text={error.remedy} /> <span class="quiet">({error.code})</span>
      </p>
    </div>
  );
}

function Lacks({ receipt }: { receipt: Receipt }): JSX.Element | null {
  const { freshness, failedScans, installed, gaps = [], gapsTotal = gaps.length, notes = [] } = receipt;
  const lines = [
    ...(freshness && freshness.state !== 'current' ? [`This is not current: ${freshness.why}`] : []),
    ...(failedScans ? [`A secret scan failed: ${failedScans.cause}`] : []),
    ...(installed ? ['Candor has been upgraded. Start `candor ui` again.'] : []),
    ...gaps.map(({ path, why }) => `${path}: ${why}`),
    ...(gapsTotal > gaps.length ? [`and ${gapsTotal - gaps.length} more`] : []),
    ...notes,
  ];
  if (lines.length === 0) return null;
  return (
    <details class="notice warn" open={lines.length <= 2}>
      <summary>What this answer lacks or notes ({lines.length})</summary>
      <ul>
        {lines.map((line) => (
          <li key={line}>
            <Sentence text={line} />
          </li>
        ))}
      </ul>
    </details>
  );
}

interface Props<Value> {
  asked: Asked<Value> | undefined;
  children(result: Value, receipt: Receipt): ComponentChildren;
}

export function Answer<Value>({ asked, children }: Props<Value>): JSX.Element {
  if (!asked)
    return (
      <p class="loading" role="status">
        Reading…
      </p>
    );
  const { receipt, at } = asked;
  return (
    <>
      {receipt && <Lacks receipt={receipt} />}
      {'error' in asked ? <Failed error={asked.error} /> : children(asked.result, asked.receipt)}
      {receipt && (
        <p class="receipt">
          {shown(receiptLine({ ...receipt, gaps: [], gapsTotal: 0, notes: [] }))} at {timeOfDay(at)}
        </p>
      )}
    </>
  );
}
