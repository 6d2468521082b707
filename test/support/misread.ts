// The transcripts of the `misread-*` fixtures: each holds something that ledger versions 1 and 2 leaked or misread.
// The fixtures' checkpoints cover these very bytes, so nothing here may change.
import { jsonLines } from './history.ts';
import { randomText } from './secrets.ts';

export const PASSWORD = `${randomText('misread', 15)}7`;
export const CONFIG = {
  ledger: { exclude: ['/clients/payroll', '/clients/lifted'] },
  secrets: { rules: { pin: 'PIN (?<secret>\\d{6})' } },
};

const time = (n) => new Date(Date.UTC(2026, 0, 1, 0, 0, n)).toISOString();
const user = (content, more) => ({ type: 'user', message: { role: 'user', content }, ...more });
const reply = (id, content) => ({
  type: 'assistant',
  message: { id, model: 'm', content, usage: { input_tokens: 10 } },
});
const said = (id, text) => reply(id, [{ type: 'text', text }]);
const tool = (id, name, input, content, toolUseResult) => [
  reply(id, [{ type: 'tool_use', id, name, input }]),
  user([{ type: 'tool_result', tool_use_id: id, content }], { toolUseResult }),
];
const shell = (id, command, output, details) => tool(id, 'Bash', { command }, output, details);

function created(id, path, line) {
  const hunks = [{ oldStart: 0, oldLines: 0, newStart: 1, newLines: 1, lines: [`+${line}`] }];
  return shell(id, 'make files', '', { bashEditDiff: { files: [{ filePath: path, hunks, created: true }] } });
}

function subagent(agentId, task, path, content) {
  const [call, result] = tool(`task-${agentId}`, 'Agent', { prompt: task }, 'Done', { agentId });
  const work = [user(task), ...tool(`write-${agentId}`, 'Write', { file_path: path, content }, 'ok')];
  const copies = work.map((record, n) => ({
    type: 'progress',
    data: { type: 'agent_progress', agentId, message: { ...record, uuid: `${agentId}-${n}`, timestamp: time(n) } },
  }));
  return [call, ...copies, result];
}

const claude = (sessionId, records, ids = sessionId) =>
  records.flat().map((record, n) => ({
    uuid: `${ids}-${n}`,
    parentUuid: n ? `${ids}-${n - 1}` : null,
    sessionId,
    cwd: '/shop',
    timestamp: time(n),
    ...record,
  }));

const bookkeeping = (input) => ({ type: 'call-started', input });

const MAIN = [
  user('Add the tax'),
  subagent('a1', 'Write the rates', '/shop/rates.ts', 'export const ratesByCountry = new Map();\n'),
  bookkeeping({ command: 'make files' }),
  created('make', '/shop/made.ts', 'export const madeByTheShell = true;'),
  user('Stop hook feedback:\n[npm test]: 2 tests failed'),
  shell('test', 'go test -v', '--- PASS: TestRoundsHalfUp2 (0.00s)'),
  shell('login', `mysql -u root -p${PASSWORD} shop`, 'ok'),
  said('pin', 'Use PIN 135790 at the door'),
  shell('read', 'cat /clients/payroll/pay.csv', 'salaryOfMain'),
  said('end', 'The tax is added'),
];

function gemini() {
  const message = (id, type, text, more) => [{ id, timestamp: time(1), type, content: [{ text }], ...more }];
  const context = '<session_context>\n- **Workspace Directories:**\n  - /shop\n</session_context>';
  const answer = { model: 'm', tokens: { input: 10 } };
  const stamp = { $set: { lastUpdated: time(2) } };
  return [
    { sessionId: 'gemini', projectHash: 'f00d', startTime: time(0) },
    ...[message('c', 'user', context), stamp, message('u1', 'user', 'Round it'), stamp],
    ...[message('m1', 'gemini', 'Rounded', answer), stamp, { $set: { sessionId: 'gemini' } }],
    message('s', 'user', '<state_snapshot>So far.</state_snapshot>'),
    message('ack', 'gemini', 'Got it. Thanks for the additional context!'),
    ...[message('c1', 'user', 'Round it'), message('c2', 'gemini', 'Rounded'), { $patch: { removeIds: ['u1', 'm1'] } }],
    ...[stamp, message('u2', 'user', 'Ship it'), stamp, message('m2', 'gemini', 'Shipped', answer), stamp],
  ].flat();
}

const FILES = {
  main: claude('main', MAIN),
  // It repeats the start of `main`.
  plan: claude('plan', [user('Add the tax'), said('other', 'Another way')], 'main').map((record, n) =>
    n ? { ...record, uuid: 'plan-1' } : record,
  ),
  gemini: gemini(),
  // Erased as a whole.
  erased: claude('erased', [
    user('A private matter'),
    subagent('a2', 'Write erasedTask', '/shop/private.ts', 'erasedBySession\n'),
    created('private', '/shop/private.txt', 'erasedByShell'),
  ]),
  // The event that holds `erasedCommand` is erased.
  partly: claude('partly', [
    user('Two files'),
    [shell('first', 'echo erasedCommand > first.txt', '')[0], created('first', '/shop/first.txt', 'erasedCommand')[1]],
    created('second', '/shop/second.txt', 'keptBesideAnErasure'),
  ]),
  // Its file is deleted.
  gone: claude('gone', [
    user(`Log in with mysql -u root -p${PASSWORD.toLowerCase()} shop`),
    shell('peek', 'cat /clients/payroll/bonus.csv', 'salaryOfGone'),
    said('bye', 'keptOfGone'),
  ]),
  // Its second folder's exclusion is lifted before the upgrade.
  lifted: claude('lifted', [user('Look around'), user('leftOutAtTheTime', { cwd: '/clients/lifted' })]),
  // Its folder is excluded only after it was recorded.
  earlier: claude('earlier', [user('recordedBeforeItsExclusion', { cwd: '/clients/later' })]),
};

export const TRANSCRIPTS = Object.fromEntries(
  Object.entries(FILES).map(([name, records]) => [`${name}.jsonl`, jsonLines(records)]),
);
TRANSCRIPTS['gone.jsonl'] += '{"torn":"/clients/payroll/salaryOfLine\n{"type":"mode"}\n';
