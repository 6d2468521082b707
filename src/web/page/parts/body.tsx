// All that there is to read of an event: as prose, as a coloured diff, or as it was written.
import { h, type JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { LedgerEvent } from '../../../protocol/event.ts';
import { bodyOf } from '../../../protocol/render/history.ts';
import { compact, shown } from '../format.ts';
import { Markdown } from './markdown.tsx';

/** The rest is one click away. */
const FIRST_CHARACTERS = 8000;
const DIFF_CLASSES: Record<string, string> = { '+': 'added', '-': 'removed', '@': 'hunk' };

/** Lines of one colour share an element. */
function Diff({ text }: { text: string }): JSX.Element {
  const runs: string[][] = [];
  for (const line of text.split('\n')) {
    const last = runs.at(-1);
    if (last && last[0]?.[0] === line[0]) last.push(line);
    else runs.push([line]);
  }
  const blocks = runs.map((lines) => h('div', { class: DIFF_CLASSES[lines[0]?.[0] ?? ''] }, lines.join('\n')));
  return h('pre', { class: 'diff' }, ...blocks);
}

export function Body({ event, isProse = false }: { event: LedgerEvent; isProse?: boolean }): JSX.Element {
  const [isWhole, setWhole] = useState(false);
  const { text: whole, language } = bodyOf(event);
  const { withholding } = event;
  if (event.text === null && withholding.state !== 'none')
    return <p class="quiet">{`This is ${withholding.state}: ${withholding.why}.`}</p>;
  const text = shown(isWhole ? whole : whole.slice(0, FIRST_CHARACTERS));
  const rest = isWhole ? 0 : whole.length - FIRST_CHARACTERS;
  return (
    <>
      {language === 'diff' ? (
        <Diff text={text} />
      ) : isProse && language === 'text' ? (
        <Markdown text={text} />
      ) : (
        <pre>{text || '(empty)'}</pre>
      )}
      {rest > 0 && (
        <button type="button" class="more" onClick={() => setWhole(true)}>
          Show {compact(rest)} more characters
        </button>
      )}
    </>
  );
}
