// A time limit can pass while the process does not run, as after Ctrl-Z. That must not be stored as the input's fault.
import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { expect, onTestFinished, test } from 'vitest';
import { BatchScanner } from '../src/ledger/secrets/batch.ts';
import { Detector } from '../src/ledger/secrets/detector.ts';
import { Sandbox } from './support/sandbox.ts';

/** Holds this thread up, and uses no CPU. */
const suspend = (ms) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, ms);

async function scanWithSuspensions(count) {
  let left = count;
  const find = () => {
    if (left-- > 0) suspend(Number.POSITIVE_INFINITY);
    return [];
  };
  const [scan] = await new BatchScanner(new Detector([{ name: 'any', kind: 'user', find }]), 1000).scan([
    { value: 'a' },
  ]);
  return scan.state;
}

test('a scan that was held up gets its time once more', async () => {
  expect(await scanWithSuspensions(1), 'the scan after a suspension').toBe('clean');
  expect(await scanWithSuspensions(Number.POSITIVE_INFINITY)).toBe('failed');
});

test('a parser is not blamed for the time that its parent was held up', async () => {
  const box = new Sandbox();
  box.configure({ index: { parseSeconds: 3 } });
  let sent = 0;
  const holdUpAfterSending = ({ process: child }) =>
    child.once('message', () => {
      const { send } = child;
      child.send = (request) => {
        send.call(child, request);
        if (sent++ === 0) queueMicrotask(() => suspend(3100));
      };
    });
  subscribe('child_process', holdUpAfterSending);
  onTestFinished(() => unsubscribe('child_process', holdUpAfterSending));
  const { result, receipt } = await box.index(box.folder({ 'a.ts': 'export function rate() {}' })).find('rate');
  expect(receipt.gaps, 'the gaps after a suspension').toEqual([]);
  expect([sent, result.items.length]).toEqual([1, 1]);
});
