// The `ui` command: it prints the page's URL, opens it, and serves until it is interrupted.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { receiptOf } from '../app/receipt.ts';
import { errorMessage } from '../platform/errors.ts';
import { write } from './output.ts';

export interface ServedPage {
  url: string;
  launchUrl: string;
  close(): Promise<void>;
}

const OPENERS: Partial<Record<NodeJS.Platform, string[]>> = {
  darwin: ['open'],
  win32: ['rundll32', 'url.dll,FileProtocolHandler'],
};

function openBrowser(url: string): void {
  const [program = '', ...args] = OPENERS[process.platform] ?? ['xdg-open'];
  const fail = (why: string): boolean =>
    process.stderr.write(`No browser was opened (${why}). Open the URL yourself.\n`);
  spawn(program, [...args, url], { stdio: 'ignore', detached: true })
    .on('error', (error) => fail(errorMessage(error)))
    .on('exit', (status) => status && fail(`${program} exited with status ${status}`))
    .unref();
}

export async function presentPage(page: ServedPage, { json, open }: { json?: boolean; open: boolean }): Promise<void> {
  const stopped = Promise.race(['SIGINT', 'SIGTERM'].map((signal) => once(process, signal)));
  write(`${json ? JSON.stringify({ result: { url: page.url }, receipt: receiptOf() }) : page.url}\n`);
  if (!json) process.stderr.write('Whoever has this URL on this machine can read the ledger. Ctrl-C ends it.\n');
  if (open) openBrowser(page.launchUrl);
  await stopped;
  await page.close();
}
