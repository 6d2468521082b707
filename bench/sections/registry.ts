// Every section, by the argument that selects it, in the order in which they run.
import type { Section } from '../bench.ts';
import { accuracy } from './accuracy.ts';
import { channels } from './channels.ts';
import { cold } from './cold.ts';
import { largeHistory } from './large-history.ts';
import { largeTree } from './large-tree.ts';
import { latency } from './latency.ts';
import { ledger } from './ledger.ts';
import { scale } from './scale.ts';
import { soak } from './soak.ts';
import { team } from './team.ts';
import { worktrees } from './worktrees.ts';

export const SECTIONS: Record<string, Section> = {
  cold,
  latency,
  scale,
  accuracy,
  worktrees,
  ledger,
  channels,
  team,
  'large-tree': largeTree,
  'large-history': largeHistory,
  soak,
};
