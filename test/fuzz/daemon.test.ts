// Damaged requests over the socket of a real daemon.
import { readdirSync } from 'node:fs';
import { connect } from 'node:net';
import { isAbsolute, join, resolve } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROBLEMS } from '../../src/protocol/problem.ts';
import { fuzz, mutatedDocument, mutatedJson } from '../support/mutate.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';

const INPUTS = {
  find: { name: 'rate', fuzzy: true, path: 'tax.ts', limit: 1 },
  outline: { path: 'cart.ts' },
  show: { symbol: 'tax.ts:1' },
  refs: { symbol: 'tax.ts:rate', cursor: '1-abcdef' },
  callers: { symbol: 'rate', all: true },
  callees: { symbol: 'total' },
  grep: { pattern: 'rat(e)?', path: 'cart.ts' },
  impact: { diff: 'HEAD', depth: 2 },
  deps: { path: 'cart.ts' },
  map: { path: '.', budget: 500 },
  status: {},
};

/** The daemon's last message before it hangs up. */
function send(socket, line) {
  return new Promise((done, fail) => {
    const chunks = [];
    const connection = connect(socket).on('error', fail);
    connection.on('data', (chunk) => chunks.push(chunk));
    connection.on('close', () => done(JSON.parse(Buffer.concat(chunks).toString().trim().split('\n').at(-1) || '{}')));
    connection.write(Buffer.concat([Buffer.from(line), Buffer.from('\n')]));
  });
}

/** A damaged path can name a real folder, which the daemon would index. */
function leaves(box, line) {
  let ask;
  try {
    ask = JSON.parse(line.toString().split('\n')[0])?.ask;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
  const paths = [ask?.root, ask?.user?.HOME].filter((path) => typeof path === 'string' && isAbsolute(path));
  return paths.some((path) => !resolve(path).startsWith(`${box.path}/`));
}

test('a damaged request gets an answer or a named error, and the next good one is answered', async () => {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  const { root, db, daemon } = (await box.ask(repo, ['callers', 'rate'])).receipt;
  const run = join(box.home, 'cache/run');
  const socket = join(
    run,
    readdirSync(run).find((name) => name.endsWith('.sock')),
  );
  const user = { HOME: box.at('user') };
  const request = (operation, input) => ({ ask: { operation, input, root, db, folder: '', user, budget: 2000 } });
  const inputs = [...Object.entries(INPUTS), ['outline', { path: repo.at('cart.ts') }]];
  const requests = inputs.flatMap(([operation, input]) => [
    mutatedDocument(request(operation, input)),
    mutatedJson(input).map((text) => JSON.stringify(request(operation, '?')).replace('"?"', () => text)),
  ]);
  const check = async (line) => {
    fc.pre(!leaves(box, line));
    const { answer } = await send(socket, line);
    if (answer.error) {
      expect(Object.keys(PROBLEMS)).toContain(answer.error.code);
      expect(answer.error.code, answer.error.cause).not.toMatch(/^(internal|tool-failed)$/);
    } else expect(answer.result).toBeDefined();
    const next = await send(socket, JSON.stringify(request('callers', { symbol: 'rate' })));
    expect(next.answer).toMatchObject({ result: { items: [{ path: 'cart.ts', line: 3 }] } });
  };
  await fuzz(200, fc.oneof(...requests), check, { shrinks: false });
  expect((await box.ask(repo, ['status'])).receipt.daemon.pid).toBe(daemon.pid);
});
