import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { Sandbox } from './sandbox.ts';

/** Files whose facts take real room, and that no other `seed` shares. */
export function bulk(seed, count = 30) {
  let state = [...seed].reduce((sum, letter) => sum * 31 + letter.charCodeAt(0), 7) % 2147483647;
  const word = () => {
    state = (state * 48271) % 2147483647;
    return `n${state.toString(36)}`;
  };
  const file = () => Array.from({ length: 200 }, () => `export function ${word()}() {}\n`).join('');
  return Object.fromEntries(Array.from({ length: count }, (_, n) => [`${seed}/${n}.ts`, file()]));
}

export class CacheSandbox extends Sandbox {
  /** Indexes a folder with no daemon, and so with no background cleanup. Returns its entry and the counts. */
  async build(folder, options) {
    const { result, receipt, error } = await this.ask(folder, ['index', '--no-daemon'], options);
    expect(error).toBeUndefined();
    return { entry: dirname(receipt.db), ...result };
  }

  cache(...args) {
    return this.ask(this, ['cache', ...args]);
  }

  /** The entries, by path. */
  async entries() {
    const { result } = await this.cache('list');
    return Object.fromEntries(result.items.map((item) => [item.path, item]));
  }
}

export const rootsOf = (entry) =>
  JSON.parse(readFileSync(join(entry, 'marker.json'), 'utf8')).roots.map(({ path }) => path);

/** Leaves it without a digest, as earlier versions write it. */
export function editMarker(entry, edit) {
  const { digest: _digest, ...marker } = JSON.parse(readFileSync(join(entry, 'marker.json'), 'utf8'));
  edit(marker);
  writeFileSync(join(entry, 'marker.json'), JSON.stringify(marker));
}

/** Everything under a path, with its content, to show that nothing was touched. */
export function contentsOf(path) {
  const stats = lstatSync(path);
  if (!stats.isDirectory()) return stats.isFile() ? readFileSync(path, 'base64') : 'special';
  return Object.fromEntries(readdirSync(path).map((name) => [name, contentsOf(join(path, name))]));
}

export const canMount = (() => {
  try {
    return execFileSync('unshare', ['-rm', 'sh', '-c', 'mount -t tmpfs none /mnt && echo yes'], {
      stdio: 'pipe',
    }).includes('yes');
  } catch {
    return false;
  }
})();
