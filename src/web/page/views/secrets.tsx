import type { JSX } from 'preact';
import { append } from '../../../platform/collections.ts';
import type { SecretFinding, SecretsResult } from '../../../protocol/ledger-results.ts';
import { counted, onMachine, shortId } from '../../../protocol/render/words.ts';
import { useAnswer } from '../api.ts';
import { dayAndTime, shown } from '../format.ts';
import { Answer, Empty } from '../parts/answer.tsx';
import { linkTo } from '../route.ts';

const PLACES_NAMED = 10;

function Place({ finding }: { finding: SecretFinding }): JSX.Element {
  const { event, session, kind, time, source, machine, context } = finding;
  return (
    <li>
      {event && session ? (
        <a href={linkTo('session', { id: session, machine, event })} data-item>
          {shown(`${kind} ${shortId(event)} of session ${session}${onMachine(machine)}`)}
        </a>
      ) : (
        shown(`a quarantined line of ${source?.id}`)
      )}{' '}
      <time>{dayAndTime(time)}</time>
      {context !== null && (
        <div>
          <code>{shown(context)}</code>
        </div>
      )}
    </li>
  );
}

function Secrets({ result: { items, unscanned, allowed, withheld = 0 } }: { result: SecretsResult }): JSX.Element {
  const leaks = new Map<string, SecretFinding[]>();
  for (const item of items) append(leaks, item.id, item);
  return (
    <>
      {unscanned > 0 && (
        <p class="notice bad">
          {counted(unscanned, 'event or line was', 'events or lines were')} not scanned, and may hold more. Run{' '}
          <code>candor secrets --rescan</code>.
        </p>
      )}
      {withheld > 0 && (
        <p class="notice bad">
          {counted(withheld, 'more event or line', 'more events or lines')} may hold a secret. Run{' '}
          <code>candor secrets</code> on their machines.
        </p>
      )}
      {leaks.size === 0 ? (
        <Empty title={unscanned + withheld > 0 ? 'None in what could be checked' : 'No secrets found'}>
          They are found by their shape and the words near them, which a plain word in prose does not have.
        </Empty>
      ) : (
        <p class="quiet">Each is redacted here, but is still in its transcript and may have been sent to a model.</p>
      )}
      {[...leaks].map(([id, places]) => (
        <section key={id} class="card leak">
          <h2>
            {shown(places[0]?.rule ?? '')} <code>{shown(places[0]?.preview ?? '')}</code>
            {places[0]?.likelihood === 'low' && <span class="quiet"> may be no real secret</span>}
          </h2>
          <ul>
            {places.slice(0, PLACES_NAMED).map((finding) => (
              <Place key={finding.event ?? finding.source?.offset} finding={finding} />
            ))}
            {places.length > PLACES_NAMED && <li>and {places.length - PLACES_NAMED} more places</li>}
          </ul>
          <p class="quiet">
            Once it is rotated: <code>candor secrets --allow {id}</code>
          </p>
        </section>
      ))}
      {allowed > 0 && <p class="quiet">{counted(allowed, 'finding')} allowed, and not listed.</p>}
    </>
  );
}

export function SecretsView(): JSX.Element {
  return (
    <div class="narrow">
      <h1>Secrets to rotate</h1>
      <Answer asked={useAnswer('secrets', { all: true })}>{(result) => <Secrets result={result} />}</Answer>
    </div>
  );
}
