// Reads a bot's `<channel>.state.json`. Anything wrong in it refuses the whole file.
import { basename, win32 } from 'node:path';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { readRegularFile } from '../platform/files.ts';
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
  modifiedMs: number;
  /** Its other fields, which are not read. */
  unknown: string[];
}

const isMap = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function refusal(path: string, why: string, remedy = 'Correct the file, or name a whole copy of it.'): Problem {
  return new Problem('bad-import', { cause: `${path} ${why}. Nothing was imported.`, remedy });
}

export function channelOf(path: string): string {
  const [, channel] = /^(.+)\.state\.json$/i.exec(basename(path)) ?? [];
  if (channel) return channel;
  throw refusal(path, 'is not named <channel>.state.json', 'Rename it, or pass --channel.');
}

function parse(path: string): { json: unknown; modifiedMs: number } {
  try {
    const { bytes, stats } = readRegularFile(path, { maxBytes: LIMITS.recordBytes, followLink: true });
    if (stats.size > bytes.length) throw refusal(path, `is larger than ${mebibytes(LIMITS.recordBytes)}`, 'Split it.');
    return { json: JSON.parse(decodeText(bytes)), modifiedMs: stats.mtimeMs };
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
  // The Windows rule also takes a path that starts with `/`.
  return win32.isAbsolute(value) && !/[\0\p{Cs}]/u.test(value) ? undefined : 'is not an absolute path';
}

export function readStateFile(path: string): StateFile {
  const { json, modifiedMs } = parse(path);
  const fields = isMap(json) ? Object.entries(json) : [];
  const maps = fields.filter(([name]) => Object.hasOwn(MAPS, name));
  if (!maps.some(([name]) => MAPS[name] === 'session'))
    throw refusal(path, 'has no "activeByChatId" or "activeByChatKey"');
  const chats = new Map<string, Change>();
  for (const [name, map] of maps) {
    const field = MAPS[name] as keyof Change;
    if (map === null && field === 'project') continue;
    if (!isMap(map)) throw refusal(path, `has a "${name}" that is not an object`);
    for (const [chat, value] of Object.entries(map)) {
      if (value === null && field === 'project') continue;
      const known = chats.get(chat) ?? {};
      const fault =
        faultOf(field, value) ?? (field in known && known[field] !== value ? 'differs between two maps' : undefined);
      if (faultOfId(chat)) throw refusal(path, `has a chat id in "${name}" that ${faultOfId(chat)}`);
      if (fault) throw refusal(path, `gives the chat "${clip(chat, 80)}" a ${field} that ${fault}`);
      chats.set(chat, { ...known, [field]: value });
    }
  }
  return { chats, modifiedMs, unknown: fields.map(([name]) => name).filter((name) => !Object.hasOwn(MAPS, name)) };
}
