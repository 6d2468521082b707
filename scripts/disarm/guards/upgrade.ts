import type { Guard, TestName } from '../guard.ts';

const file = 'test/quick/upgrade.test.ts';
const ofFixture = (title: string): TestName => ({ file, title: `misread-2 ${title}` });
const AS_FRESH = ofFixture('reads as a new recording does, and its earlier checkpoint and bundle verify');
const LEAKS = ofFixture('loses its secrets and excluded text, also where the file has gone');
const ERASED = ofFixture('brings back nothing that was erased, now or from a copy of the file');
const SETTINGS = ofFixture("leaves what the user's earlier settings decided");

const row = (name: string, find: string, replace: string, test: TestName, message: string): Guard => ({
  name,
  edits: [{ find, replace }],
  test,
  message,
});

export const UPGRADE: Guard[] = [
  row('upgrade-scheduled', 'scheduleUpgrade(db);', '', AS_FRESH, 'session main after the upgrade'),
  row('upgrade-retracts', 'filter(isMisread)', 'filter(() => false)', AS_FRESH, 'session main after the upgrade'),
  row('insertion-order', 'precedes - 0.5', 'slot', AS_FRESH, 'session main after the upgrade'),
  row('upgrade-rescan', 'await rescan.events(step.from, end);', '', LEAKS, 'what the upgrade left'),
  row(
    'upgrade-exclusions',
    'await excludedEvents(db, exclusions, session)',
    'new Set<number>()',
    LEAKS,
    'what the upgrade left',
  ),
  row('upgrade-keeps-erased', 'spareErased(plan);', '', ERASED, 'erased text that is back'),
  {
    name: 'upgrade-tombstones',
    edits: [
      { find: 'addRecord(this.chain.db,', replace: 'Array.of(' },
      { find: 'keepErased(db, plan)', replace: 'plan' },
    ],
    test: ERASED,
    message: 'events from a copy',
  },
  row(
    'upgrade-repeated-records',
    'keepErased(db, plan)',
    'plan',
    { file, title: 'from a copy of a forgotten file' },
    'erased text that is back',
  ),
  row(
    'restore-repeats-retractions',
    'repeatRetractions(chain, comparison);',
    '',
    { file, title: 'a backup from before the upgrade brings back no misread copy of what was erased since' },
    'erased text that is back',
  ),
  row('upgrade-keeps-redactions', '!FALLIBLE_RULES.has(rule)', 'false', SETTINGS, 'what was kept out before'),
  row('upgrade-lifted-exclusion', 'leftOutIn.has(entry.cwd)', 'false', SETTINGS, 'what was kept out before'),
  row(
    'upgrade-spares-earlier',
    'await predatesExclusion(db, exclusions, session)',
    'false',
    SETTINGS,
    'what was recorded before',
  ),
  row(
    'upgrade-gap',
    'describeUpgrade(db)',
    'undefined',
    { file, title: 'each answer says that the upgrade is not done, until it is, and then nothing more is added' },
    'the gaps before the upgrade',
  ),
  row(
    'upgrade-before-push',
    'finishUpgrade(call, ledger, signal)',
    'ledger',
    {
      file: 'test/team/upgrade.test.ts',
      title: 'a push finishes the upgrade first, and the store shows the sessions as the ledger does',
    },
    'events in the store that hold the secret',
  ),
];
