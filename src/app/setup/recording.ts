// Turns recording on and off for agents. It reads no transcript: the recorder does, in the background.
import type { Ledger } from '../../ledger/context.ts';
import { follow, followedSourcesIn, unfollow } from '../../ledger/record/follow.ts';
import { locatedFolders, placeOf } from '../../ledger/record/followed-folders.ts';
import { unique } from '../../platform/collections.ts';
import type { AgentId, RecordingChange } from '../../protocol/installation-results.ts';
import { toFailure } from '../../protocol/problem.ts';
import { manageDaemons } from '../daemons.ts';
import type { LedgerCall } from '../ledger/host.ts';
import { transcriptFolders } from './agents.ts';
import { ensureRecorder, forgetRecorderFailure } from './auto-record.ts';
import type { Amend, FolderRecord, Journal } from './journal.ts';

/** Without `amend` it is a preview, and changes nothing. */
interface Switch {
  call: LedgerCall;
  agents: AgentId[];
  journal: Journal;
  amend?: Amend;
  useDaemon: boolean;
}

const noChange = (): RecordingChange => ({ change: 'none', agents: [], folders: [], unsupported: [] });

const isRecordable = (agent: AgentId): boolean => transcriptFolders(agent).length > 0;

function unfollowedFolders(ledger: Ledger, agents: AgentId[]): FolderRecord[] {
  const followed = new Set(locatedFolders(ledger.db).map(({ path }) => path));
  return agents
    .flatMap((agent) => transcriptFolders(agent).map((path) => ({ agent, path })))
    .filter(({ path }) => !followed.has(path))
    .map((folder) => ({ ...folder, spared: followedSourcesIn(ledger, placeOf(folder.path)).map(({ id }) => id) }));
}

export async function turnOn({ call, agents, journal, amend, useDaemon }: Switch): Promise<RecordingChange> {
  const { home, file } = call.host;
  const result = { ...noChange(), unsupported: agents.filter((agent) => !isRecordable(agent)) };
  const wanted = agents.filter(isRecordable);
  if (wanted.length === 0) return result;
  try {
    call.requireSettings();
    const work = async (ledger: Ledger): Promise<void> => {
      const fresh = unfollowedFolders(ledger, wanted);
      const changed = wanted.filter((id) => !journal.recorded.includes(id) || fresh.some(({ agent }) => agent === id));
      if (changed.length === 0) return;
      if (amend) {
        const isFirst = journal.recorded.length === 0;
        amend({
          recorded: unique([...journal.recorded, ...wanted]),
          folders: [...journal.folders.filter(({ path }) => !fresh.some((each) => each.path === path)), ...fresh],
          sparesRecorder: isFirst
            ? (await manageDaemons('daemon status', home, file.path)).total > 0
            : journal.sparesRecorder,
        });
        follow(ledger, { folders: fresh.map(({ agent, path }) => ({ path, agent, format: null })) });
      }
      Object.assign(result, { change: 'on', agents: changed, folders: fresh.map(({ path }) => path) });
    };
    await call.use(work, { creates: amend !== undefined });
    return { ...result, recorder: amend && useDaemon ? await ensureRecorder(home) : undefined };
  } catch (error) {
    return { ...result, error: toFailure(error) };
  }
}

/** A pass that is under way still has the folders, and goes on making sources of their files until it ends. */
async function stopFollowing(call: LedgerCall, folders: FolderRecord[]): Promise<void> {
  if (folders.length === 0 || !call.host.file.exists) return;
  await call.use((ledger) => unfollow(ledger, folders));
  // guard: remove-outlasts-pass
  await call.withFile((file) => file.alone(async () => undefined));
  await call.use((ledger) => unfollow(ledger, folders));
}

export async function turnOff({ call, agents, journal, amend }: Switch): Promise<RecordingChange> {
  const { home, file } = call.host;
  const ending = journal.recorded.filter((agent) => agents.includes(agent));
  if (ending.length === 0) return noChange();
  const folders = journal.folders.filter(({ agent }) => ending.includes(agent));
  const off: RecordingChange = {
    ...noChange(),
    change: 'off',
    agents: ending,
    folders: folders.map(({ path }) => path),
  };
  if (!amend) return off;
  let result = noChange();
  try {
    await stopFollowing(call, folders);
    amend({
      recorded: journal.recorded.filter((agent) => !ending.includes(agent)),
      folders: journal.folders.filter((folder) => !folders.includes(folder)),
    });
    result = off;
    if (journal.recorded.length > 0) return result;
    forgetRecorderFailure(home);
    // guard: remove-spares-recorder
    if (journal.sparesRecorder) return result;
    // After the journal, or an MCP server could start it again.
    const [recorder] = (await manageDaemons('daemon stop', home, file.path)).items;
    return { ...result, recorder };
  } catch (error) {
    return { ...result, error: toFailure(error) };
  }
}
