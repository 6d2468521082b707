import { clip } from '../../platform/text.ts';

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Enough of an event's id to name it in any ledger. */
export const shortId = (id: string): string => id.slice(0, 12);

export const shortTime = (iso: string): string => iso.replace(/\.\d+Z$/, 'Z');

const EXCERPT_CHARACTERS = 160;

export function excerpt(text: string, length = EXCERPT_CHARACTERS): string {
  return clip(
    text
      .slice(0, length * 4)
      .replace(/\s+/g, ' ')
      .trim(),
    length,
  );
}

/** Users' text is set off like this, so that it cannot pass for Candor's own. */
export const indented = (text: string | null): string[] =>
  text ? text.split(/\r?\n/).map((line) => `    ${line}`) : [];

// Control characters, line separators and bidirectional overrides. Tab is harmless.
const ACTIVE = /(?!\t)[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Makes one line safe to print: text from a repository can neither drive a terminal nor forge a line. */
export function inert(line: string): string {
  // guard: inert-text
  return line.replace(ACTIVE, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** The same for text of many lines, whose line ends become LF. */
export function inertLines(text: string): string {
  return text.split(/\r?\n/).map(inert).join('\n');
}

export const onMachine = (machine: string | undefined): string => (machine ? ` on ${machine}` : '');
