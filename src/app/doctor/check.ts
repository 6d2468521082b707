// What a check of `doctor` is. It looks and reports: it repairs nothing, and creates no store.
import type { Home } from '../../platform/home.ts';
import type { Verdict } from '../../protocol/installation-results.ts';
import { counted } from '../../protocol/render/words.ts';

export interface Check {
  /** Public, as the `check` of its items. */
  name: string;
  /** At least one verdict. A `Problem` that it throws is its verdict, as `broken`. */
  run(home: Home): Verdict[] | Promise<Verdict[]>;
}

const EXAMPLES = 3;

export const ok = (detail: string): Verdict => ({ state: 'ok', detail });
export const unchecked = (detail: string): Verdict => ({ state: 'unchecked', detail });
export const warning = (detail: string, remedy: string): Verdict => ({ state: 'warning', detail, remedy });
export const broken = (detail: string, remedy: string): Verdict => ({ state: 'broken', detail, remedy });

export const orOk = (findings: Verdict[], detail: string): Verdict[] => (findings.length > 0 ? findings : [ok(detail)]);

/** One finding for all cases of a kind, with the first few named. None if there are no cases. */
export function grouped(
  verdict: typeof warning,
  cases: string[],
  [one, many]: [string, string],
  remedy: string,
): Verdict[] {
  if (cases.length === 0) return [];
  const named = [...cases.slice(0, EXAMPLES), ...(cases.length > EXAMPLES ? ['…'] : [])].join('; ');
  return [verdict(`${counted(cases.length, one, many)}: ${named}`, remedy)];
}

export const withWhy = ({ path, why }: { path: string; why?: string }): string => (why ? `${path} (${why})` : path);
