import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from '../support/scratch.ts';
import { createShop } from './shop.ts';

/** A daemon that could not be stopped, as after an interrupt, leaves by itself after this long. */
const IDLE_SECONDS = 30;

/** Everything that one entry point works with. No other shares any of it. */
export interface Trial {
  /** Holds the rest, and anything else that the entry point has to write. */
  folder: string;
  /** Its copy of what it needs. */
  supply: string;
  /** The repository to ask about. */
  shop: string;
  env: { CANDOR_HOME: string };
  /** Run last to first, whatever the verdict. */
  cleanUps: (() => Promise<unknown>)[];
}

export async function openTrial(folder: string, original: string): Promise<Trial> {
  const [supply, shop, home] = [join(folder, 'supply'), join(folder, 'shop'), join(folder, 'home')];
  cpSync(original, supply, { recursive: true, verbatimSymlinks: true });
  await createShop(shop);
  writeFiles(home, { 'config.json': JSON.stringify({ daemon: { idleSeconds: IDLE_SECONDS } }) });
  // guard: gate-isolation
  return { folder, supply, shop, env: { CANDOR_HOME: home }, cleanUps: [] };
}
