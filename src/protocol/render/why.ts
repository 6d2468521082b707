// Attribution as lines of text.
import type { Attributed, ChangedFile, FollowUp, PromptKind, WhyRange, WhyResult } from '../why-results.ts';
import { counted, excerpt, indented, shortId, shortTime } from './words.ts';

const PROMPT_CHARACTERS = 300;
const END_CHARACTERS = 120;
const FILES_NAMED = 6;
const DEFINITIONS_NAMED = 4;

const LABELS: Record<PromptKind | FollowUp['kind'], string | undefined> = {
  prompt: undefined,
  command: undefined,
  answer: "Answered the agent's question",
  plan: "Approved the agent's plan",
  feedback: 'Refused a call, and said',
  aside: 'Typed meanwhile',
  hook: 'The hook said',
  task: 'That task was for',
};

/** After a pasted log or review, what is asked often comes last. The end of a text that was cut says nothing. */
function startAndEnd(text: string): string {
  const line = text.replace(/\s+/g, ' ').trim();
  if (line.length <= PROMPT_CHARACTERS + END_CHARACTERS) return line;
  const end = line.endsWith('…') ? '' : line.slice(-END_CHARACTERS).replace(/^\S*/, '');
  return excerpt(line, PROMPT_CHARACTERS) + end;
}

/** A text, and what it is if it is not the typed prompt. */
export type Quote = [label: string | undefined, text: string];

/** The prompt, and what it needs to be understood. */
export function promptQuotes({ prompt, promptKind = 'prompt', inReplyTo, earlierPrompt }: Attributed): Quote[] {
  const quotes = [
    [LABELS[promptKind], prompt],
    ['In reply to the agent', inReplyTo],
    ['Asked before that', earlierPrompt],
  ] as const;
  return quotes.flatMap(([label, text]): Quote[] => (typeof text === 'string' ? [[label, startAndEnd(text)]] : []));
}

export const followUpQuotes = ({ followUps = [] }: Attributed): Quote[] =>
  followUps.map(({ kind, text }) => [LABELS[kind], startAndEnd(text)]);

const quoted = ([label, text]: Quote): string[] => [...(label ? [`  ${label}:`] : []), ...indented(text)];

function promptLines(range: Attributed): string[] {
  return range.prompt === null ? [`  No prompt: ${range.promptWhy}.`] : promptQuotes(range).flatMap(quoted);
}

function doubtLines(range: Attributed): string[] {
  if (range.prompt === null || !range.promptWhy) return [];
  return [`  Not sure: ${range.promptWhy}.`, ...followUpQuotes(range).flatMap(quoted)];
}

function numbered({ source, from }: WhyRange): string[] {
  return source === undefined ? [] : source.split('\n').map((text, at) => `${String(from + at).padStart(6)} | ${text}`);
}

export function why({ items, lines }: WhyResult): string[] {
  // An edit and a prompt are each spelt out once, at the first range that has them.
  const told = new Map<string, string>();
  const body = items.flatMap((range) => {
    const place = `${range.path}:${range.from}${range.to > range.from ? `-${range.to}` : ''}`;
    if (range.state === 'unrecorded') return [`${place}  unrecorded`, ...numbered(range)];
    const { state, event, agent, model, time, session, editedAs, promptEvent } = range;
    const heading = `${place}  ${state}  event ${shortId(event)}`;
    const edit = `${event} ${state}`;
    if (told.has(edit)) return [`${heading}, as above`, ...numbered(range)];
    const sameAs = promptEvent && told.get(promptEvent);
    // Edits of one prompt differ in what else the agent had been told by then.
    const doubt = JSON.stringify([promptEvent, range.promptWhy, range.followUps?.map((each) => each.event)]);
    const isSameDoubt = sameAs && told.has(doubt);
    const same = isSameDoubt ? told.get(doubt) : sameAs;
    for (const id of [edit, promptEvent ?? edit, doubt]) if (!told.has(id)) told.set(id, place);
    const remarks = [editedAs && `edited as ${editedAs}`, range.why].flatMap((each) => (each ? `  [${each}]` : []));
    return [
      `${heading}  ${shortTime(time)}  ${agent}${model ? ` (${model})` : ''}  session ${session}${remarks.join('')}`,
      ...(sameAs ? [`  Same prompt as ${same}.`] : promptLines(range)),
      ...(isSameDoubt ? [] : doubtLines(range)),
      ...numbered(range),
    ];
  });
  const counts = Object.entries(lines).flatMap(([state, count]) => (count > 0 ? `${count} ${state}` : []));
  const total = counted(lines.recorded + lines.possible + lines.unrecorded, 'line');
  return [...body, counts.length > 0 ? `${total}: ${counts.join(', ')}.` : 'The file is empty.'];
}

/** Beside a list of events that is cut short, this is cut short too. */
export function changes(files: ChangedFile[], isBrief: boolean): string[] {
  const first = <T>(all: T[], most: number): T[] => (isBrief ? all.slice(0, most) : all);
  const lines = first(files, FILES_NAMED).map(({ path, change, added, removed, definitions, why: lacks }) => {
    const names = first(definitions ?? [], DEFINITIONS_NAMED).map(({ qualifiedName }) => qualifiedName);
    const more = (definitions?.length ?? 0) - names.length;
    const named = names.length > 0 ? `  ${names.join(', ')}${more > 0 ? ` and ${more} more` : ''}` : '';
    const remark =
      lacks && change !== 'delete' ? `  [definitions ${definitions ? 'may be missing' : 'unknown'}: ${lacks}]` : '';
    return `  ${change} ${path} +${added} -${removed}${named}${remark}`;
  });
  const rest = files.length - lines.length;
  if (files.length === 0) return [];
  return [
    `Changed ${counted(files.length, 'file')}:`,
    ...lines,
    ...(rest > 0 ? [`  and ${rest} more, listed with all the events`] : []),
  ];
}
