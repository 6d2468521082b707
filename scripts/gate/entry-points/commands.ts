import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { OperationName } from '../../../src/protocol/operations.ts';
import { run } from '../../support/command.ts';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { ANSWER_MS, InstalledCli } from '../installed-cli.ts';

const RATE = 'web/tax.ts:rate';

/**
 * Each command's arguments and a part of its output, in an order that works. A new operation must be added here, or
 * else to those that have an entry point of their own.
 */
const COMMANDS: Record<Exclude<OperationName, 'setup' | 'doctor' | 'push'>, [args: string, output: RegExp]> = {
  index: ['', /7 files/],
  status: ['', /7 source files/],
  find: ['total', /cart\.ts:2/],
  outline: ['web/tax.ts', /rate/],
  show: [RATE, /return 0\.2/],
  refs: [RATE, /cart\.ts:1/],
  callers: [RATE, /cart\.ts:2/],
  callees: ['total', /tax\.ts:1/],
  impact: [RATE, /cart\.ts/],
  deps: ['web/cart.ts', /tax\.ts/],
  map: ['', /fees\.py/],
  grep: ['charge', /invoice\.py:4/],
  record: ['../notes.jsonl --format jsonl --source notes', /Added 1 event/],
  sources: ['', /notes\.jsonl/],
  'sources quarantine': ['', /torn/],
  'sources rebaseline': ['notes', /generation 2/],
  log: ['--session mine --kind other', /mine/],
  sessions: ['', /mine/],
  session: ['mine', /marmalade/],
  search: ['marmalade', /session mine/],
  why: [RATE, /unrecorded/],
  secrets: ['', /No findings/],
  export: ['mine --format html', /<html.*marmalade/s],
  checkpoint: ['', /^— /m],
  'channel project add': ['shop .', /shop/],
  'channel project list': ['', /shop/],
  'channel route': ['slack C1 /projects', /shop/],
  'channel bind': ['slack C1 --session bound', /bound/],
  'channel get': ['slack C1', /bound/],
  'channel import': ['../irc.state.json', /Imported 1 chat/],
  'channel list': ['', /imported/],
  'channel history': ['slack C1', /first-message/],
  'channel project remove': ['shop', /shop/],
  backup: ['../backup', /Wrote/],
  erase: ['--session mine --yes', /1 event/],
  verify: ['', /1 of them erased/],
  restore: ['../backup', /Restored/],
  'sources forget': ['notes', /No longer following 1 source/],
  'daemon restart': ['', /pid/],
  'daemon status': ['', /pid/],
  'daemon stop': ['--all', /stopped/],
  'cache list': ['', /1 entry/],
  'cache prune': ['', /kept/],
  'cache remove': ['ENTRY', /Removed|Freed/],
};

/** Code is loaded by the command that needs it, so only running each shows that all of it was shipped. */
export const commands: EntryPoint = {
  name: 'commands',
  needs: 'installed',
  async check(trial) {
    const { folder, shop, env } = trial;
    const { path } = new InstalledCli(trial);
    writeFiles(folder, {
      'notes.jsonl': '{"text":"jam"}\n{"torn\n',
      'irc.state.json': '{"activeByChatId":{"C2":"imported"}}',
    });
    let entry = '';
    for (const [name, [args, output]] of Object.entries(COMMANDS)) {
      const words = `${name} ${args}`
        .trim()
        .split(' ')
        .map((word) => (word === 'ENTRY' ? entry : word));
      const input = name === 'log' ? 'marmalade' : undefined;
      const printed = await run(path, words, { cwd: shop, env, input, timeoutMs: ANSWER_MS });
      assert.match(printed, output, `\`candor ${name}\` printed:\n${printed}`);
      entry = /\S+\/indexes\/[^/\s]+/.exec(printed)?.[0] ?? entry;
    }
    // The first question started the program that cleans up.
    const deadline = performance.now() + ANSWER_MS;
    while (!existsSync(join(env.CANDOR_HOME, 'cache/run/prune.json'))) {
      assert.ok(performance.now() < deadline, 'The background cleanup left no report.');
      await delay(50);
    }
  },
};
