// The daemons of indexes, and the recorder. None is started or stopped.
import { runFolder } from '../../../cache/layout.ts';
import { compareBuilds } from '../../../daemon/client.ts';
import { ledgerFile } from '../../../ledger/store/file.ts';
import { build } from '../../../platform/build.ts';
import type { Home } from '../../../platform/home.ts';
import type { Verdict } from '../../../protocol/installation-results.ts';
import { describeDaemon } from '../../../protocol/render/receipt.ts';
import { counted } from '../../../protocol/render/words.ts';
import type { DaemonInfo } from '../../../protocol/results.ts';
import { daemonOf, manageDaemons } from '../../daemons.ts';
import { lastRecorderFailure, startsRecorder } from '../../setup/auto-record.ts';
import { broken, type Check, ok, orOk, unchecked, warning } from '../check.ts';
import { JOURNAL_UNREAD, journalIfSound } from './journal.ts';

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

async function recorderVerdicts(home: Home): Promise<Verdict[]> {
  const [info] = (await manageDaemons('daemon status', home, ledgerFile(home.state))).items;
  if (info) return orOk(findingsOn(home, 'the recorder', info), `it is running (pid ${info.pid})`);
  if (!journalIfSound(home)) return [unchecked(`it is not running, and may be wanted: ${JOURNAL_UNREAD}`)];
  return [ok(`it is not running, and ${startsRecorder(home) ? 'the next' : 'no'} MCP server starts it`)];
}

export const recorder: Check = {
  name: 'recorder',
  run(home) {
    const failure = journalIfSound(home) && startsRecorder(home) ? lastRecorderFailure(home) : undefined;
    if (failure === undefined) return recorderVerdicts(home);
    const { log } = daemonOf(home, ledgerFile(home.state)).address;
    const remedy = `Correct that (${log} may say more), and run \`candor setup --yes\`.`;
    return [broken(`an MCP server failed to start it at ${failure}`, remedy)];
  },
};
