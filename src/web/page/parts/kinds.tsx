import type { JSX } from 'preact';
import { EVENT_KINDS, type EventKind } from '../../../protocol/event.ts';
import { linkTo, type Params, type View } from '../route.ts';

const CHOICES: [EventKind | undefined, string][] = [
  [undefined, 'Everything'],
  ['prompt', 'Prompts'],
  ['reply', 'Replies'],
  ['edit', 'Edits'],
  ['tool-call', 'Tool calls'],
  ['tool-result', 'Tool results'],
];

export const kindIn = (params: Params): EventKind | undefined => EVENT_KINDS.find((kind) => kind === params.kind);

/** Narrows a view to one kind of event. */
export function Kinds({ view, params }: { view: View; params: Params }): JSX.Element {
  return (
    <nav class="choices" aria-label="Kinds of event">
      {CHOICES.map(([kind, label]) => (
        <a
          key={label}
          href={linkTo(view, { ...params, kind, event: undefined })}
          aria-current={kind === kindIn(params)}
        >
          {label}
        </a>
      ))}
    </nav>
  );
}
