// Reads and edits Candor's entry in the text of an agent's settings. Every edit is checked by parsing its result.

import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../platform/records.ts';
import { type Launch, launchIn, VARIABLES } from './launch.ts';
import type { Syntax, Table } from './syntax/syntax.ts';

export const NAME = 'candor';

export interface Settings {
  /** Whether there is a table of servers. */
  hasServers: boolean;
  /** Whatever has Candor's name in it. */
  entry: unknown;
  /** All else, as it must stay. */
  rest: { settings: Table; servers: Table };
}

export function readSettings(syntax: Syntax, text: string): Settings {
  const { [syntax.servers]: given, ...settings } = syntax.parse(text);
  if (given !== undefined && !isRecord(given)) throw new Error(`its "${syntax.servers}" is not a table of servers`);
  const { [NAME]: entry, ...servers } = given ?? {};
  return { hasServers: given !== undefined, entry, rest: { settings, servers } };
}

/** What the user has added to an entry. */
function additionsTo(entry: unknown): Table {
  const { command: _command, args: _args, env, ...others } = isRecord(entry) ? entry : {};
  return { ...others, env: Object.entries(isRecord(env) ? env : {}).filter(([name]) => !VARIABLES.includes(name)) };
}

function verified(syntax: Syntax, before: Settings, edited: string, launch: Launch | undefined): string {
  const after = readSettings(syntax, edited);
  const hasEntry = launch ? isDeepStrictEqual(launchIn(after.entry), launch) : after.entry === undefined;
  const keepsAdditions =
    !launch || before.entry === undefined || isDeepStrictEqual(additionsTo(after.entry), additionsTo(before.entry));
  // guard: setup-verified-edit
  if (hasEntry && keepsAdditions && isDeepStrictEqual(after.rest, before.rest)) return edited;
  throw new Error('an edit would not have the intended effect, as when a key is repeated');
}

const isEmpty = (table: object): boolean => Object.keys(table).length === 0;

const newEntry = ({ env, ...command }: Launch, preset: Table | undefined): Table => ({
  ...preset,
  ...command,
  ...(isEmpty(env) ? {} : { env }),
});

/** A file that holds the entry alone. */
export const snippetOf = (syntax: Syntax, launch: Launch, preset: Table | undefined): string =>
  syntax.set('', [syntax.servers, NAME], newEntry(launch, preset)).trimEnd();

/** Adds the entry, or changes those values of Candor's entry that differ. */
export function withLaunch(syntax: Syntax, text: string, launch: Launch, preset?: Table): string {
  const before = readSettings(syntax, text);
  const present = launchIn(before.entry);
  const keys = [syntax.servers, NAME];
  if (!present) return verified(syntax, before, syntax.set(text, keys, newEntry(launch, preset)), launch);

  let edited = text;
  const change = (inner: string[], from: unknown, to: unknown): void => {
    if (isDeepStrictEqual(from, to)) return;
    edited =
      to === undefined ? syntax.remove(edited, [...keys, ...inner]) : syntax.set(edited, [...keys, ...inner], to);
  };
  change(['command'], present.command, launch.command);
  change(['args'], present.args, launch.args);
  if (isRecord(before.entry) && before.entry.env)
    for (const name of VARIABLES) change(['env', name], present.env[name], launch.env[name]);
  else change(['env'], {}, launch.env);
  return verified(syntax, before, edited, launch);
}

/** With `dropsServers`, the table of servers goes too, if that leaves it empty. */
export function withoutEntry(syntax: Syntax, text: string, dropsServers: boolean): string {
  const before = readSettings(syntax, text);
  const keys = dropsServers && isEmpty(before.rest.servers) ? [syntax.servers] : [syntax.servers, NAME];
  return verified(syntax, before, syntax.remove(text, keys), undefined);
}
