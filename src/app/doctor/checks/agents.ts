// Whether each agent has Candor registered, and whether that command still starts.
import { isAbsolute } from 'node:path';
import { followedFolders } from '../../../ledger/store/sources.ts';
import { build } from '../../../platform/build.ts';
import { errorMessage } from '../../../platform/errors.ts';
import type { Home } from '../../../platform/home.ts';
import { canonical } from '../../../platform/paths.ts';
import { AGENTS, type AgentId, type Verdict } from '../../../protocol/installation-results.ts';
import { isInstalled, KINDS, knownTargets, type Target, transcriptFolders } from '../../setup/agents.ts';
import { readSettings } from '../../setup/entry.ts';
import { emptyJournal } from '../../setup/journal.ts';
import { frailtyOf, type Launch, launchIn, wantedLaunch } from '../../setup/launch.ts';
import { readSettingsFile } from '../../setup/settings-file.ts';
import { isTable, type Table } from '../../setup/syntax/syntax.ts';
import { broken, type Check, ok, orOk, unchecked, warning } from '../check.ts';
import { inspectContents } from '../inspect.ts';
import { probe } from '../probe.ts';
import { JOURNAL_UNREAD, journalIfSound } from './journal.ts';

const runSetup = (agent: AgentId): string => `Run \`candor setup ${agent}\`.`;

async function examineLaunch({ agent, path }: Target, entry: Table, launch: Launch): Promise<Verdict[]> {
  const variables = Object.entries(isTable(entry.env) ? entry.env : {}).map(([name, value]) => [name, String(value)]);
  const greeting = await probe(launch.command, launch.args, Object.fromEntries(variables));
  const subject = `the server in ${path}`;
  if ('why' in greeting) return [broken(`${subject} does not start: ${greeting.why}`, runSetup(agent))];

  const wanted = wantedLaunch(launch).env;
  const differing = Object.keys({ ...wanted, ...launch.env }).filter(
    (name) => /^(CANDOR|XDG)_/.test(name) && wanted[name] !== launch.env[name],
  );
  const frailty = frailtyOf(launch);
  const findings = [
    greeting.build !== build.id &&
      warning(
        `${subject} is build ${greeting.build}, and this is ${build.id}`,
        `Run \`candor setup ${agent}\` with the build that you want.`,
      ),
    !isAbsolute(launch.command) &&
      warning(`${subject} starts only if the agent has "${launch.command}" on its PATH`, runSetup(agent)),
    differing.length > 0 &&
      warning(
        `${subject} does not have this shell's ${differing.join(', ')}, so it may use other stores`,
        `Run \`candor setup ${agent}\` with the variables that you want.`,
      ),
    frailty && warning(frailty, `Install Candor, and run \`candor setup ${agent}\` from there.`),
    (entry.enabled === false || entry.disabled === true) &&
      warning(`${subject} is disabled`, 'Enable it in that file, or in the agent.'),
  ].flatMap((finding) => finding || []);
  return orOk(findings, `${subject} starts, and is this build`);
}

async function examine(target: Target): Promise<Verdict[]> {
  const { agent, path } = target;
  let entry: unknown;
  try {
    ({ entry } = readSettings(KINDS[agent].syntax, readSettingsFile(path).text));
  } catch (error) {
    return [
      broken(`${path} cannot be read: ${errorMessage(error)}`, `Correct that, and run \`candor setup ${agent}\`.`),
    ];
  }
  const launch = launchIn(entry);
  if (launch && isTable(entry)) return examineLaunch(target, entry, launch);
  if (entry !== undefined)
    return [unchecked(`the server "candor" in ${path} is not a command that Candor knows, so it was not started`)];
  return [
    isInstalled(agent) ? warning(`Candor is not registered in ${path}`, runSetup(agent)) : ok('it is not installed'),
  ];
}

function unrecorded(home: Home, agent: AgentId): Verdict[] {
  return inspectContents(home, (db) => {
    const followed = followedFolders(db).map(({ path }) => path);
    return transcriptFolders(agent)
      .filter((folder) => !followed.includes(canonical(folder)))
      .map((folder) => warning(`recording is on, but ${folder} is not followed`, runSetup(agent)));
  });
}

async function run(home: Home, agent: AgentId): Promise<Verdict[]> {
  const journal = journalIfSound(home);
  const verdicts: Verdict[] = [];
  for (const target of knownTargets(agent, journal ?? emptyJournal())) verdicts.push(...(await examine(target)));
  if (!journal) return [...verdicts, unchecked(`its recording and its other files: ${JOURNAL_UNREAD}`)];
  return journal.recorded.includes(agent) ? [...verdicts, ...unrecorded(home, agent)] : verdicts;
}

export const agents: Check[] = AGENTS.map((agent) => ({ name: agent, run: (home) => run(home, agent) }));
