// The daemons of indexes, and the recorder. None is started or stopped.
import { runFolder } from '../../../cache/layout.ts';
import { compareBuilds } from '../../../daemon/client.ts';
import { ledgerFile } from '../../../ledger/store/file.ts';
import { build } from '../../../platform/build.ts';
import type { Home } from '../../../platform/home.ts';
import type { Verdict } from '../../../protocol/installation-results.ts';
import { agentList } from '../../../protocol/render/installation.ts';
import { describeDaemon } from '../../../protocol/render/receipt.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { DaemonInfo } from '../../../protocol/results.ts';
import { daemonOf, manageDaemons } from '../../daemons.ts';
import { lastRecorderFailure, startsRecorder } from '../../setup/auto-record.ts';
import { readJournal } from '../../setup/journal.ts';
import { broken, type Check, ok, orOk, warning } from '../check.ts';

function findingsOn(home: Home, subject: string, info: DaemonInfo): Verdict[] {
  if (info.state === 'unresponsive') {
    const remedy = `End the process yourself: the first line of its log, in ${runFolder(home)}, has its pid.`;
    return [broken(`${subject} does not answer: ${info.why}`, remedy)];
  }
  const daemon = compareBuilds({ build: info.build, pid: info.pid });
  if (daemon.state === 'matched') return [];
  const detail = `${subject} is ${describeDaemon(daemon)}, and this is build ${build.id}`;
  return [warning(detail, 'Run `candor daemon restart --all` with the build that you want.')];
}

export const daemons: Check = {
  name: 'daemons',
  async run(home) {
    const { socket } = daemonOf(home, ledgerFile(home.state)).address;
    const { items } = await manageDaemons('daemon status', home, undefined, socket);
    const findings = items.flatMap((info) => findingsOn(home, info.db ? `the daemon of ${info.db}` : 'a daemon', info));
    const running = `${counted(items.length, 'daemon')} of this build`;
    return orOk(findings, items.length > 0 ? running : 'none is running; a question starts one');
  },
};

export const recorder: Check = {
  name: 'recorder',
  async run(home) {
    const db = ledgerFile(home.state);
    const [info] = (await manageDaemons('daemon status', home, db)).items;
    if (info) return orOk(findingsOn(home, 'the recorder', info), `it is running (pid ${info.pid})`);
    const { recorded } = readJournal(home);
    if (recorded.length === 0) return [ok('it is not running, and `candor setup` has not turned recording on')];
    if (!startsRecorder(home)) return [ok('it is not running, and "daemon.autoRecord" is off')];
    const failure = lastRecorderFailure(home);
    if (failure === undefined)
      return [ok(`it is not running, and starts with the next agent, for ${agentList(recorded)}`)];
    const remedy = `Correct that (${daemonOf(home, db).address.log} may say more), and run \`candor setup --yes\`.`;
    return [broken(`an MCP server failed to start it at ${failure}`, remedy)];
  },
};
