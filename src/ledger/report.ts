// The one failure reporter. Whatever goes wrong in the ledger is worded here, for both the reply and the log.
import { appendFileSync, renameSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { errorMessage } from '../platform/errors.ts';
import { clip } from '../platform/text.ts';
import { inert } from '../protocol/render/words.ts';
import type { Ledger } from './context.ts';
import { redactMessage } from './secrets/redact-message.ts';

/** The ways in for events. */
export type EntryPoint = 'transcript' | 'spool' | 'cli' | 'mcp' | 'library';

export type During = EntryPoint | 'rescan' | 'storage';

const CAUSE_CHARACTERS = 300;
/** Redaction sees far more than is kept, so that the cut cannot leave the start of a secret unrecognised. */
const EXAMINED_CHARACTERS = 8192;
const CAUSES_FOLLOWED = 8;
const LOG_BYTES = 1024 * 1024;

// Drivers and their wrappers put the statement and its values, which are users' text, after the cause or before it.
const STATEMENT =
  /\b(?:(?:insert|replace)\s+(?:or\s+\w+\s+)?into\b|update\s+\S+\s+set\b|delete\s+from\b|select\b.{1,400}?\bfrom\b|create\s+(?:\w+\s+)?(?:table|index|trigger)\b|values\s*\(|(?:params|parameters|bindings)\s*[:=])[\s\S]*/i;

function wording(error: unknown): string {
  const message = error === undefined || error === null ? '' : errorMessage(error).slice(0, EXAMINED_CHARACTERS);
  // guard: sql-left-out
  const [own = '', statement] = [message.replace(STATEMENT, ''), STATEMENT.test(message)] as const;
  const said = redactMessage(own)
    .replace(/\s+/g, ' ')
    .replace(/[\s:,"'`(-]+$/, '')
    .trim();
  return said && statement ? `${said} (its SQL is left out)` : said;
}

/** The innermost cause that says anything. */
function causeOf(error: unknown): string {
  const chain = [error];
  for (let at = error; at instanceof Error && at.cause && chain.length < CAUSES_FOLLOWED; at = at.cause)
    chain.push(at.cause);
  // guard: cause-in-message
  const cause = chain.map(wording).findLast(Boolean);
  return clip(cause ?? 'the error gave no cause', CAUSE_CHARACTERS);
}

export const logFile = (folder: string): string => join(folder, 'ledger.log');

/** Logs a failure, and returns its cause: short, redacted, and free of SQL and its values. */
export function reportFailure(
  { folder, remarks }: Pick<Ledger, 'folder' | 'remarks'>,
  during: During,
  subject: string,
  error: unknown,
): string {
  const cause = causeOf(error);
  const log = logFile(folder);
  try {
    if ((statSync(log, { throwIfNoEntry: false })?.size ?? 0) > LOG_BYTES) renameSync(log, `${log}.old`);
    const line = inert(`${new Date().toISOString()} ${during}: ${redactMessage(subject)}: ${cause}`);
    appendFileSync(log, `${line}\n`, { mode: 0o600 });
  } catch (logError) {
    const note = `${log} cannot be written: ${causeOf(logError)}`;
    if (!remarks.notes.includes(note)) remarks.notes.push(note);
  }
  return cause;
}
