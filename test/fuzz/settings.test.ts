// Damaged config.json, agents' settings, and journals of `setup`.
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { readConfig, SETTINGS } from '../../src/app/config.ts';
import { readSettings, withLaunch, withoutEntry } from '../../src/app/setup/entry.ts';
import { readJournal } from '../../src/app/setup/journal.ts';
import { json as jsonSyntax } from '../../src/app/setup/syntax/json.ts';
import { toml as tomlSyntax } from '../../src/app/setup/syntax/toml.ts';
import {
  fuzz,
  mutatedBytes,
  mutatedDocument,
  mutatedJson,
  mutatedLines,
  mutatedText,
  outcomeOf,
} from '../support/mutate.ts';
import { Sandbox } from '../support/sandbox.ts';

// It reads a file that only a build has.
vi.mock('../../src/platform/build.ts', () => ({}));

const CONFIG = {
  daemon: { idleSeconds: 60, autoRecord: false },
  index: { parseSeconds: 5, waitSeconds: 9, watch: false },
  cache: { maxSize: '2GiB', keepDays: 1, autoPrune: false },
  ledger: { exclude: ['/private', 'example.com/acme/shop'], retentionDays: 30, waitSeconds: 3 },
  store: { repos: ['/shop'], allRepos: true },
  secrets: { rules: { acme: 'acme_[a-z]{8}' }, ignore: ['example'], allow: ['abc'], scanSeconds: 2 },
};

const isSection = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function configReader() {
  const box = new Sandbox();
  return (bytes) => readConfig(box.write({ 'config.json': bytes }).at('config.json'));
}

test('each setting is in force or is named as broken', () => {
  const read = configReader();
  expect(read(JSON.stringify(CONFIG)).faults).toEqual([]);
  return fuzz(800, mutatedJson(CONFIG), (text) => {
    const { values, faults } = read(text);
    const said = faults.map(({ message }) => message).join('\n');
    const json = JSON.parse(text);
    if (said.includes('cannot be read')) return expect(!isSection(json) || text.length > 10_000, said).toBe(true);
    expect(isSection(json)).toBe(true);
    const given = Object.entries(json).flatMap(([section, inner]) =>
      isSection(inner) ? Object.keys(inner).map((name) => [`${section}.${name}`, inner[name]]) : [[section, inner]],
    );
    for (const [key, value] of given) {
      const meant = Object.hasOwn(SETTINGS, key) ? SETTINGS[key].read(value) : undefined;
      if (meant === undefined) expect(said).toContain(`"${key}"`);
      else expect(JSON.stringify(values[key])).toBe(JSON.stringify(meant));
    }
  });
});

test('damaged bytes never turn an exclusion off in silence', () => {
  const read = configReader();
  return fuzz(500, mutatedBytes(JSON.stringify(CONFIG, null, 1)), (bytes) => {
    const { values, faults } = read(bytes);
    expect(Object.keys(values)).toEqual(Object.keys(SETTINGS));
    if (/"exclude": \[\s*"/.test(bytes.toString()) && values['ledger.exclude'].length === 0)
      expect(faults).not.toEqual([]);
  });
});

test('under any settings, the ledger works or names the broken one', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  const { ledger: own, secrets } = CONFIG;
  await fuzz(60, mutatedJson({ ledger: own, secrets }), async (text) => {
    box.configure(text);
    const { error } = await outcomeOf(ledger.log({ session: 's', kind: 'other', text: 'acme_abcdefgh' }));
    if (error) expect(error.code, error.message).toBe('bad-config');
    await outcomeOf(ledger.sessions());
  });
  box.configure({});
  await ledger.verify();
});

test('a damaged journal is refused by name, or has every field that `setup` relies on', () => {
  const box = new Sandbox();
  const file = {
    agent: 'claude',
    path: '/user/.claude.json',
    earlier: { command: 'candor', args: ['mcp'], env: { CANDOR_HOME: '/candor' } },
    made: { servers: true, file: false, folder: '/user' },
    undo: { hash: 'f00d', from: 1, to: 9, text: '' },
  };
  const folders = [{ agent: 'codex', path: '/user/.codex', spared: ['a'] }];
  const journal = { version: 1, files: [file], recorded: ['codex'], folders, sparesRecorder: false };
  const read = (bytes) => readJournal({ state: box.write({ 'setup.json': bytes }).path });
  expect(read(JSON.stringify(journal)).files).toEqual([file]);
  const expectAll = (type, values) => expect(values.filter((value) => typeof value !== type)).toEqual([]);
  return fuzz(800, mutatedDocument(journal), (bytes) => {
    let found;
    try {
      found = read(bytes);
    } catch (error) {
      expect(error.code).toBe('bad-setup-journal');
      return expect(error.message).toMatch(/(is not JSON|as `setup` writes it|version of Candor wrote it)\.$/);
    }
    expectAll('boolean', [found.sparesRecorder]);
    for (const { path, spared } of found.folders) expectAll('string', [path, ...spared]);
    for (const { path, earlier = file.earlier, made, undo } of found.files) {
      expectAll('string', [path, undo.hash, undo.text, made.folder ?? '', earlier.command]);
      expectAll('string', [...earlier.args, ...Object.values(earlier.env)]);
      expectAll('boolean', [made.servers, made.file]);
      expect(Number.isSafeInteger(undo.from) && undo.from >= 0 && undo.from <= undo.to).toBe(true);
    }
  });
});

test.each([
  ['JSON', jsonSyntax, '{\n  // mine\n  "n": [1],\n  "mcpServers": {\n    "a": { "command": "x" }, /* b */\n  }\n}\n'],
  ['TOML', tomlSyntax, '# mine\nn = [1]\nt = { a = 1 }\n\n[mcp_servers.a]\ncommand = "x" # b\n\n[[list]]\nm.k = 1\n'],
])("an agent's damaged %s is refused with a reason, or takes the entry and gives it up", (_, syntax, settings) => {
  const launch = { command: 'candor', args: ['mcp'], env: { CANDOR_HOME: '/candor' } };
  return fuzz(500, fc.oneof(mutatedText(settings), mutatedLines(settings)), (text) => {
    let before;
    try {
      before = readSettings(syntax, text);
    } catch (error) {
      return expect(error.message).toMatch(/at line \d+$|does not hold an object|is not a table of servers/);
    }
    const edited = withLaunch(syntax, text, launch);
    expect(readSettings(syntax, edited).entry).toEqual(launch);
    expect(readSettings(syntax, withoutEntry(syntax, edited, !before.hasServers)).rest).toEqual(before.rest);
  });
});
