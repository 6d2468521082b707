// How far a team's store is behind this ledger, going by the last push. It opens no connection.
import { sizeOf } from '../../../ledger/store/tree.ts';
import { addressOf } from '../../../ledger/team/address.ts';
import { lastPush, onRoute } from '../../../ledger/team/last-push.ts';
import { ledgerNameOf } from '../../../ledger/team/machines.ts';
import type { Home } from '../../../platform/home.ts';
import type { Verdict } from '../../../protocol/installation-results.ts';
import { counted, shortTime } from '../../../protocol/render/words.ts';
import { readConfig } from '../../config.ts';
import { usualUrl } from '../../team/settings.ts';
import { broken, type Check, ok, unchecked, warning } from '../check.ts';
import { inspectContents } from '../inspect.ts';

/** A push on an interval may be this much overdue before that is a finding. */
const GRACE_MS = 60_000;

function look(home: Home): Verdict[] {
  const { values } = readConfig(home.configFile);
  const [url, seconds, any] = [usualUrl(values), values['store.pushSeconds'], lastPush(home.state)];
  const store = url === undefined ? any?.store : addressOf(url).name;
  if (store === undefined)
    return seconds === null
      ? [unchecked("no team's store is in use")]
      : [broken('"store.pushSeconds" is set, and no store is named', `Set "store.url" in ${home.configFile}.`)];
  return inspectContents(home, (db) => {
    const { size = 0, time, failure } = onRoute(any, { store, ledger: ledgerNameOf(db) }) ?? {};
    const behind = Math.max(0, sizeOf(db) - size);
    const state = `${store} is ${counted(behind, 'event')} behind, and ${time ? `was last pushed to at ${shortTime(time)}` : 'has not been pushed to'}`;
    if (failure) {
      const verdict = failure.code === 'store-unavailable' ? warning : broken;
      return [verdict(`${state}. The push at ${shortTime(failure.time)} failed: ${failure.cause}`, failure.remedy)];
    }
    const isDueSoon = seconds !== null && Date.now() - Date.parse(time ?? '') < seconds * 1000 + GRACE_MS;
    const remedy = 'Run `candor push`. With "store.pushSeconds", a recorder that is running does that.';
    return [behind === 0 || isDueSoon ? ok(state) : warning(state, remedy)];
  });
}

export const push: Check = { name: 'push', run: look };
