import { buildId } from './entry-points/build-id.ts';
import { channels } from './entry-points/channels.ts';
import { cliDaemon } from './entry-points/cli-daemon.ts';
import { cliNoDaemon } from './entry-points/cli-no-daemon.ts';
import { commands } from './entry-points/commands.ts';
import { gitUrl } from './entry-points/git-url.ts';
import { grammars } from './entry-points/grammars.ts';
import { namesTheCause, showsNoSql } from './entry-points/ledger/diagnostics.ts';
import { ledgerRoundTrip } from './entry-points/ledger/round-trip.ts';
import { library } from './entry-points/library.ts';
import { mcp } from './entry-points/mcp.ts';
import { readme } from './entry-points/readme.ts';
import { setup } from './entry-points/setup.ts';
import { team } from './entry-points/team.ts';
import { types } from './entry-points/types.ts';
import { ui } from './entry-points/ui.ts';
import type { EntryPoint } from './gate.ts';

export const ENTRY_POINTS: EntryPoint[] = [
  // These two take longest, and need not wait for the tarball.
  readme,
  gitUrl,
  cliDaemon,
  cliNoDaemon,
  commands,
  grammars,
  mcp,
  library,
  types,
  ledgerRoundTrip,
  ...namesTheCause,
  ...showsNoSql,
  channels,
  setup,
  ui,
  team,
  buildId,
];
