// Every check, in the order of the report.
import type { Check } from './check.ts';
import { agents } from './checks/agents.ts';
import { cache } from './checks/cache.ts';
import { config } from './checks/config.ts';
import { daemons, recorder } from './checks/daemons.ts';
import { journal } from './checks/journal.ts';
import { permissions } from './checks/permissions.ts';
import { gitProgram, ripgrepProgram } from './checks/programs.ts';
import { push } from './checks/push.ts';
import { quarantine, scans, sources, unknownRecords } from './checks/recorded.ts';
import { channels, key, ledger } from './checks/stores.ts';

export const CHECKS: Check[] = [
  config,
  gitProgram,
  ripgrepProgram,
  journal,
  ...agents,
  permissions,
  daemons,
  recorder,
  ledger,
  key,
  sources,
  quarantine,
  unknownRecords,
  scans,
  push,
  channels,
  cache,
];
