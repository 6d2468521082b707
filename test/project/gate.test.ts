import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { runGate } from '../../scripts/gate/gate.ts';
import { ENTRY_POINTS } from '../../scripts/gate/registry.ts';
import { askEditAsk } from '../../scripts/gate/shop.ts';
import { commitAll } from '../../scripts/support/git.ts';
import { runScript, scratchTree } from './support.ts';

vi.setConfig({ testTimeout: 60_000 });

function supplies() {
  const folder = scratchTree({ 'cli.cjs': 'intact' });
  return { source: async () => folder, installed: async () => folder };
}

/** Passes only if everything that it was given is intact. */
const careful = (name: string, needs = 'installed') => ({
  name,
  needs,
  async check({ supply, shop, env }) {
    expect(readFileSync(join(supply, 'cli.cjs'), 'utf8')).toBe('intact');
    expect(existsSync(join(shop, 'web/tax.ts'))).toBe(true);
    expect(existsSync(env.CANDOR_HOME)).toBe(true);
  },
});

test('one failing entry point changes no other verdict', async () => {
  const wrecker = {
    name: 'wrecker',
    needs: 'installed',
    async check({ supply, shop, env }) {
      for (const folder of [supply, shop, env.CANDOR_HOME]) rmSync(folder, { recursive: true });
      throw new Error('wrecked');
    },
  };
  expect(await runGate([careful('first'), wrecker, careful('last')], supplies)).toEqual({
    verdicts: [
      { name: 'first', state: 'passed' },
      { name: 'wrecker', state: 'failed', why: 'wrecked' },
      { name: 'last', state: 'passed' },
    ],
    runFailures: [],
  });
});

test('a failed install is listed apart, and prevents only the entry points that need it', async () => {
  const broken = () => ({ ...supplies(), installed: () => Promise.reject(new Error('No install.\nDetails.')) });
  expect(await runGate([careful('cli'), careful('git', 'source'), careful('mcp')], broken)).toEqual({
    verdicts: [
      { name: 'cli', state: 'not run', why: 'No install.' },
      { name: 'git', state: 'passed' },
      { name: 'mcp', state: 'not run', why: 'No install.' },
    ],
    runFailures: ['No install.\nDetails.'],
  });
});

test('cleans up after a failure, and reports a clean-up that fails', async () => {
  const stopDaemon = vi.fn(async () => undefined);
  let used = '';
  const untidy = {
    name: 'untidy',
    needs: 'installed',
    async check({ folder, cleanUps }) {
      used = folder;
      cleanUps.push(stopDaemon, () => Promise.reject(new Error('stuck')));
      throw new Error('wrong answer');
    },
  };
  expect(await runGate([untidy], supplies)).toEqual({
    verdicts: [{ name: 'untidy', state: 'failed', why: 'wrong answer' }],
    runFailures: ['Cleaning up after untidy failed: stuck'],
  });
  expect(stopDaemon).toHaveBeenCalledOnce();
  expect(existsSync(join(used, '..'))).toBe(false);
});

test('every entry point fails on an install that lacks the package', async () => {
  const entryPoints = ENTRY_POINTS.filter(({ needs }) => needs === 'installed');
  const { verdicts, runFailures } = await runGate(entryPoints, supplies);
  expect(new Set(verdicts.map(({ state }) => state))).toEqual(new Set(['failed']));
  expect(runFailures).toEqual([]);
});

test('an answer from before the edit fails', async () => {
  const shop = scratchTree();
  const receipt = { root: shop, freshness: { state: 'current' }, daemon: { state: 'none' } };
  const stale = async (symbol: string) => ({
    places: [symbol.endsWith('rate') ? 'web/cart.ts:2' : 'billing/invoice.py:4'],
    receipt,
  });
  await expect(askEditAsk(shop, 'none', stale)).rejects.toThrow('callers of web/tax.ts:rate after the edit');
});

test('the command fails when packing does, and runs nothing that needs the tarball', async () => {
  const manifest = { name: 'unbuildable', version: '1.0.0', scripts: { prepare: 'exit 7' } };
  const checkout = scratchTree({
    'package.json': JSON.stringify(manifest),
    'node_modules/.keep': '',
    '.gitignore': 'node_modules/',
  });
  await commitAll(checkout);

  const { status, output } = await runScript('scripts/gate/main.ts', checkout, { args: ['mcp', 'library'] });
  expect(output).toMatch(/^not run mcp\n.*^not run library\n.*^Failures of the run itself:\n\nPacking failed\./ms);
  expect(output).toContain('0 passed, 0 failed, 2 not run.');
  expect(status).toBe(1);
});
