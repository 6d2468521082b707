// The page's questions to its server. A failure to reach it is a reply too.
import { createContext } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import type { Input, OperationName, Result } from '../../protocol/operations.ts';
import type { Failure, Receipt } from '../../protocol/receipt.ts';

export type Asked<Value> = ({ result: Value; receipt: Receipt } | { error: Failure; receipt?: Receipt }) & { at: Date };
export type AskedOf<Name extends OperationName> = Asked<Result<Name>>;

export async function ask<Name extends OperationName>(
  name: Name,
  input: Input<Name>,
  folder = '',
): Promise<AskedOf<Name>> {
  try {
    const response = await fetch(`api/${name}?${new URLSearchParams({ input: JSON.stringify(input), folder })}`);
    if (!response.ok) throw new Error((await response.text()).trim() || `status ${response.status}`);
    return { ...(await response.json()), at: new Date() };
  } catch (error) {
    const cause = `The server did not answer: ${error instanceof Error ? error.message : error}`;
    const remedy = 'If `candor ui` has ended, start it again and open its new URL.';
    return { error: { code: 'unreachable', cause, remedy }, at: new Date() };
  }
}

/** Goes up when the person asks for everything to be read again. */
export const Refreshes = createContext(0);

/** Undefined until the answer comes, and with no `input`. Through a refresh, the last answer stays. */
export function useAnswer<Name extends OperationName>(
  name: Name,
  input: Input<Name> | undefined,
  folder?: string,
): AskedOf<Name> | undefined {
  const question = JSON.stringify([name, input, folder]);
  const refreshes = useContext(Refreshes);
  const [last, setLast] = useState<{ question: string; asked: AskedOf<Name> }>();
  useEffect(() => {
    let isWanted = true;
    if (input) void ask(name, input, folder).then((asked) => isWanted && setLast({ question, asked }));
    return () => {
      isWanted = false;
    };
  }, [question, refreshes]);
  return last?.question === question ? last.asked : undefined;
}

export const resultOf = <Value>(asked: Asked<Value> | undefined): Value | undefined =>
  asked && 'result' in asked ? asked.result : undefined;
