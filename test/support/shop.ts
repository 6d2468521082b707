// A small repository with a ledger, for the tests of `why`.
import { ClaudeSession, lines } from './edits.ts';
import { Sandbox } from './sandbox.ts';

export const TOTAL = lines(
  'export function total(items) {',
  '  let sum = 0;',
  '  for (const item of items) sum += item.price;',
  '  return sum;',
  '}',
);
export const RETRY = lines(
  'export function retry(action, attempts) {',
  '  for (let left = attempts; left > 0; left--) {',
  '    const outcome = action();',
  '    if (outcome.succeeded) return outcome;',
  '  }',
  "  throw new Error('gave up');",
  '}',
);

export function shop(files = { 'cart.ts': TOTAL }) {
  const box = new Sandbox();
  const repo = box.repo(files);
  const ledger = box.ledger({ root: repo.path });
  const claude = (id, folder = repo, agentId) => new ClaudeSession(box, folder, id, agentId);
  const record = (...sessions) => ledger.record(sessions.map((session) => session.save()));
  const why = async (target) => (await ledger.why(target, { all: true })).result.items;
  /** Each range with its prompt, or its state if that is not `recorded`. */
  const told = async (target) =>
    (await why(target)).map(({ from, to, state, prompt }) => `${from}-${to} ${state === 'recorded' ? prompt : state}`);
  return { box, repo, ledger, claude, record, why, told };
}
