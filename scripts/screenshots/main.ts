// Takes the README's picture of the built page, on a made-up history. Given a folder, it puts every view there instead.
import { join, resolve } from 'node:path';
import { launchBrowser } from '../support/browser.ts';
import { environment, run } from '../support/command.ts';
import { startPageServer } from '../support/page-server.ts';
import { withScratch } from '../support/scratch.ts';
import { writeHistory } from './history.ts';

const [out] = process.argv.slice(2);
const CLI = resolve('dist/cli.cjs');
const FILE_VIEW = 'file?target=src/checkout.ts';

await withScratch('screenshots', async (folder) => {
  const { shop, session } = await writeHistory(folder, join(folder, 'transcripts'));
  const env = { CANDOR_HOME: join(folder, 'home'), CANDOR_NO_DAEMON: '1' };
  for (const args of [['record', join(folder, 'transcripts')], ['index']])
    await run(process.execPath, [CLI, ...args], { cwd: shop, env });
  const views = out
    ? ['sessions', `session?id=${session}`, 'search?q=charge', FILE_VIEW, 'secrets', 'status']
    : [FILE_VIEW];
  const server = await startPageServer([process.execPath, CLI], { cwd: shop, env: environment(env) });
  const browser = await launchBrowser();
  try {
    for (const colorScheme of out ? (['light', 'dark'] as const) : (['light'] as const)) {
      const viewport = { width: 1140, height: 860 };
      const page = await browser.newPage({ colorScheme, viewport, locale: 'en-GB', timezoneId: 'UTC' });
      for (const view of views) {
        await page.goto('about:blank');
        await page.goto(`${server.url}#/${view}`, { waitUntil: 'networkidle' });
        await page.screenshot({ path: out ? join(out, `${view.split('?')[0]}-${colorScheme}.png`) : 'docs/ui.png' });
      }
    }
  } finally {
    await browser.close();
    await server.stop();
  }
});
