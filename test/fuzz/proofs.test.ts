// A damaged note, key or bundle is refused by name, or vouches for what it did before.
import { createPrivateKey, createPublicKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { verifyBundle } from '../../src/ledger/export/bundle.ts';
import { BadProof } from '../../src/ledger/proof/bad-proof.ts';
import { openCheckpoint, signCheckpoint, tidyNote } from '../../src/ledger/proof/checkpoint.ts';
import { verifierKey } from '../../src/ledger/proof/note.ts';
import { fuzz, mutatedBytes, mutatedJson, mutatedLines, mutatedText, outcomeOf } from '../support/mutate.ts';
import { Sandbox } from '../support/sandbox.ts';

const PKCS8_ED25519 = '302e020100300506032b657004220420';
const privateKey = createPrivateKey({
  key: Buffer.from(PKCS8_ED25519 + '07'.repeat(32), 'hex'),
  format: 'der',
  type: 'pkcs8',
});
const HEAD = { origin: 'example/log', size: 12, root: Buffer.alloc(32, 1) };
const [NOTE, KEY] = [signCheckpoint(HEAD, privateKey), verifierKey(HEAD.origin, createPublicKey(privateKey))];

const FIXTURE = join(import.meta.dirname, '../fixtures/ledger-1');
const BUNDLE = readFileSync(join(FIXTURE, 'bundle.txt'), 'utf8');
const [BUNDLE_KEY] = /candor\/\w+\+\w{8}\+[\w+/=]+/.exec(readFileSync(join(FIXTURE, 'expected.json'), 'utf8'));

function opened(note, key) {
  try {
    return openCheckpoint(note, [key]);
  } catch (error) {
    if (error instanceof BadProof) return undefined;
    throw error;
  }
}

test('a damaged checkpoint is refused, or names the same tree', () => {
  expect(opened(NOTE, KEY)).toEqual(HEAD);
  return fuzz(1000, fc.oneof(mutatedText(NOTE), mutatedLines(NOTE)), (note) => {
    for (const text of [note, tidyNote(note)]) expect(opened(text, KEY) ?? HEAD).toEqual(HEAD);
  });
});

test('a damaged key opens nothing', () =>
  fuzz(500, mutatedText(KEY), (key) => expect(opened(NOTE, key)).toEqual(key === KEY ? HEAD : undefined)));

test('a damaged bundle is refused, or holds the same events', () => {
  const lines = BUNDLE.split('\n');
  const eventsIn = (text) =>
    text
      .split('\n')
      .filter((line) => line.trim().startsWith('{'))
      .map((line) => JSON.parse(line.trim()));
  const events = eventsIn(BUNDLE);
  const whole = verifyBundle(() => lines, BUNDLE_KEY);
  const withEvent = fc.nat(events.length - 1).chain((at) => {
    const within = (field) =>
      mutatedJson(JSON.parse(events[at][field])).map((text) => JSON.stringify({ ...events[at], [field]: text }));
    const line = fc.oneof(mutatedJson(events[at]), within('header'), within('content'));
    return line.map((text) => lines.with(at + 1, text).join('\n'));
  });
  return fuzz(600, fc.oneof(mutatedText(BUNDLE), mutatedLines(BUNDLE), withEvent), (text) => {
    let result;
    try {
      result = verifyBundle(() => text.split('\n'), BUNDLE_KEY);
    } catch (error) {
      return expect(error.code, error.stack).toBe('ledger-tampered');
    }
    // A bundle proves that its events are the start of their session, and not that none came later.
    expect(eventsIn(text)).toEqual(events.slice(0, result.events));
    expect(result.session).toBe(whole.session);
  });
});

test('the command names what is wrong with a damaged file', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  await ledger.log({ session: 's', kind: 'other', text: 'one' });
  const { note, key } = (await ledger.checkpoint()).result;
  const file = (bytes) => box.write({ file: bytes }).at('file');
  await fuzz(60, fc.tuple(mutatedBytes(note), mutatedBytes(BUNDLE)), async ([checkpoint, bundle]) => {
    const { result } = await outcomeOf(ledger.verify({ checkpoint: file(checkpoint), key }));
    if (result) expect(result.anchoredEvents).toBe(1);
    const { error } = await outcomeOf(ledger.verify({ bundle: file(bundle), key: BUNDLE_KEY }));
    expect(error?.code ?? 'ledger-tampered').toBe('ledger-tampered');
  });
});
