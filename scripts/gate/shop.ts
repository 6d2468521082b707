// The repository that every entry point is asked about, and the answers that it must give.
import assert from 'node:assert/strict';
import type { Answer, DaemonState, Receipt, SitesResult } from '../../src/library/index.ts';
import { commitAll } from '../support/git.ts';
import { writeFiles } from '../support/scratch.ts';

/** Each function has a renamed caller and a decoy of the same name, so a search of the text cannot pass. */
const FILES = {
  'web/tax.ts': 'export function rate(): number {\n  return 0.2;\n}\n',
  'web/cart.ts': "import { rate as vat } from './tax';\nexport const total = (net: number) => net * vat();\n",
  'web/stars.ts': 'function rate() {}\nrate();\n',
  'billing/__init__.py': '',
  'billing/fees.py': 'def fee():\n    return 3\n',
  'billing/invoice.py': 'from .fees import fee as charge\n\ndef due():\n    return charge()\n',
  'billing/tips.py': 'def fee():\n    pass\n\nfee()\n',
};

/** For each language, one caller moves down a line and one appears in a new file. */
const EDITS = {
  'web/cart.ts': `\n${FILES['web/cart.ts']}`,
  'web/refund.ts': "import * as tax from './tax';\ntax.rate();\n",
  'billing/invoice.py': `\n${FILES['billing/invoice.py']}`,
  'billing/refund.py': 'from . import fees\nfees.fee()\n',
};

const CALLERS = {
  before: { 'web/tax.ts:rate': ['web/cart.ts:2'], 'billing/fees.py:fee': ['billing/invoice.py:4'] },
  after: {
    'web/tax.ts:rate': ['web/cart.ts:3', 'web/refund.ts:2'],
    'billing/fees.py:fee': ['billing/invoice.py:5', 'billing/refund.py:2'],
  },
};

export interface Callers {
  /** Each as `path:line`. */
  places: string[];
  receipt: Receipt;
}

export async function createShop(shop: string): Promise<void> {
  writeFiles(shop, FILES);
  await commitAll(shop);
}

export function callersInJson(json: string): Callers {
  const { result, receipt }: Answer<SitesResult> = JSON.parse(json);
  return { places: result.items.map(({ path, line }) => `${path}:${line}`), receipt };
}

/** Asks about both languages, edits both, and at once asks again. Returns every receipt. */
export async function askEditAsk(
  shop: string,
  daemon: DaemonState['state'],
  ask: (symbol: string) => Promise<Callers>,
): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for (const moment of ['before', 'after'] as const) {
    if (moment === 'after') writeFiles(shop, EDITS);
    for (const [symbol, expected] of Object.entries(CALLERS[moment])) {
      const { places, receipt } = await ask(symbol);
      const { root, freshness, gaps = [] } = receipt;
      const question = `callers of ${symbol} ${moment} the edit`;
      assert.deepEqual(
        { question, places: places.toSorted(), root, freshness: freshness?.state, gaps, daemon: receipt.daemon.state },
        { question, places: expected, root: shop, freshness: 'current', gaps: [], daemon },
      );
      receipts.push(receipt);
    }
  }
  return receipts;
}
