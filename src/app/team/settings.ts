// Which store a call means, and what may be sent there.
import { type Address, addressOf } from '../../ledger/team/address.ts';
import type { Home } from '../../platform/home.ts';
import { USUAL_STORE } from '../../protocol/ledger-operations.ts';
import { Problem } from '../../protocol/problem.ts';
import { type Config, readConfig } from '../config.ts';

export const usualUrl = (values: Config['values']): string | undefined =>
  process.env.CANDOR_STORE || values['store.url'] || undefined;

export function storeNamed(home: Home, given = USUAL_STORE): Address {
  const url = given === USUAL_STORE ? usualUrl(readConfig(home.configFile).values) : given;
  if (url !== undefined) return addressOf(url);
  throw new Problem('bad-usage', {
    cause: 'No store is named.',
    remedy: `Give its URL, or set CANDOR_STORE, or "store.url" in ${home.configFile}.`,
  });
}
