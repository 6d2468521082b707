// Damaged transcripts and spools, through a real ledger. All records are synthetic.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectHashOf } from '../../src/ledger/formats/project-hash.ts';
import { fuzz } from '../support/mutate.ts';
import { claudeSession, claudeWrite, codexPatch, lines } from '../support/recording.ts';
import { SAMPLES } from '../support/samples.ts';
import { Sandbox } from '../support/sandbox.ts';
import * as make from '../support/transcripts.ts';
import { expectAccounted, expectAnswers, mutatedRecords } from './recorded.ts';

const CODE = 'export const rate = computeTheRate(1);';
const FILES = 12;
const write = { id: 'w', name: 'write_file', args: { file_path: '/shop/a', content: CODE }, status: 'success' };

/** For each format: its records, how many of them tell the format, and a good record to follow the damage. */
const SOURCES = {
  claude: [
    [...SAMPLES.claude, ...claudeSession('s1', '/shop', claudeWrite('/shop/a', CODE))],
    1,
    (text) => ({ ...claudeSession('s1', '/shop', text)[0], uuid: text }),
  ],
  codex: [
    [make.codexHeader({ git: { branch: 'main' } }), ...SAMPLES.codex.slice(2), ...codexPatch('a', CODE)],
    1,
    (message) => make.codexLine('event_msg', { type: 'user_message', message }, 5),
  ],
  gemini: [
    [...SAMPLES.gemini, { id: 'd', timestamp: make.at(5), type: 'gemini', model: 'm', toolCalls: [write] }],
    2,
    (text) => ({ id: text, type: 'user', content: text }),
  ],
  ipx: [[...SAMPLES.ipx, make.ipxFrame({ exchange_id: 'x2' })], 1, (id) => make.ipxFrame({ exchange_id: id })],
  jsonl: [[{ a: 1 }, { b: ['go', { c: 2 }] }, [2]], 1, (text) => ({ text })],
};

test.each(Object.keys(SOURCES))('a damaged %s source is accounted for, and the ledger answers', async (format) => {
  const [records, opening, good] = SOURCES[format];
  const box = new Sandbox();
  const shop = box.repo({ a: `${CODE}\nb\n` });
  const source = fc
    .constantFrom(opening, opening, opening, 0)
    .chain((spared) => fc.tuple(fc.constant(spared > 0), mutatedRecords(records, spared)));
  let run = 0;
  const check = async (sources) => {
    const folder = box.folder({}, `run${run++}`);
    const ledger = box.ledger({ home: folder.at('home'), root: shop.path });
    // With any exclusion, the paths in tool calls are read too.
    if (run % 2 === 0)
      folder.write({ 'home/config.json': JSON.stringify({ ledger: { exclude: [box.at('private')] } }) });
    const files = sources.map(([, text], n) => {
      const own = (text + lines([good(`marker${n}end`)]))
        .replaceAll('"/shop', `"${shop.path}`)
        // With an exclusion, a transcript waits until it has said where it was made.
        .replace('"f00d"', `"${projectHashOf(shop.path)}"`)
        .replaceAll('"spool"', `"spool${n}"`);
      // Files that start alike would be taken for copies of one spool.
      const first = format === 'jsonl' ? lines([{ n }]) : '';
      return [`${n}.jsonl`, Buffer.from(first + own, 'latin1')];
    });
    // Each file is first seen half written.
    for (const share of [0.5, 1]) {
      for (const [name, bytes] of files) folder.write({ [name]: bytes.subarray(0, bytes.length * share) });
      await ledger.record(
        files.map(([name]) => folder.at(name)),
        { format },
      );
    }
    await expectAccounted(ledger);
    const stored = JSON.stringify(await expectAnswers(ledger, folder, { word: 'go', file: 'a' }));
    for (const [n, [isKnown, text]] of sources.entries())
      if (isKnown) expect(stored.includes(`marker${n}end`), `the good record after ${text}`).toBe(true);
    await ledger.close();
    box.write({ [`run${run - 1}`]: null });
  };
  await fuzz(2, fc.array(source, { minLength: FILES, maxLength: FILES }), check, { shrinks: false });
});
