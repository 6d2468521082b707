// What must hold of a ledger after it has recorded damaged sources.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect } from 'vitest';
import { EXPORT_FORMATS } from '../../src/protocol/ledger-results.ts';
import { replyText } from '../../src/protocol/render/reply.ts';
import { START } from '../../src/spool/checkpoint.ts';
import { Spool } from '../../src/spool/spool.ts';
import { outcomeOf } from '../support/history.ts';
import { mutatedDocument, SECRET } from '../support/mutate.ts';

/** The lines of these records, with a few of them damaged. The first `spared` are left whole. */
export function mutatedRecords(records, spared = 0) {
  const damage = fc
    .noBias(fc.integer({ min: spared, max: records.length - 1 }))
    .chain((at) => fc.tuple(fc.constant(at), mutatedDocument(records[at])));
  return fc.array(damage, { minLength: 1, maxLength: 5 }).map((changes) => {
    const changed = new Map(changes);
    const lines = records.map((record, at) => changed.get(at) ?? Buffer.from(JSON.stringify(record)));
    return lines.map((line) => `${line.toString('latin1')}\n`).join('');
  });
}

export function framesOf(path) {
  const spool = Spool.open(path);
  try {
    const replay = spool.resume(START);
    const frames = [];
    for (let frame = replay.next(); frame; frame = replay.next()) frames.push(frame);
    return { frames, heldBack: replay.heldBack, offset: replay.checkpoint().offset };
  } finally {
    spool.close();
  }
}

/** Both renderings work, show no secret, and cannot drive a terminal. */
function rendered(name, reply) {
  expect(replyText(name, reply, { continueWith: String })).not.toMatch(/(?![\n\t])\p{Cc}/u);
  expect(JSON.stringify(reply)).not.toContain(SECRET);
  return reply.result;
}

/** Each source is read to its end or says why not, and each line that is no record is in quarantine. */
export async function expectAccounted(ledger) {
  const { items: sources } = rendered('sources', await ledger.sources({ all: true }));
  const { items: bad } = rendered('sources quarantine', await ledger.quarantine({ all: true }));
  expect(bad.filter(({ why }) => why.includes('this build failed'))).toEqual([]);
  for (const { id, path, state, why, offset, format } of sources) {
    if (state !== 'current') expect(why).toMatch(/^(?!it cannot be read)./);
    if (state !== 'current' || format === null) continue;
    const bytes = readFileSync(path);
    expect(bytes.subarray(offset).toString()).toMatch(/^[\s\0]*$/);
    // Equal lines of a source are kept once.
    const textOf = (range) => bytes.toString('utf8', range.offset, range.offset + range.length);
    const unread = framesOf(path).frames.filter((frame) => 'why' in frame);
    expect(bad.filter(({ source }) => source === id).map(textOf)).toEqual(expect.arrayContaining(unread.map(textOf)));
  }
  return sources;
}

/** The ledger verifies, and every question answers on what it holds. Gives its events. */
export async function expectAnswers(ledger, box, { word, file }) {
  const verified = rendered('verify', await ledger.verify());
  const events = [];
  for (const session of rendered('sessions', await ledger.sessions({ all: true })).items) {
    const { items } = rendered('session', await ledger.session(session.id, { all: true }));
    expect(items).toHaveLength(session.events);
    for (const count of Object.values(session.usage)) expect(Number.isInteger(count) && count >= 0).toBe(true);
    events.push(...items);
    for (const format of EXPORT_FORMATS) {
      const { text, key } = (await ledger.export(session.id, { format })).result;
      expect(text).not.toMatch(/(?![\n\t])\p{Cc}/u);
      if (format !== 'bundle') continue;
      const bundle = box.write({ 'bundle.txt': text }).at('bundle.txt');
      expect((await ledger.verify({ bundle, key })).result).toMatchObject({ session: session.id });
    }
  }
  // `sessions` leaves out the ledger's own, which notes a transcript that only repeats another.
  const own = await outcomeOf(ledger.session('candor:ledger', { all: true }));
  expect(events).toHaveLength(verified.events - (own.code === 'no-such-session' ? 0 : own.result.total));
  rendered('search', await ledger.search(word, { all: true }));
  rendered('why', await ledger.why(file));
  // The same build finds nothing new in a second look.
  expect(rendered('secrets', await ledger.secrets({ rescan: true }))).toMatchObject({ superseded: 0, unscanned: 0 });
  expect(rendered('sources quarantine', await ledger.quarantine({ retry: true }))).toMatchObject({ added: 0 });
  return events;
}
