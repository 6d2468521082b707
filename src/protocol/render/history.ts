// Sessions and events as lines of text. Recorded text is always indented, so that it cannot pass for Candor's own.
import type { EditData, LedgerEvent } from '../event.ts';
import type { Hit, LogResult, Session, SessionResult } from '../ledger-results.ts';
import type { List } from '../results.ts';
import { changes } from './why.ts';
import { counted, excerpt, indented, onMachine, shortId, shortTime } from './words.ts';

/** Each of the three facts that is not as one would hope, and anything else that a reader must not miss. */
export function remarksOn({ capture, detection, withholding, origin, conflictsWith }: LedgerEvent): string[] {
  return [
    ...(origin === 'source' || origin === 'candor' ? [] : [`claimed by ${origin}`]),
    ...(capture.state === 'complete' ? [] : [`capture ${capture.state}: ${capture.why}`]),
    ...(detection.state === 'clean' ? [] : [`scan ${detection.state}: ${detection.why}`]),
    ...(withholding.state === 'none' ? [] : [`${withholding.state}: ${withholding.why}`]),
    ...(conflictsWith ? [`same record id as ${shortId(conflictsWith)}, with other content`] : []),
  ];
}

/** The kind of an event, with what it is about. */
export function labelOf({ kind, data }: LedgerEvent): string {
  if (kind === 'edit' && data?.path) return `edit ${data.change} ${data.path}`;
  if (kind === 'tool-result' && data?.isError) return 'tool-result (error)';
  if (kind === 'prompt' && data?.author === 'agent') return 'prompt (by an agent)';
  return kind === 'system' && typeof data?.type === 'string' ? `system ${data.type}` : kind;
}

function diffOf({ hunks }: EditData): string {
  const marked = (mark: string, text: string): string[] =>
    text === ''
      ? []
      : text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line);
  const lines = hunks.flatMap(({ line, before, removed, added, after }) => [
    line ? `@@ line ${line} @@` : '@@',
    ...marked(' ', before),
    ...marked('-', removed),
    ...marked('+', added),
    ...marked(' ', after),
  ]);
  return lines.join('\n');
}

/** All that there is to read of an event, and the language that it is in. */
export function bodyOf({ kind, text, data, usage }: LedgerEvent): { text: string; language: 'text' | 'diff' | 'json' } {
  if (kind === 'edit' && Array.isArray(data?.hunks)) return { text: diffOf(data as EditData), language: 'diff' };
  if (kind === 'tool-call' && data?.input !== undefined) {
    const { tool, input } = data;
    if (typeof input === 'string') return { text: `${tool}\n${input}`, language: 'text' };
    return { text: JSON.stringify({ tool, input }, null, 2), language: 'json' };
  }
  if (text || !data) return { text: text ?? '', language: 'text' };
  return { text: JSON.stringify({ ...data, usage }, null, 2), language: 'json' };
}

function heading(event: LedgerEvent, session = ''): string {
  const remarks = remarksOn(event).map((remark) => `  [${remark}]`);
  return `${shortId(event.id)}  ${shortTime(event.time)}  ${session}${excerpt(labelOf(event))}${remarks.join('')}`;
}

function sessionLines(session: Session): string[] {
  const { id, agent, title, cwd, branch, startedAt, prompts, toolCalls, edits, tokens, machine } = session;
  const counts = [counted(prompts, 'prompt'), counted(toolCalls, 'tool call'), counted(edits, 'edit')];
  if (tokens > 0) counts.push(`${tokens.toLocaleString('en-US')} tokens`);
  const where = cwd ? `  ${cwd}${branch ? ` (${branch})` : ''}` : '';
  return [
    `${id}  ${shortTime(startedAt)}  ${agent}${onMachine(machine)}  ${counts.join(', ')}${where}`,
    ...indented(title),
  ];
}

export function sessions({ items }: List<Session>): string[] {
  return items.length > 0 ? items.flatMap(sessionLines) : ['No sessions.'];
}

export function session({ session: summary, changes: files = [], items, total }: SessionResult): string[] {
  const shown = (event: LedgerEvent): string => (total === 1 ? bodyOf(event).text : excerpt(event.text ?? ''));
  const events = items.flatMap((event) => [heading(event), ...indented(shown(event))]);
  return [...sessionLines(summary), ...changes(files, items.length < total), ...(total > 0 ? events : ['No events.'])];
}

export function hits({ items }: List<Hit>): string[] {
  if (items.length === 0) return ['No matches.'];
  return items.flatMap((hit) => [
    heading(hit, `session ${hit.session}${onMachine(hit.machine)}  `),
    ...indented(hit.snippet),
  ]);
}

export function logged(event: LogResult): string[] {
  return [`${event.repeated ? 'Already logged' : 'Logged'} ${heading(event, `session ${event.session}  `)}`];
}
