// Synthetic sources of each format, and ways to see what a ledger made of them.
import { statSync } from 'node:fs';
import { expect } from 'vitest';
import { at, claudeChain, claudeEdit, claudeUser, codexHeader, codexLine, geminiHeader } from './transcripts.ts';

export const lines = (records) => records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** A Claude Code session in which each string is a prompt. Its records' ids are its own. */
export function claudeSession(id, cwd, ...records) {
  const chain = claudeChain(...records.flat().map((each) => (typeof each === 'string' ? claudeUser(each) : each)));
  return chain.map((record) => ({
    ...record,
    uuid: `${id}-${record.uuid}`,
    parentUuid: record.parentUuid && `${id}-${record.parentUuid}`,
    sessionId: id,
    cwd,
  }));
}

export const claudeWrite = (path, content) =>
  claudeEdit('Write', { file_path: path, content }, { type: 'create', filePath: path, content });

export const codexSession = (header, ...prompts) => [
  codexHeader(header),
  ...prompts.map((message, n) => codexLine('event_msg', { type: 'user_message', message }, n + 1)),
];

export const codexPatch = (path, text, id = 'c1') => [
  codexLine('response_item', {
    type: 'custom_tool_call',
    name: 'apply_patch',
    call_id: id,
    input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch`,
  }),
  codexLine('response_item', {
    type: 'custom_tool_call_output',
    call_id: id,
    output: JSON.stringify({ output: `Success. Updated the following files:\nA ${path}`, metadata: { exit_code: 0 } }),
  }),
];

export const geminiMessages = (...prompts) =>
  prompts.map((content, n) => ({ id: `m${n}`, timestamp: at(n), type: 'user', content }));

export const geminiDocument = (...prompts) =>
  JSON.stringify(geminiHeader({ lastUpdated: at(prompts.length), messages: geminiMessages(...prompts) }), null, 2);

/** A zstd frame of one stored block. */
export function zstd(text) {
  const body = Buffer.from(text);
  const size = (body.length << 3) | 1;
  return Buffer.concat([Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, 0x38, size, size >> 8, size >> 16), body]);
}

export const sizeOf = (path) => statSync(path).size;

/** Every event that came from a source, in the order recorded. */
export async function eventsIn(ledger) {
  const events = [];
  for (const { id } of (await ledger.sessions({ all: true })).result.items)
    events.push(...(await ledger.session(id, { all: true })).result.items);
  return events.filter(({ origin }) => origin === 'source').sort((a, b) => a.position - b.position);
}

export const textsIn = async (ledger, kind = 'prompt') =>
  (await eventsIn(ledger)).filter((event) => event.kind === kind).map(({ text }) => text);

/** Events without what differs from one ledger to another. A parent becomes its place in the list. */
export function comparable(events) {
  const places = new Map(events.map(({ id }, place) => [id, place]));
  return events.map(({ id, position, parent, conflictsWith, source, ...rest }) => ({
    ...rest,
    parent: places.get(parent),
    conflictsWith: places.get(conflictsWith),
    range: [source.offset, source.length],
  }));
}

export async function expectVerified(ledger) {
  await expect(ledger.verify()).resolves.toMatchObject({ result: { events: expect.any(Number) } });
}
