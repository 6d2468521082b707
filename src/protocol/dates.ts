import { clip } from '../platform/text.ts';
import { Problem } from './problem.ts';

export const DAY_MS = 86_400_000;

const UNIT_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS };
const ISO = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:?\d\d)?)?$/i;

/** A date or an age as people type it. With no zone it is UTC, like every time that Candor prints. */
export function parseDate(given: string): number {
  const text = given.trim();
  const [, amount, unit = ''] = /^(\d{1,5}) ?([hdw])$/i.exec(text) ?? [];
  if (amount) return Date.now() - Number(amount) * (UNIT_MS[unit.toLowerCase()] as number);
  const [, day = '', time = '00:00', zone = 'Z'] = ISO.exec(text) ?? [];
  const ms = Date.parse(`${day}T${time}${zone.toUpperCase()}`);
  // `Date` takes 30 February for a day in March.
  if (!Number.isNaN(ms) && new Date(day).toISOString().startsWith(day)) return ms;
  throw new Problem('bad-usage', {
    cause: `"${clip(given, 60)}" is not a date.`,
    remedy: 'Write 2026-03-31, 2026-03-31T14:00Z, or an age such as 12h, 7d or 2w.',
  });
}
