// `why` against the edits of real transcripts, replayed into a scratch repository. docs/why.md has the figures.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, test } from 'vitest';
import { PROJECT } from '../support/build.ts';
import { score } from '../support/provenance.ts';
import { Sandbox } from '../support/sandbox.ts';
import { reference } from './reference.ts';
import { folderOf, replay } from './replay.ts';

/** Each transcript is moved to a folder of its own in one repository. */
async function replayed() {
  const box = new Sandbox();
  const repo = box.repo({ 'README.md': 'Scratch\n' });
  const files = new Map();
  for (const agent of ['claude', 'codex']) {
    const names = readdirSync(reference('transcripts', agent), { recursive: true }).filter((name) =>
      /jsonl$/.test(name),
    );
    for (const [number, name] of names.sort().entries()) {
      const original = readFileSync(reference('transcripts', agent, name), 'utf8');
      const folder = folderOf(original);
      // A second header starts a copy of the parent's history, whose edits are the parent's.
      if (!folder || original.split('"session_meta"').length > 2) continue;
      // A remote would say that the session was in another repository.
      const text = original
        .replaceAll(folder, repo.at(`${agent}-${number}`))
        .replaceAll('"repository_url"', '"unused"');
      box.write({ [`transcripts/${agent}/${name}`]: text });
      for (const [path, file] of replay(agent, text)) files.set(relative(repo.path, path), file);
    }
  }
  const write = (all) => repo.write(Object.fromEntries([...all].map(([path, { text }]) => [path, text])));
  write(files).commit();
  const ledger = box.ledger({ root: repo.path });
  await ledger.record(box.at('transcripts'));
  return { repo, files, ledger, write };
}

async function check(name, ledger, files, creditedBefore = 0) {
  const { written, right, other, credited, mistakes } = await score(ledger, files);
  const percent = (part, whole) => `${part} of ${whole} (${((100 * part) / whole).toFixed(2)}%)`;
  console.log(
    `${name}, ${files.size} files: ${percent(right, written)} right, ${percent(credited, other)} credited falsely`,
  );
  expect(Math.min(written, other)).toBeGreaterThan(100);
  expect(right / written, mistakes.join('\n')).toBeGreaterThanOrEqual(0.95);
  expect((credited - creditedBefore) / other, mistakes.join('\n')).toBeLessThanOrEqual(0.005);
}

test('the surviving lines of real edits go to their edits, and other lines to none', async () => {
  const { files, ledger } = await replayed();
  await check('As written', ledger, files);
});

test('the same holds after every file is re-indented, with CRLF', async () => {
  const { files, ledger, write } = await replayed();
  for (const { lines } of files.values())
    for (const line of lines) line.text = `${line.text.replace(/^\s*/, (indent) => '\t'.repeat(indent.length + 1))}\r`;
  write(files);
  await check('Re-indented', ledger, files);
});

test('and after Biome has wrapped them at 60 columns, with other quotes and no semicolons', async () => {
  const { repo, files, ledger, write } = await replayed();
  const style = [
    '--line-width=60',
    '--indent-style=tab',
    '--javascript-formatter-quote-style=single',
    '--semicolons=as-needed',
    '--arrow-parentheses=as-needed',
    '--format-with-errors=true',
  ];
  const known = [...files.keys()].filter((path) => /\.(tsx?|css|json)$/.test(path) && !path.endsWith('biome.json'));
  repo.write({ 'style/biome.json': '{ "css": { "parser": { "tailwindDirectives": true } } }' });
  const formatted = new Map();
  for (const path of known) {
    const args = [
      'format',
      ...style,
      `--config-path=${repo.at('style')}`,
      `--stdin-file-path=${path.split('/').at(-1)}`,
    ];
    const options = { cwd: repo.at('style'), input: files.get(path).text, encoding: 'utf8', stdio: 'pipe' };
    const text = execFileSync(join(PROJECT, 'node_modules/.bin/biome'), args, options);
    if (text !== files.get(path).text) formatted.set(path, files.get(path).reformatted(text));
  }
  const before = await score(ledger, new Map([...files].filter(([path]) => formatted.has(path))));
  write(formatted);
  console.log(`Before formatting, ${before.credited} of these files' ${before.other} other lines were credited`);
  await check('Formatted', ledger, formatted, before.credited);
});
