// Whether the ledger verifies. It reads every event, so a large ledger is checked only on request.
import { type ComponentChildren, createContext, type JSX } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { verified } from '../../../protocol/render/ledger.ts';
import { counted } from '../../../protocol/render/words.ts';
import { type AskedOf, ask, resultOf, useAnswer } from '../api.ts';
import { linkTo } from '../route.ts';
import { Answer, Sentence } from './answer.tsx';

const CHECKED_UNASKED = 25_000;

interface Verification {
  asked?: AskedOf<'verify'>;
  isRunning: boolean;
  /** How many events there are now. */
  size?: number;
  run(): void;
}

const Current = createContext<Verification>({ isRunning: false, run: () => undefined });

export function Verifications({ children }: { children: ComponentChildren }): JSX.Element {
  const [state, setState] = useState<Pick<Verification, 'asked' | 'isRunning'>>({ isRunning: false });
  const { ledger, store } = useAnswer('sessions', { limit: 1 })?.receipt ?? {};
  const size = store?.events ?? ledger?.size;
  const run = (): void => {
    setState({ isRunning: true });
    void ask('verify', {}).then((asked) => setState({ asked, isRunning: false }));
  };
  useEffect(() => {
    if (size && size <= CHECKED_UNASKED) run();
  }, [size]);
  return <Current.Provider value={{ ...state, size, run }}>{children}</Current.Provider>;
}

function labelOf({ asked, isRunning, size = 0 }: Verification): [tone: string, text: string] {
  const result = resultOf(asked);
  if (isRunning) return ['', 'Verifying…'];
  if (!asked) return ['', 'Not verified yet'];
  if (!result)
    return [
      'bad',
      'error' in asked && /tampered|damaged/.test(asked.error.code) ? 'Does not verify' : 'Could not verify',
    ];
  if (size > result.events) return ['warn', `${counted(size - result.events, 'newer event')} not verified`];
  return ['good', result.anchored ? 'Verified' : 'Verified, not anchored'];
}

export function VerificationBadge(): JSX.Element {
  const [tone, text] = labelOf(useContext(Current));
  return (
    <a class={`badge ${tone}`} href={linkTo('status')} aria-live="polite">
      {text}
    </a>
  );
}

export function VerificationPanel(): JSX.Element {
  const { asked, isRunning, run } = useContext(Current);
  return (
    <>
      {asked || isRunning ? (
        <Answer asked={asked}>
          {(result) =>
            verified(result).map((line) => (
              <p key={line}>
                <Sentence text={line} />
              </p>
            ))
          }
        </Answer>
      ) : (
        <p>Nothing has been checked yet. A check reads every event.</p>
      )}
      <button type="button" onClick={run} disabled={isRunning}>
        Verify now
      </button>
    </>
  );
}
