// Small histories, and ways to read them back.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { claudeChain, claudeUser } from './transcripts.ts';

export const jsonLines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** The records of a Claude session with these prompts. `more` goes into each. */
export const prompts = (sessionId, texts, more) =>
  claudeChain(...texts.map((text) => ({ ...claudeUser(text), sessionId, ...more }))).map((record) => ({
    ...record,
    uuid: `${sessionId}-${record.uuid}`,
    parentUuid: record.parentUuid && `${sessionId}-${record.parentUuid}`,
  }));

/** Returns the file's path. */
export const writeRecords = (box, name, records) => box.write({ [name]: jsonLines(records) }).at(name);

export const note = async (ledger, session, text, key) =>
  (await ledger.log({ session, kind: 'other', text, key })).result;

export const eventsOf = async (ledger, session) => (await ledger.session(session, { all: true })).result.items;

/** Without the ledger's own notes. */
export const textsOf = async (ledger, session) =>
  (await eventsOf(ledger, session)).filter(({ origin }) => origin !== 'candor').map(({ text }) => text);

/** The error of a call, or else its reply. */
export const outcomeOf = (call) => call.catch((error) => error);

export const failureLog = (box) => readFileSync(join(box.home, 'state/ledger.log'), 'utf8');
