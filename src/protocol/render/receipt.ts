import { clip } from '../../platform/text.ts';
import type { DaemonState, Freshness, Receipt } from '../receipt.ts';
import { counted } from './words.ts';

const GAPS_NAMED = 3;

export function describeDaemon(daemon: DaemonState): string {
  switch (daemon.state) {
    case 'none':
      return daemon.why ? `none (${daemon.why})` : 'none';
    case 'matched':
      return `pid ${daemon.pid}, build ${daemon.build}`;
    case 'skewed':
      return `skewed, pid ${daemon.pid} runs build ${daemon.build}`;
    case 'unknown':
      return `unknown${daemon.pid ? `, pid ${daemon.pid}` : ''} (${daemon.why})`;
  }
}

function describeFreshness(freshness: Freshness): string {
  switch (freshness.state) {
    case 'current':
      return 'current';
    case 'behind':
      return `BEHIND by ${counted(freshness.pending, 'file')} (${freshness.why})`;
    case 'unknown':
      return `freshness unknown (${freshness.why})`;
  }
}

/** One line that names the root, and is longer only when something is off. */
export function receiptLine(receipt: Receipt): string {
  const { build, installed, daemon, root, freshness, gaps = [], gapsTotal = gaps.length, notes = [] } = receipt;
  const { ledger, store, failedScans, channel, redelivered } = receipt;
  const subjects = [
    root ?? [],
    ledger ? `ledger of ${counted(ledger.size, 'event')}` : [],
    store ? `${receipt.db}: ${counted(store.events, 'event')} pushed by ${counted(store.machines, 'machine')}` : [],
    channel ? `revision ${channel.revision} in ${receipt.db}` : [],
  ].flat();
  const parts = [...(freshness ? [describeFreshness(freshness)] : []), subjects.join(' | ') || `candor ${build}`];
  if (redelivered) parts.push('redelivered: nothing changed');
  if (failedScans) parts.push(`${counted(failedScans.count, 'secret scan')} FAILED: ${failedScans.cause}`);
  if (daemon.state === 'skewed' || 'why' in daemon) {
    parts.push(`client build ${build}, daemon ${describeDaemon(daemon)}`);
  }
  if (installed) parts.push(`this process runs ${build} but ${installed} is installed; restart it`);
  else if (daemon.state === 'skewed') parts.push('run `candor daemon restart` with the build that you want');
  if (gapsTotal > 0) {
    const named = gaps.slice(0, GAPS_NAMED).map(({ path, why }) => `${path} (${clip(why, 90)})`);
    parts.push(`${counted(gapsTotal, 'gap')}: ${named.join(', ')}${gapsTotal > named.length ? ', …' : ''}`);
  }
  return `[${[...parts, ...notes].join(' | ')}]`;
}
