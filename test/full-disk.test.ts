import { expect, test } from 'vitest';
import { canMount } from './support/cache.ts';
import { recordedInOrder } from './support/families.ts';
import { prompts } from './support/history.ts';

/** Runs a script in which `candor` is the CLI. */
const inShell = (box, script, prefix = []) =>
  box.run(['--no-daemon'], {
    under: [...prefix, 'sh', '-c', `NODE=$1 CLI=$2; candor() { "$NODE" "$CLI" --no-daemon "$@"; }; ${script}`, 'sh'],
  });

const large = (count) =>
  prompts(
    'large',
    Array.from({ length: count }, (_, n) => `${n} ${'some words '.repeat(10_000)}`),
  );

test('output that is cut short fails, and a closed pipe is quiet', async () => {
  const { box } = await recordedInOrder({ 't.jsonl': large(4) });
  // The limit on a file's size gives a short write, as a full disk does. The ledger's own files stay below it.
  const cut = await inShell(box, 'head -c 4000000 /dev/zero > out; ulimit -f 8000; candor export large >> out');
  expect(cut.status, 'cut output passes for whole').toBe(1);
  expect(cut.stderr).toMatch(/^Error \(cannot-write\): The output is incomplete/);
  expect(cut.stderr).not.toMatch(/Exported|^ {4}at /m);
  const piped = await inShell(box, '(candor session large --json; echo "status $?" >&2) | head -c 1');
  expect([piped.stdout, piped.stderr]).toEqual(['{', 'status 0\n']);
});

test.runIf(canMount)('an erasure that lacks room takes none, and is finished once there is', async () => {
  const { box, ledger } = await recordedInOrder({ 't.jsonl': large(20), 'u.jsonl': prompts('small', ['zebrafish']) });
  await ledger.close();
  const { stdout, stderr } = await inShell(
    box,
    `cp -a home was && mount -t tmpfs -o size=$(($(du -sk was | cut -f1) + 600))k,mode=700 none home && cp -a was/. home
    candor erase --session small --yes --json; candor search zebrafish --json; stat -f -c %a home
    mount -o remount,size=64m home; candor sessions > /dev/null; grep -rla zebrafish home | wc -l`,
    ['unshare', '-rm'],
  );
  const [erasure, question, freeBlocks, holding] = stdout.trim().split('\n').map(JSON.parse);
  expect(erasure, `the rewrite was tried without room ${stderr}`).toMatchObject({
    error: { code: 'erase-incomplete', cause: expect.stringMatching(/needs .* is free/) },
  });
  expect(question).toMatchObject({ result: { total: 0 }, receipt: { notes: [expect.stringContaining('needs')] } });
  expect([freeBlocks > 100, holding]).toEqual([true, 0]);
});
