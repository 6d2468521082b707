// Reads a bot's `<channel>.state.json`. Anything wrong in it refuses the whole file.

import { basename, isAbsolute } from 'node:path';
import { remember } from '../platform/collections.ts';
import { errorCode, errorMessage, faultOfPath } from '../platform/errors.ts';
import { readRegularFile } from '../platform/files.ts';
import { canonical } from '../platform/paths.ts';
import { isRecord } from '../platform/records.ts';
import { clip, decodeText } from '../platform/text.ts';
import { faultOfId } from '../protocol/ids.ts';
import { LIMITS, mebibytes } from '../protocol/limits.ts';
import { Problem } from '../protocol/problem.ts';
import type { Change } from './bindings.ts';

/** What each of the file's maps gives a chat. qq has `activeByChatKey`, and wecom `projectByScopeKey`. */
const MAPS: Record<string, keyof Change> = {
  activeByChatId: 'session',
  activeByChatKey: 'session',
  projectByChatId: 'project',
  projectByScopeKey: 'project',
};

export interface StateFile {
  chats: Map<string, Change>;
  /** Its other fields, which are not read. */
  unknown: string[];
}

function refusal(path: string, why: string, remedy = 'Correct the file, or name a whole copy of it.'): Problem {
  return new Problem('bad-import', { cause: `${path} ${why}. Nothing was imported.`, remedy });
}

export function channelOf(path: string): string {
  const [, channel] = /^(.+)\.state\.json$/i.exec(basename(path)) ?? [];
  if (channel) return channel;
  throw refusal(path, 'is not named <channel>.state.json', 'Rename it, or pass --channel.');
}

function parse(path: string): unknown {
  try {
    const { bytes, stats } = readRegularFile(path, { maxBytes: LIMITS.recordBytes, followLink: true });
    if (stats.size > bytes.length) throw refusal(path, `is larger than ${mebibytes(LIMITS.recordBytes)}`, 'Split it.');
    return JSON.parse(decodeText(bytes));
  } catch (error) {
    if (error instanceof Problem) throw error;
    if (error instanceof SyntaxError) throw refusal(path, 'is cut short, or is not JSON');
    const why = errorCode(error) === 'ENOENT' ? 'it does not exist' : errorMessage(error);
    throw new Problem('no-such-file', { cause: `${path} cannot be read: ${why}.`, remedy: 'Name a state file.' });
  }
}

function faultOf(field: keyof Change, value: unknown): string | undefined {
  if (typeof value !== 'string') return 'is not text';
  if (field === 'session') return faultOfId(value);
  return isAbsolute(value) && !/[\0\p{Cs}]/u.test(value) ? undefined : 'is not an absolute path on this system';
}

function folderOf(project: string, refuse: (fault: string) => Problem): string {
  try {
    return canonical(project);
  } catch (error) {
    throw refuse(faultOfPath(error) ?? `cannot be looked up: ${errorMessage(error)}`);
  }
}

export function readStateFile(path: string): StateFile {
  const json = parse(path);
  const fields = isRecord(json) ? Object.entries(json) : [];
  const maps = fields.filter(([name]) => Object.hasOwn(MAPS, name));
  if (!maps.some(([name]) => MAPS[name] === 'session'))
    throw refusal(path, 'has no "activeByChatId" or "activeByChatKey"');
  const chats = new Map<string, Change>();
  const folders = new Map<string, string>();
  for (const [name, map] of maps) {
    const field = MAPS[name] as keyof Change;
    if (map === null && field === 'project') continue;
    if (!isRecord(map)) throw refusal(path, `has a "${name}" that is not an object`);
    for (const [chat, value] of Object.entries(map)) {
      if (value === null && field === 'project') continue;
      if (faultOfId(chat)) throw refusal(path, `has a chat id in "${name}" that ${faultOfId(chat)}`);
      const refuse = (fault: string): Problem =>
        refusal(path, `gives the chat "${clip(chat, 80)}" a ${field} that ${fault}`);
      const fault = faultOf(field, value);
      if (fault) throw refuse(fault);
      const known = chats.get(chat) ?? {};
      const given =
        field === 'project' ? remember(folders, value as string, () => folderOf(value as string, refuse)) : value;
      if (field in known && known[field] !== given) throw refuse('differs between two maps');
      chats.set(chat, { ...known, [field]: given });
    }
  }
  return { chats, unknown: fields.map(([name]) => name).filter((name) => !Object.hasOwn(MAPS, name)) };
}
