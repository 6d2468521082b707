// Whether each agent has Candor registered, and whether that command still starts.

import { isAbsolute } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { placeOf } from '../../../ledger/record/followed-folders.ts';
import { followedFolders } from '../../../ledger/store/sources.ts';
import { build } from '../../../platform/build.ts';
import { errorMessage } from '../../../platform/errors.ts';
import type { Home } from '../../../platform/home.ts';
import { isRecord } from '../../../platform/records.ts';
import { AGENTS, type AgentId, type Verdict } from '../../../protocol/installation-results.ts';
import { isInstalled, KINDS, knownTargets, type Target, targetOf, transcriptFolders } from '../../setup/agents.ts';
import { NAME, readSettings, type Settings } from '../../setup/entry.ts';
import { emptyJournal } from '../../setup/journal.ts';
import { frailtyOf, type Launch, launchIn, wantedLaunch } from '../../setup/launch.ts';
import { readSettingsFile } from '../../setup/settings-file.ts';
import type { Table } from '../../setup/syntax/syntax.ts';
import { broken, type Check, ok, orOk, unchecked, warning } from '../check.ts';
import { inspectContents } from '../inspect.ts';
import { probe } from '../probe.ts';
import { JOURNAL_UNREAD, journalIfSound } from './journal.ts';

/** A file that was set up under other variables is out of the reach of this shell's `setup`. */
function setupOf({ agent, path }: Target): string {
  const command = `\`candor setup ${agent}\``;
  return path === targetOf(agent).path ? command : `${command} (with ${KINDS[agent].movedBy} as it was for that file)`;
}

const runSetup = (target: Target): string => `Run ${setupOf(target)}.`;

/** `setup` keeps what the user has added, so it cannot repair an entry whose program and script are right. */
function repairOf(target: Target, { command, args }: Launch, wanted: Launch): string {
  return command === wanted.command && isDeepStrictEqual(args, wanted.args)
    ? 'Correct the arguments and variables of that entry. If they are sound, install Candor again.'
    : runSetup(target);
}

async function examineLaunch(target: Target, entry: Table, launch: Launch): Promise<Verdict[]> {
  const variables = Object.entries(isRecord(entry.env) ? entry.env : {}).map(([name, value]) => [name, String(value)]);
  const greeting = await probe(launch.command, launch.args, Object.fromEntries(variables));
  const subject = `the server in ${target.path}`;
  const wanted = wantedLaunch(launch);
  if ('why' in greeting)
    return [broken(`${subject} does not start: ${greeting.why}`, repairOf(target, launch, wanted))];

  const differing = Object.keys({ ...wanted.env, ...launch.env }).filter(
    (name) => /^(CANDOR|XDG)_/.test(name) && wanted.env[name] !== launch.env[name],
  );
  const frailty = frailtyOf(launch);
  const findings = [
    greeting.build !== build.id &&
      warning(
        `${subject} is build ${greeting.build}, and this is ${build.id}`,
        `Run ${setupOf(target)} with the build that you want.`,
      ),
    !isAbsolute(launch.command) &&
      warning(`${subject} starts only if the agent has "${launch.command}" on its PATH`, runSetup(target)),
    differing.length > 0 &&
      warning(
        `${subject} does not have this shell's ${differing.join(', ')}, so it may use other stores`,
        `Run ${setupOf(target)} with the variables that you want.`,
      ),
    frailty && warning(frailty, `Install Candor, and run ${setupOf(target)} from there.`),
    (entry.enabled === false || entry.disabled === true) &&
      warning(`${subject} is disabled`, 'Enable it in that file, or in the agent.'),
  ].flatMap((finding) => finding || []);
  return orOk(findings, `${subject} starts, and is this build`);
}

/** Gemini CLI has two lists of servers beside their entries. Its versions differ on an empty `allowed`. */
function blocksOf({ agent, path }: Target, { mcp }: Table): Verdict[] {
  if (agent !== 'gemini' || !isRecord(mcp)) return [];
  const namesIn = (list: unknown): string[] =>
    Array.isArray(list) ? list.map((name) => String(name).trim().toLowerCase()) : [];
  const [allowed, excluded] = [namesIn(mcp.allowed), namesIn(mcp.excluded)];
  const blocked = (by: string, remedy: string): Verdict =>
    warning(`"${by}" in ${path} keeps Gemini CLI from starting the server`, remedy);
  return [
    allowed.length > 0 && !allowed.includes(NAME) && blocked('mcp.allowed', `Add "${NAME}" to that list.`),
    excluded.includes(NAME) && blocked('mcp.excluded', `Take "${NAME}" out of that list.`),
  ].flatMap((finding) => finding || []);
}

async function examine(target: Target): Promise<Verdict[]> {
  const { agent, path } = target;
  let read: Settings;
  try {
    read = readSettings(KINDS[agent].syntax, readSettingsFile(path).text);
  } catch (error) {
    return [broken(`${path} cannot be read: ${errorMessage(error)}`, `Correct that, and run ${setupOf(target)}.`)];
  }
  const { entry, rest } = read;
  const launch = launchIn(entry);
  // guard: doctor-blocked-server
  if (launch && isRecord(entry))
    return [...(await examineLaunch(target, entry, launch)), ...blocksOf(target, rest.settings)];
  if (entry !== undefined)
    return [unchecked(`the server "candor" in ${path} is not a command that Candor knows, so it was not started`)];
  const absent = `Candor is not registered in ${path}`;
  if (path !== targetOf(agent).path) {
    const forget = `\`candor setup ${agent} --remove\` and then \`candor setup ${agent}\``;
    return [warning(absent, `${runSetup(target)} If that file is no longer used, run ${forget}.`)];
  }
  return [isInstalled(agent) ? warning(absent, runSetup(target)) : ok('it is not installed')];
}

function unrecorded(home: Home, agent: AgentId): Verdict[] {
  return inspectContents(home, (db) => {
    const followed = followedFolders(db).map(({ path }) => placeOf(path));
    return transcriptFolders(agent)
      .filter((folder) => !followed.includes(placeOf(folder)))
      .map((folder) => warning(`recording is on, but ${folder} is not followed`, runSetup(targetOf(agent))));
  });
}

async function run(home: Home, agent: AgentId): Promise<Verdict[]> {
  const journal = journalIfSound(home);
  const verdicts: Verdict[] = [];
  for (const target of knownTargets(agent, journal ?? emptyJournal())) verdicts.push(...(await examine(target)));
  if (!journal) return [...verdicts, unchecked(`its recording and its other files: ${JOURNAL_UNREAD}`)];
  if (journal.recorded.includes(agent)) return [...verdicts, ...unrecorded(home, agent)];
  const isHalfDone = transcriptFolders(agent).length > 0 && journal.files.some((file) => file.agent === agent);
  const off = warning('`setup` has registered the server, but recording is not on', runSetup(targetOf(agent)));
  return isHalfDone ? [...verdicts, off] : verdicts;
}

export const agents: Check[] = AGENTS.map((agent) => ({ name: agent, run: (home) => run(home, agent) }));
