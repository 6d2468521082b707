// The `setup` command: preview, ask, apply.
import { unique } from '../../platform/collections.ts';
import type { Home } from '../../platform/home.ts';
import { AGENTS, type AgentId, type SetupItem, type SetupResult } from '../../protocol/installation-results.ts';
import type { Input } from '../../protocol/operations.ts';
import { changeLines } from '../../protocol/render/installation.ts';
import { inert } from '../../protocol/render/words.ts';
import type { Caller } from '../caller.ts';
import { LedgerCall, LedgerHost } from '../ledger/host.ts';
import { isInstalled, knownTargets, targetOf } from './agents.ts';
import { type Amend, type Journal, readJournal, withJournal } from './journal.ts';
import { frailtyOf, wantedLaunch } from './launch.ts';
import { turnOff, turnOn } from './recording.ts';
import { apply, preview } from './registration.ts';

interface SetupContext {
  home: Home;
  confirm: Caller['confirm'];
  useDaemon: boolean;
  /** For the receipt. */
  notes: string[];
}

const registered = (items: SetupItem[]): AgentId[] => unique(items.flatMap(({ agent, error }) => (error ? [] : agent)));

const changesAnything = ({ items, recording }: Pick<SetupResult, 'items' | 'recording'>): boolean =>
  [...items, recording].some(({ change }) => change !== 'none');

export async function setup(context: SetupContext, input: Input<'setup'>): Promise<SetupResult> {
  const { home, confirm, useDaemon, notes } = context;
  const { agent, dryRun, yes, remove = false } = input;
  const agents = agent ? [agent] : AGENTS.filter((each) => remove || isInstalled(each));
  const notFound = agent ? [] : AGENTS.filter((each) => !agents.includes(each));
  const frailty = remove ? undefined : frailtyOf(wantedLaunch());
  if (frailty) notes.push(`${frailty}: install Candor, and run \`candor setup\` again`);

  const host = new LedgerHost(home);
  const complete = async (items: SetupItem[], journal: Journal, amend?: Amend): Promise<SetupResult> => {
    const common = { call: new LedgerCall(host, { origin: 'cli' }), journal, amend, useDaemon };
    // An agent whose file resists is not recorded, but it can always stop being recorded.
    const recording = await (remove
      ? turnOff({ ...common, agents })
      : turnOn({ ...common, agents: registered(items) }));
    const outcome = !changesAnything({ items, recording }) ? 'unchanged' : amend ? 'applied' : 'dry-run';
    return { outcome, items, total: items.length, notFound, recording };
  };

  try {
    const seen = readJournal(home);
    const targets = agents.flatMap((each) => (remove ? knownTargets(each, seen) : targetOf(each)));
    const previews = targets.map((target) => preview(target, remove, seen));
    const shown = await complete(previews, seen);
    if (dryRun) return { ...shown, outcome: 'dry-run' };
    if (shown.outcome === 'unchanged') {
      // With consent, a run that changes no setting still starts a recorder that has stopped, and tidies the journal.
      if (!yes || seen.files.length + seen.recorded.length === 0) return shown;
    } else if (!yes) {
      const question = [...changeLines(shown), ...notes, 'Make these changes?'].map(inert).join('\n');
      // guard: setup-consent
      if (!(await confirm?.(question))) return { ...shown, outcome: 'not-confirmed' };
    }
    return await withJournal(home, (journal, amend) => {
      const items = previews.map((item) => apply(item, remove, journal, amend));
      return complete(items, journal, amend);
    });
  } finally {
    await host.close();
  }
}
