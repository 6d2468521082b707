// Times, numbers and recorded text as the page shows them.
import { inertLines } from '../../protocol/render/words.ts';

const DAY_AND_TIME = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
const TIME = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium' });
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const dayAndTime = (time: string): string => DAY_AND_TIME.format(new Date(time));
export const timeOfDay = (time: string | Date): string => TIME.format(new Date(time));
export const shortDay = (utcMs: number): string => DAY.format(utcMs);
export const compact = (count: number): string => COMPACT.format(count);

/** As `2026-03-31`, in the browser's time zone. */
export function dayOf(time: string): string {
  const date = new Date(time);
  return new Date(+date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's colour codes mean nothing here.
const COLOUR_CODE = /\x1b\[[0-9;]*m/g;

/** Recorded text, in which nothing can turn or hide the text around it. */
export const shown = (text: string): string => inertLines(text.replace(COLOUR_CODE, ''));

export const lastPart = (path: string): string => path.split(/[\\/]/).findLast(Boolean) ?? path;
