import { clip } from '../../platform/text.ts';
import { type OperationName, operation } from '../operations.ts';
import { shorten } from '../paging.ts';
import type { Evidence, Failure, Receipt, Reply } from '../receipt.ts';
import type { List } from '../results.ts';
import { receiptLine } from './receipt.ts';
import { counted, inert } from './words.ts';

export interface TextStyle {
  /** How this front end asks for the page at `cursor`. */
  continueWith(cursor: string): string;
  /** Characters for the whole text. The receipt is never cut. */
  budget?: number;
}

/** What a budget must leave for the line about the rest of a list. */
const PAGING_CHARACTERS = 80;
/** A longer line that does not fit is clipped. A shorter one is left out whole. */
const LONG_LINE = 200;
const SHORTEST_CLIP = 20;

/** Whether a result's text would fit a budget. A daemon can tell, though the receipt is not complete yet. */
function fitsBudget(name: OperationName, result: unknown, evidence: Evidence, budget: number): boolean {
  const lines = [...operation(name).render(result), receiptLine({ build: '', daemon: { state: 'none' }, ...evidence })];
  return lines.map(inert).join('\n').length + PAGING_CHARACTERS <= budget;
}

/** As much of a list as fits the budget, if there is one. */
export function withinBudget(
  name: OperationName,
  { result, evidence }: { result: unknown; evidence: Evidence },
  budget: number | undefined,
): unknown {
  return budget ? shorten(result, (page) => fitsBudget(name, page, evidence, budget)) : result;
}

export function failureText({ code, cause, remedy }: Failure, receipt: Receipt): string {
  return [`Error (${code}): ${cause}`, remedy, receiptLine(receipt)].map(inert).join('\n');
}

/** A reply as text, with the receipt as its last line. */
export function replyText(name: OperationName, reply: Reply, { continueWith, budget }: TextStyle): string {
  if ('error' in reply) return failureText(reply.error, reply.receipt);
  const { items, total, next } = (reply.result ?? {}) as Partial<List<unknown>>;
  const footer = [
    ...(next ? [`Showing ${items?.length} of ${total}. For more: ${continueWith(next)}`] : []),
    inert(receiptLine(reply.receipt)),
  ].join('\n');
  const body = operation(name).render(reply.result).map(inert);
  // A longer list was paged to fit, and cutting it again would hide items that its cursor has passed.
  const mayCut = budget !== undefined && (items?.length ?? 0) <= 1;
  return [...(mayCut ? within(body, budget, footer.length + 1) : body), footer].join('\n');
}

/** Cuts one long item, such as a big class. */
function within(lines: string[], budget: number, spent: number): string[] {
  const needed = lines.join('\n').length + spent;
  if (needed <= budget) return lines;
  const notice = (left: number): string =>
    `… cut${left > 0 ? `, ${counted(left, 'more line')}` : ''}. For all of it: budget=${needed + 50}`;
  let room = budget - spent - notice(lines.length).length;
  const kept: string[] = [];
  for (const line of lines) {
    if (line.length + 1 >= room) {
      if (kept.length === 0) kept.push(clip(line, Math.max(room - 1, LONG_LINE)));
      else if (line.length > LONG_LINE && room > SHORTEST_CLIP) kept.push(clip(line, room - 1));
      break;
    }
    kept.push(line);
    room -= line.length + 1;
  }
  return kept.length === lines.length && kept.at(-1) === lines.at(-1)
    ? kept
    : [...kept, notice(lines.length - kept.length)];
}
