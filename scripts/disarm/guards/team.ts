import type { Edit, Guard, TestName } from '../guard.ts';

const test = (file: string, title: string): TestName => ({ file: `test/team/${file}.test.ts`, title });
const edit = (find: string, replace: string): Edit => ({ find, replace });

const ANY_CHECKPOINT = edit("'base64'))) IS NOT TRUE THEN", "'base64'))) AND false THEN");
const ANY_KEY = edit('pinned IS DISTINCT FROM given_key', 'false');
const ALLOW_LIST = test(
  'sharing',
  'content goes only for the repositories that are allowed, and the store still verifies',
);

export const TEAM: Guard[] = [
  {
    name: 'push-consistency',
    edits: [edit('own >= size && headOf(db, size).root.equals(root)', 'own >= 0'), ANY_CHECKPOINT],
    test: test('push', 'refuses a restored backup that diverges, names both checkpoints, and overwrites nothing'),
    message: 'a diverged ledger was accepted',
  },
  {
    name: 'store-consistency',
    edits: [ANY_CHECKPOINT],
    test: test('database', 'only the next events of the witnessed history are admitted'),
    message: 'the database took a checkpoint that does not follow',
  },
  {
    name: 'push-key-pinning',
    edits: [edit('pinned === present', 'true'), ANY_KEY, edit('split_part(pinned,', 'split_part(given_key,')],
    test: test('push', 'refuses another key for a machine, until an administrator pins it'),
    message: 'another key was accepted',
  },
  {
    name: 'store-key-pinning',
    edits: [ANY_KEY],
    test: test('database', 'only the pinned key is admitted'),
    message: 'the database took another key',
  },
  {
    name: 'store-own-machines',
    edits: [edit('WHERE name = machine_name AND owner = session_user FOR', 'WHERE name = machine_name FOR')],
    test: test('database', 'a role writes only for its own machines, and may own several'),
    message: "a role wrote for another's machine",
  },
  {
    name: 'store-append-only',
    edits: [edit('TABLES, APPEND_ONLY, ', 'TABLES, ')],
    test: test('database', 'no role changes or removes what is stored, and the owner of the tables does not either'),
    message: 'keeper may UPDATE',
  },
  {
    name: 'store-reader-role',
    edits: [edit('AND c.machine = ANY (readable)', '')],
    test: test('database', "another machine's content needs the reader role, and an answer without it says so"),
    message: 'content was read without the role',
  },
  {
    name: 'push-allow-list',
    edits: [edit('(?1 IS NULL\n', '(true\n')],
    test: ALLOW_LIST,
    message: 'content of another repository was sent',
  },
  {
    name: 'push-straying-calls',
    edits: [edit('if (!this.areas) return true;', 'return true;')],
    test: ALLOW_LIST,
    message: 'content of another repository was sent',
  },
  {
    name: 'store-too-new',
    edits: [edit('version <= MIGRATIONS.length', 'true')],
    test: test('failures', 'a newer schema is refused, and left as it is'),
    message: 'a newer store was written to',
  },
  {
    name: 'store-password',
    edits: [{ find: "cause.replace(PASSWORD, '…')", replace: 'cause' }],
    test: test('failures', 'each way to get the store wrong has its own error, and none shows the password'),
    message: 'a password was shown',
  },
  {
    name: 'store-not-over-mcp',
    edits: [{ find: "call.caller.origin === 'mcp'", replace: 'false' }],
    test: test('questions', 'an agent cannot reach a store over MCP'),
    message: 'an agent read the store',
  },
];
