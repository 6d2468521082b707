// A made-up history of three projects, to show the page with.
import { join } from 'node:path';
import { run } from '../support/command.ts';
import { writeFiles } from '../support/scratch.ts';
import { play, type Step } from './session.ts';

const DAY_MS = 86_400_000;
const LAST_MS = Date.UTC(2026, 2, 31, 14);

const CHECKOUT = `import { gateway, type Receipt } from './gateway';
import type { Cart } from './cart';

export async function checkout(cart: Cart): Promise<Receipt> {
  if (cart.items.length === 0) throw new Error('The cart is empty.');
  const amount = totalOf(cart);
  const order = await createOrder(cart, amount);
  const receipt = await gateway.charge(order.id, amount);
  await markPaid(order, receipt);
  return receipt;
}

export function totalOf({ items }: Cart): number {
  const net = items.reduce((sum, item) => sum + item.price * item.count, 0);
  return net;
}
`;

const RETRY = `/** Only a timeout is tried again: a declined card stays declined. */
async function withRetries<T>(action: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await action();
    } catch (error) {
      if (!isTimeout(error) || attempt === 3) throw error;
      await sleep(200 * 2 ** attempt);
    }
  }
}

`;

const edit = (old: string, now: string): Step => ({ edit: 'src/checkout.ts', old, now });

const RETRIES: Step[] = [
  { ask: 'Payments time out now and then. Retry them three times with backoff, but never a declined card.' },
  { say: 'I will look at how `checkout` calls the gateway first.' },
  {
    run: 'grep -rn "gateway.charge" src',
    output: 'src/checkout.ts:8:  const receipt = await gateway.charge(order.id, amount);',
  },
  edit('export function totalOf', `${RETRY}export function totalOf`),
  { run: 'npm test', output: 'Tests  41 passed (41)' },
  {
    say: 'Added `withRetries`:\n\n- **Timeouts** are tried up to three times, after 400 and 800 ms.\n- Any other error is thrown at once.',
  },
  { ask: 'Could a retry charge someone twice? Make sure that it cannot.' },
  edit(
    '  const receipt = await gateway.charge(order.id, amount);\n',
    '  // The gateway ignores a second charge with the same key.\n  const options = { idempotencyKey: order.id };\n  const receipt = await withRetries(() =>\n    gateway.charge(order.id, amount, options),\n  );\n',
  ),
  { run: 'cat .env', output: `GITHUB_TOKEN=ghp_${'a1B2c3D4e5F6'.repeat(3)}` },
  {
    say: 'It could, if the first charge went through and only its answer was lost. Each charge now carries an idempotency key.',
  },
];

const TAX: Step[] = [
  { ask: 'Finance says that totals are a cent off. Round the tax once per order, not per item.' },
  edit(
    CHECKOUT.slice(CHECKOUT.indexOf('export function totalOf')),
    `export function totalOf({ items, taxRate }: Cart): number {
  const net = items.reduce((sum, { price, count }) => sum + price * count, 0);
  // Rounding each item would lose up to half a cent for each.
  return net + Math.round(net * taxRate);
}
`,
  ),
  { say: 'The tax is now rounded once, on the sum.' },
];

const CHORES = [
  'Why is the build slow on CI?',
  'Write tests for the discount codes',
  'Upgrade the router and fix what breaks',
  'Explain how sessions expire',
  'Find where the thumbnail cache grows',
  'Rename the billing tables in the migration',
  'Review the changes on this branch',
];

/** Writes the projects and their transcripts in `folder`. Gives the main project, and its most telling session. */
export async function writeHistory(folder: string, transcripts: string): Promise<{ shop: string; session: string }> {
  const [shop = '', ...others] = ['shop', 'docs-site', 'billing'].map((name) => join(folder, name));
  writeFiles(shop, { 'src/checkout.ts': CHECKOUT });
  const git = (...args: string[]): Promise<string> =>
    run('git', ['-c', 'user.name=Demo', '-c', 'user.email=demo@example.invalid', ...args], { cwd: shop });
  await git('init', '-q', '-b', 'main');
  await git('add', '-A');
  await git('commit', '-qm', 'Start');
  for (let at = 1; at < 70; at++) {
    const turn: Step[] = [
      { ask: CHORES[at % CHORES.length] as string },
      { run: 'git status', output: 'clean' },
      { say: 'Done.' },
    ];
    const steps = Array.from({ length: 1 + ((at * 7) % 5) }, () => turn).flat();
    const startMs = LAST_MS - (1 + ((at * at) % 59)) * DAY_MS - at * 170_000;
    play(
      { agent: at % 3 ? 'claude' : 'codex', folder: [shop, shop, ...others][at % 4] as string, startMs, steps },
      transcripts,
    );
  }
  play({ agent: 'codex', folder: shop, startMs: LAST_MS - 6 * DAY_MS, steps: TAX }, transcripts);
  return { shop, session: play({ agent: 'claude', folder: shop, startMs: LAST_MS, steps: RETRIES }, transcripts) };
}
