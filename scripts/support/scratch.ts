import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { constants, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';

/** Under a longer path, a daemon would put its socket in a folder of its own outside the scratch folder. */
const LONGEST_BASE = 20;

/** Lends `work` an empty folder outside the checkout, and removes it afterwards, also after an interrupt. */
export async function withScratch<T>(name: string, work: (folder: string) => Promise<T>): Promise<T> {
  const base = realpathSync(tmpdir()).length <= LONGEST_BASE ? tmpdir() : '/tmp';
  const folder = realpathSync(mkdtempSync(join(base, `candor-${name}-`)));
  const remove = (): void => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const interrupt = (signal: NodeJS.Signals): void => {
    remove();
    process.exit(128 + constants.signals[signal]);
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  try {
    return await work(folder);
  } finally {
    remove();
    process.off('SIGINT', interrupt).off('SIGTERM', interrupt);
  }
}

export function writeFiles(folder: string, files: Record<string, string>): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}
