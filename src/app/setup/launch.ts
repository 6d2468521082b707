// How an agent starts Candor: the command to register, and how to know one that is registered already.

import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { distFile } from '../../platform/build.ts';
import { canonical } from '../../platform/paths.ts';
import { isRecord } from '../../platform/records.ts';
import { programsNamed } from './programs.ts';

/** The part of an entry that `setup` manages. The rest of it is the user's. */
export interface Launch {
  command: string;
  args: string[];
  /** Only those of `VARIABLES`. */
  env: Record<string, string>;
}

/** They say where Candor's and the agents' files are, and not every agent passes them on. */
export const VARIABLES = [
  'CANDOR_HOME',
  'XDG_CACHE_HOME',
  'XDG_CONFIG_HOME',
  'XDG_DATA_HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
];

const NODE = /^node(js)?[\d.]*(\.exe)?$/i;
const PACKAGE_RUNNER = /^(npx|npm|pnpm|pnpx|yarn|bunx)(\.cmd|\.exe)?$/i;
const EXECUTABLE = /^candor(\.cmd|\.exe)?$/i;
const PACKAGE = /^candor-mcp(@.+)?$/;
const SCRIPT = /[\\/]dist[\\/]cli\.cjs$/;
/** A path that an upgrade, or the end of a shell, takes away. */
const PASSING = /\d+\.\d+\.\d+|fnm_multishells/;
const RUNNER_CACHE = /[\\/](_npx|dlx|dlx-\w+|bunx-[^\\/]+)[\\/]/;

/** Package managers keep each version in a folder of its own, and repoint a link. The link is what lasts. */
function lasting(path: string, links: string[]): string {
  const real = canonical(path);
  return (PASSING.test(real) && links.find((link) => !PASSING.test(link) && canonical(link) === real)) || real;
}

function ownScript(): string {
  const script = distFile('cli.cjs');
  const outsidePnpmStore = script.replace(/\.pnpm[\\/][^\\/]+[\\/]node_modules[\\/]/, '');
  return lasting(script, [outsidePnpmStore, ...programsNamed('candor')]);
}

/** Why a command may not last, if there is a reason to think so. */
export function frailtyOf({ args }: Launch): string | undefined {
  const cached = args.find((arg) => SCRIPT.test(arg) && RUNNER_CACHE.test(arg));
  return cached && `${cached} is in a package runner's cache, and goes when that is cleared`;
}

/** A script that has gone counts as Candor's: that is what a stale registration looks like. */
function isOwnScript(path: string): boolean {
  return SCRIPT.test(path) && (!existsSync(path) || existsSync(join(dirname(path), 'build.json')));
}

/** Where Candor's own arguments start, or undefined if the command does not run Candor on this machine. */
function ownArgumentsAt({ command, args }: Pick<Launch, 'command' | 'args'>): number | undefined {
  const isCandor = (word: string): boolean => EXECUTABLE.test(basename(word)) || isOwnScript(word);
  const program = basename(command);
  if (isCandor(command)) return 0;
  if (!NODE.test(program) && !PACKAGE_RUNNER.test(program)) return undefined;
  const at = args.slice(0, args.indexOf('mcp')).findLastIndex((arg) => isCandor(arg) || PACKAGE.test(arg));
  return at < 0 ? undefined : at + 1;
}

/** Undefined if the entry does not start Candor's server. */
export function launchIn(entry: unknown): Launch | undefined {
  if (!isRecord(entry)) return undefined;
  const { command, args, env = {} } = entry;
  if (typeof command !== 'string' || !Array.isArray(args) || !isRecord(env)) return undefined;
  if (!args.every((arg) => typeof arg === 'string') || !args.includes('mcp')) return undefined;
  if (ownArgumentsAt({ command, args }) === undefined) return undefined;
  const variables = VARIABLES.flatMap((name) => (name in env ? [[name, String(env[name])]] : []));
  return { command, args, env: Object.fromEntries(variables) };
}

/** Node and the script are named in full, so no PATH is needed. The user's arguments to either are kept. */
export function wantedLaunch(present?: Launch): Launch {
  const at = present && ownArgumentsAt(present);
  const nodeFlags = present && at && NODE.test(basename(present.command)) ? present.args.slice(0, at - 1) : [];
  const variables = VARIABLES.flatMap((name) => (process.env[name] ? [[name, resolve(process.env[name])]] : []));
  return {
    command: lasting(process.execPath, programsNamed('node')),
    args: [...nodeFlags, ownScript(), ...(present ? present.args.slice(at) : ['mcp'])],
    env: Object.fromEntries(variables),
  };
}

/** One line for each value. The user's own arguments could be secret, and are left out. */
function linesOf(launch: Launch | undefined): string[] {
  if (!launch) return [];
  const program = (ownArgumentsAt(launch) ?? 0) - 1;
  // guard: setup-private-arguments
  const args = launch.args.map((arg, at) => (at === program || arg === 'mcp' ? JSON.stringify(arg) : '…'));
  return [
    `command: ${JSON.stringify(launch.command)}`,
    `args: [${args.join(', ')}]`,
    ...Object.entries(launch.env).map(([name, value]) => `env.${name}: ${JSON.stringify(value)}`),
  ];
}

export function diffOf(before: Launch | undefined, after: Launch | undefined): string[] {
  const [old, fresh] = [linesOf(before), linesOf(after)];
  return [
    ...old.filter((line) => !fresh.includes(line)).map((line) => `- ${line}`),
    ...fresh.filter((line) => !old.includes(line)).map((line) => `+ ${line}`),
  ];
}
