// The `backup` and `restore` commands.
import { ChannelStore } from '../../channels/store.ts';
import { backUp, type Companion } from '../../ledger/backup.ts';
import type { Ledger } from '../../ledger/context.ts';
import { restore as restoreFrom } from '../../ledger/recovery.ts';
import type { Input, Result } from '../../protocol/operations.ts';
import type { LedgerCall } from './host.ts';
import { reportingOf, thenDescribe } from './replacing.ts';
import { readable, writeNamedFile } from './user-files.ts';

async function withChannels<T>(call: LedgerCall, work: (channels: Companion) => Promise<T>): Promise<T> {
  const store = new ChannelStore(call.host.home.state);
  try {
    return await work(store);
  } finally {
    store.close();
  }
}

export function backup(call: LedgerCall, { file, force = false, only }: Input<'backup'>): Promise<Result<'backup'>> {
  const write = (ledger: Ledger, channels: Companion | undefined): Result<'backup'> => {
    const destination = { given: file, force, durable: true };
    const { path, made } = writeNamedFile(call, ledger.db, destination, (staged) => backUp(ledger, channels, staged));
    return { path, ...made };
  };
  return withChannels(call, (channels) =>
    call.use((ledger) => write(ledger, only ? undefined : channels), { creates: true }),
  );
}

export function restore(
  call: LedgerCall,
  { file: given, only, undoErasures = false }: Input<'restore'>,
): Promise<Result<'restore'>> {
  const path = readable(call, given);
  const restoring = withChannels(call, (channels) =>
    call.withFile((file) =>
      restoreFrom(
        file,
        channels,
        path,
        { only: only === 'channels' ? 'companion' : only, undoErasures },
        reportingOf(call),
      ),
    ),
  );
  // A damaged ledger must not turn the restoration of the channels into an error.
  return only === 'channels' ? restoring : thenDescribe(call, restoring);
}
