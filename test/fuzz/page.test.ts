// Damaged questions to the page's server.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PROBLEMS } from '../../src/protocol/problem.ts';
import { ClaudeSession } from '../support/edits.ts';
import { fuzz, mutatedDocument, mutatedText } from '../support/mutate.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';

const INPUTS = {
  sessions: { since: '2020-01-01', limit: 1 },
  session: { id: 's', kind: 'prompt', skip: 0, limit: 2 },
  search: { text: 'rate', kind: 'prompt', repo: '.', all: true },
  why: { target: 'tax.ts:1', source: true },
  secrets: { cursor: '1-abcdef' },
  sources: { limit: 1 },
  'daemon status': { all: true },
  'cache list': { limit: 1 },
};

const escaped = (bytes) => Buffer.from(bytes).toString('hex').replace(/../g, '%$&');

test('a damaged question gets an answer or a named error, and the ledger stays as it is', async () => {
  const box = new Sandbox();
  const repo = box.repo({});
  const ledger = box.ledger({ root: repo.path });
  await ledger.record(new ClaudeSession(box, repo, 's').ask('Add a rate').write('tax.ts', SHOP['tax.ts']).save());
  const { url } = await box.ui(repo);
  const ask = async ([name, input, folder = '']) => {
    const response = await fetch(`${url}api/${escaped(name)}?input=${escaped(input)}&folder=${escaped(folder)}`);
    // Node refuses a request whose head is over 16 KiB.
    fc.pre(response.status !== 431);
    expect(response.status).toBe(200);
    return response.json();
  };
  const before = await ask(['sessions', '{}']);
  const whole = (name) => fc.constant(JSON.stringify(INPUTS[name]));
  const questions = [
    ...Object.entries(INPUTS).map(([name, input]) => fc.tuple(fc.constant(name), mutatedDocument(input))),
    fc.tuple(mutatedText('sessions').filter(Boolean), whole('sessions')),
    // Only the end is damaged, so that it names no folder outside the sandbox.
    fc.tuple(
      fc.constant('why'),
      whole('why'),
      mutatedText('shop').map((name) => `${box.path}/${name}`),
    ),
  ];
  await fuzz(400, fc.oneof(...questions), async (question) => {
    const { result, error, receipt } = await ask(question);
    expect(receipt.build).toBeTypeOf('string');
    if (!error) return expect(result).toBeDefined();
    expect(Object.keys(PROBLEMS)).toContain(error.code);
    expect(error.code, error.cause).not.toMatch(/^(internal|tool-failed)$/);
  });
  const after = await ask(['sessions', '{}']);
  expect([after.result.total, after.receipt.ledger]).toEqual([1, before.receipt.ledger]);
});
