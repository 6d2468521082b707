// A session to read. Recorded text stays text: none of it can become markup, a link or a terminal command.
import type { LedgerEvent } from '../../protocol/event.ts';
import type { EarlierHistory, Session } from '../../protocol/ledger-results.ts';
import { bodyOf, labelOf, remarksOn } from '../../protocol/render/history.ts';
import { counted, excerpt, inert, inertLines, shortId, shortTime } from '../../protocol/render/words.ts';
import { describeHistory } from '../query/earlier-history.ts';

type ExportedSession = Session & { history: EarlierHistory[] | undefined };

export type Document = (session: ExportedSession, events: Iterable<LedgerEvent>) => Generator<string>;

function factsOf({
  id,
  agent,
  cwd,
  branch,
  parent,
  startedAt,
  models,
  prompts,
  toolCalls,
  edits,
  tokens,
  history = [],
}: ExportedSession): [string, string][] {
  const counts = [
    counted(prompts, 'prompt'),
    counted(toolCalls, 'tool call'),
    counted(edits, 'edit'),
    counted(tokens, 'token'),
  ];
  const facts = {
    Session: id,
    Agent: agent,
    Model: models.join(', '),
    Folder: cwd,
    Branch: branch,
    Parent: parent,
    Started: shortTime(startedAt),
    Holds: counts.join(', '),
    'Left out': history.map(describeHistory).join('; '),
  };
  return Object.entries(facts).flatMap(([name, value]) => (value ? [[name, value] as [string, string]] : []));
}

/** Longer than any run of backticks in the text, so that the text cannot close it. */
function fenceFor(text: string, shortest: number): string {
  let length = shortest;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

function span(text: string): string {
  const fence = fenceFor(text, 1);
  return fence.length > 1 ? `${fence} ${inert(text)} ${fence}` : `${fence}${inert(text)}${fence}`;
}

export const markdown: Document = function* (session, events) {
  yield `# ${span(session.title ?? session.id)}\n\n`;
  for (const [name, value] of factsOf(session)) yield `- ${name}: ${span(value)}\n`;
  for (const event of events) {
    const label = labelOf(event);
    yield `\n## ${/^[a-z\d ()-]+$/i.test(label) ? label : span(label)}\n\n${shortTime(event.time)}, event ${span(shortId(event.id))}\n`;
    for (const remark of remarksOn(event)) yield `\n> ${span(remark)}\n`;
    const { text, language } = bodyOf(event);
    const fence = fenceFor(text, 3);
    if (text) yield `\n${fence}${language}\n${inertLines(text)}\n${fence}\n`;
  }
};

const escaped = (text: string): string =>
  inertLines(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const STYLE = `
:root { color-scheme: light dark; font: 15px/1.5 system-ui, sans-serif }
body { max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
h1 { font-size: 1.4rem; overflow-wrap: anywhere }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0 1rem } dt, small { opacity: .7 } dd { margin: 0 }
details { margin: .5rem 0; padding: .4rem .8rem; border-left: 3px solid #8886; content-visibility: auto }
summary { cursor: pointer; overflow-wrap: anywhere } summary b { font-weight: 600 }
pre { margin: .4rem 0; white-space: pre-wrap; overflow-wrap: anywhere; font-size: 13px }
.prompt { border-color: #37d; background: #37d1 } .reply { border-color: #3a6 } .edit { border-color: #d83 }
.prompt pre, .reply pre { font: inherit }
mark { display: table; margin-top: .2rem; padding: 0 .3rem; background: #fc04; color: inherit }
ins, del { display: block; text-decoration: none } ins { background: #3a63 } del { background: #d333 }`;

function coloured(diff: string): string {
  const lineOf = (line: string): string =>
    line[0] === '+' ? `<ins>${line}</ins>` : line[0] === '-' ? `<del>${line}</del>` : `${line}\n`;
  return diff.split('\n').map(lineOf).join('');
}

export const html: Document = function* (session, events) {
  const title = escaped(session.title ?? session.id);
  yield `<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<meta name="viewport" content="width=device-width">\n`;
  yield `<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">\n`;
  yield `<title>${title}</title>\n<style>${STYLE}\n</style>\n<h1>${title}</h1>\n`;
  yield `<dl>${factsOf(session)
    .map(([name, value]) => `<dt>${name}</dt><dd>${escaped(value)}</dd>`)
    .join('')}</dl>\n`;
  for (const event of events) {
    const { id, kind, time } = event;
    const { text, language } = bodyOf(event);
    const isOpen = kind === 'prompt' || kind === 'reply' || kind === 'edit';
    const hint = isOpen ? '' : ` ${escaped(excerpt(event.text ?? '', 80))}`;
    const remarks = remarksOn(event).map((remark) => `<mark>${escaped(remark)}</mark>`);
    yield `<details id="${escaped(id)}" class="${escaped(kind)}"${isOpen ? ' open' : ''}><summary><b>${escaped(labelOf(event))}</b>${hint} `;
    yield `<small>${escaped(`${shortTime(time)} ${shortId(id)}`)}</small>${remarks.join('')}</summary>`;
    yield `<pre>${language === 'diff' ? coloured(escaped(text)) : escaped(text)}</pre></details>\n`;
  }
  yield '</html>\n';
};

/** Every line is an event, so the first one carries the session's `history`. */
export const jsonl: Document = function* ({ history }, events) {
  let isFirst = true;
  for (const event of events) {
    yield `${inert(JSON.stringify(isFirst ? { ...event, history } : event))}\n`;
    isFirst = false;
  }
};
