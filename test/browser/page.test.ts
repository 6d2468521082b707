// The page, in Chromium.
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../scripts/support/browser.ts';
import { ClaudeSession, lines } from '../support/edits.ts';
import { sql } from '../support/ledger.ts';
import { Sandbox, SHOP } from '../support/sandbox.ts';
import { SECRETS } from '../support/secrets.ts';

let browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

const reply = (session, text) =>
  session.add({
    type: 'assistant',
    message: { id: text.slice(0, 20), model: 'model-1', content: [{ type: 'text', text }] },
  });

/** Records what `write` does in a session, and opens the page. Any error, dialog or request elsewhere fails the test. */
async function opened(write, options) {
  const box = new Sandbox();
  const repo = box.repo(SHOP);
  const ledger = box.ledger({ root: repo.path });
  const session = new ClaudeSession(box, repo, 's1');
  write?.(session, repo);
  if (write) await ledger.record(session.save());
  const { url, stop } = await box.ui(repo);
  const page = await browser.newPage(options);
  const troubles = [];
  page.on('pageerror', (error) => troubles.push(error.message));
  page.on('console', (message) => /Content Security|Trusted/.test(message.text()) && troubles.push(message.text()));
  page.on('dialog', (dialog) => troubles.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.route(
    (to) => to.origin !== new URL(url).origin,
    (route) => troubles.push(`request: ${route.request().url()}`) && route.abort(),
  );
  onTestFinished(async () => {
    await page.close();
    expect(troubles).toEqual([]);
  });
  const visit = (view) => page.goto(`${url}#/${view}`);
  const sees = (text, selector = 'main') =>
    expect.poll(() => page.locator(selector).first().innerText()).toContain(text);
  return { box, repo, ledger, session, url, stop, page, visit, sees };
}

const RETRY = lines('export function retry(action) {', '  return action().catch(action);', '}');

function work(session) {
  reply(
    session.ask('Add **retries** to the shop'),
    'First:\n\n- read `cart.ts`\n- see [the guide](https://shop.example/guide)',
  );
  session.begin('Bash', { command: 'cat .env' })(undefined, { content: `output ${Object.values(SECRETS)[0].text}` });
  session.write('retry.ts', RETRY).ask('Lower the rate').edit('tax.ts', 'return 0.2;', 'return reducedRate;');
}

test('a session leads to its timeline, its file, and back to the prompt', async () => {
  const { page, visit, sees } = await opened(work);
  await visit('sessions');
  await sees('shop', '.projects');
  expect(await page.locator('.bars a').getAttribute('aria-label')).toMatch(/2 prompts in 1 session/);
  await page.locator('.row').click();
  await sees('retries', '.prose strong');
  await sees('capture complete · scan clean · withholding none', '.facts');
  expect(await page.locator('.prose li a').getAttribute('rel')).toBe('noopener noreferrer');
  await sees('+  return reducedRate;', '.event:last-child .added');
  await sees('-  return 0.2;', '.removed');
  await sees('Verified, not anchored', '.top');

  const call = page.locator('.tool-call', { hasText: 'cat .env' });
  expect(await call.innerText()).toMatch(/^Bash\s+cat \.env\s+scan found\s+redacted\s+[\d: APM\u202f]+$/);
  await call.locator('summary').click();
  await sees('output', '.tool-call .unfolded');

  await page.locator('.changes .badge', { hasText: 'rate' }).click();
  await sees('Lower the rate', '.source');
  expect(await page.locator('.range .code').allInnerTexts()).toEqual([
    'export function rate() {\n',
    '  return reducedRate;\n',
    '}\n',
  ]);
  expect(await page.locator('.unrecorded').count()).toBe(2);
  await page.locator('.why .asked').click();
  await sees('Lower the rate', '.target');
  await page.reload();
  await sees('Lower the rate', '.target');
});

test('the gutter says what a short prompt answers and what is in doubt, and leads to a shell command', async () => {
  const { page, visit, sees } = await opened((session, repo) => {
    reply(session.ask('Payments time out now and then. What can we do?'), '1. Wait\n2. Retry').ask('2');
    session.add({
      type: 'attachment',
      attachment: { type: 'queued_command', commandMode: 'prompt', prompt: 'Hello?' },
    });
    session.begin('Bash', { command: `cat > retry.ts <<'EOF'\n${RETRY}EOF` })(undefined, { content: '' });
    repo.write({ 'retry.ts': RETRY });
  });
  await visit('file?target=retry.ts');
  await sees('not sure 2 · In reply to the agent: 1. Wait 2. Retry · Asked before that: Payments', '.why .asked');
  expect(await page.locator('.why').getAttribute('title')).toMatch(/Not sure: more was typed.*Typed meanwhile: Hello/s);
  await page.locator('.why .quiet').click();
  await sees('return action().catch(action);', '.target');
});

test('secrets, sources and a ledger that does not verify are shown, and no secret is', async () => {
  const { box, page, visit, sees } = await opened(work);
  await visit('secrets');
  await sees('candor secrets --allow', '.leak');
  await page.locator('.leak a').click();
  await sees('[redacted:', '.target');
  expect(await page.content()).not.toContain(Object.values(SECRETS)[0].secret);
  await visit('status');
  for (const text of ['s1.jsonl', 'None is running', '0 indexes', 'Verified 11 events']) await sees(text);
  sql(box, "UPDATE contents SET body = replace(body, 'Lower', 'Raise')");
  await page.getByText('Verify now').click();
  await sees('Does not verify', '.top');
  await sees('has content that is not what was recorded');
});

test('a transcript full of HTML and script stays text in every view', async () => {
  const attack = `<img src=x onerror="alert(1)"><script>alert(2)</script><iframe src="//shop.example"></iframe><style>*{display:none}</style>`;
  const markdown = `${attack}\n\n[click](javascript:alert(3)) [data](data:text/html,x) ![beacon](https://shop.example/a.png) <https://shop.example/"onmouseover="alert(4)>\n\n| ${attack} |\n|---|\n| \u202eturned |\n\n${'> '.repeat(5000)}deep`;
  const name = '<svg onload=alert(5)>.ts';
  const { page, visit, sees } = await opened((session) => {
    const prompt = attack.replace('<script>', ' marmalade <script>');
    reply(session.ask(prompt, { gitBranch: attack }), markdown.replace(/> .*deep/s, ''));
    reply(session, markdown);
    session.begin(attack, { command: attack })(undefined, { content: attack });
    session.write(name, `${attack}\n`);
  });
  for (const view of [
    'sessions',
    'search?q=marmalade',
    `search?q=${encodeURIComponent(attack)}`,
    `file?target=${encodeURIComponent(name)}`,
    'session?id=s1',
  ]) {
    await page.goto('about:blank');
    await visit(view);
    await sees('<script>alert(2)</script>', view.startsWith('session?') ? '.timeline' : 'main');
    for (const summary of await page.locator('.event details:not([open]) > summary').elementHandles())
      await summary.click();
    expect(
      await page.locator('main :is(img, script, iframe, style, svg, [onerror], [onmouseover])').count(),
      view,
    ).toBe(0);
    const links = await page.locator('main a').evaluateAll((all) => all.map((link) => link.getAttribute('href')));
    expect(links.filter((href) => !/^(#\/|https:\/\/)/.test(href))).toEqual([]);
  }
  await sees('\\u202eturned');
});

test('with no token there is only a word on where to get it', async () => {
  const { page, url } = await opened(work);
  const response = await page.goto(new URL('/#/sessions', url).href);
  expect(response.status()).toBe(401);
  expect(await page.locator('body').innerText()).toMatch(
    /^This address lacks the token\. Open the URL that `candor ui` printed/,
  );
});

test('the keyboard reaches everything, and the theme follows the system until it is chosen', async () => {
  const { page, visit, sees } = await opened(work, { colorScheme: 'dark' });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  await visit('sessions');
  await sees('Add **retries**');
  const dark = await background();
  await page.keyboard.press('t');
  await page.reload();
  await sees('Add **retries**');
  expect([dark, await background()]).toEqual(['rgb(19, 21, 23)', 'rgb(247, 247, 245)']);

  for (const key of ['j', 'Enter']) await page.keyboard.press(key);
  await sees('cat .env');
  for (const key of ['j', 'j', 'j', 'j', 'Enter']) await page.keyboard.press(key);
  await sees('output', '.tool-call');
  await page.keyboard.press('/');
  await page.keyboard.type('reducedRate\n');
  await sees('reducedRate', 'mark');
  await page.keyboard.press('3');
  await sees('Secrets to rotate');
  await page.keyboard.press('?');
  await sees('Next item', 'dialog');
});

test.each([360, 800])('at %i pixels nothing is hidden under the bar, cut off or squeezed', async (width) => {
  const long = 'aVeryLongName'.repeat(9);
  const { ledger, page, visit, sees } = await opened(
    (session) => {
      work(session);
      session.write('long.ts', lines(`export function ${long}() {}`));
      reply(
        session.ask('Compare the marmalades'),
        `| ${long} | b |\n|---|---|\n| 1 | 2 |\n\n${'More.\n\n'.repeat(60)}`,
      );
    },
    { viewport: { width, height: 700 } },
  );
  const boxOf = (selector) => page.locator(selector).first().boundingBox();
  const [{ id }] = (await ledger.search('marmalades')).result.items;
  await visit(`session?id=s1&event=${id}`);
  await sees('marmalades', '.target');
  await sees('Verified', '.top');
  expect((await boxOf('.target')).y).toBeGreaterThan((await boxOf('.top')).height);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
  await visit('status');
  await sees('s1.jsonl');
  expect((await boxOf('td:nth-child(2)')).width).toBeGreaterThan(width / 2);
});

test('a session of 20,000 events is drawn only where it is read, from any link into it', async () => {
  const { ledger, page, visit, sees } = await opened((session) => {
    for (let turn = 0; turn < 5000; turn++) {
      reply(session.ask(`Request number${turn}`), `Answer ${turn}\n\n${'A longer line. '.repeat(turn % 40)}`);
      session.begin('Bash', { command: `step ${turn}` })();
    }
  });
  const isInView = (text) =>
    page.getByText(text, { exact: true }).evaluateAll((all) =>
      all.some((element) => {
        const { top } = element.getBoundingClientRect();
        return top > 0 && top < innerHeight;
      }),
    );
  const [{ id }] = (await ledger.search('number3327')).result.items;
  await visit(`session?id=s1&event=${id}`);
  await sees('Request number3327', '.target');
  // The stretch above is near enough to be read, and its true height must not move the target.
  await sees('Request number3324');
  expect(await isInView('Request number3327')).toBe(true);
  await expect
    .poll(async () => {
      await page.keyboard.press('End');
      return isInView('Answer 4999');
    })
    .toBe(true);
  await expect.poll(() => page.locator('.event').count()).toBeLessThan(250);
  expect(await page.locator('*').count()).toBeLessThan(4000);
  await page.getByText('Prompts', { exact: true }).click();
  await sees('Request number1');
  expect(await page.locator('.event:not(.prompt)').count()).toBe(0);
});

test('an empty ledger, an error, new events and a server that has gone each say so', async () => {
  const { ledger, session, stop, page, visit, sees } = await opened();
  await visit('sessions');
  await sees('No sessions yet');
  await ledger.record(session.ask('A first prompt').save());
  await page.keyboard.press('r');
  await sees('A first prompt');
  await visit('session?id=nothing');
  await sees('no-such-session', '[role=alert]');
  await visit('search?q=nothing');
  await sees('No matches');
  await stop();
  await visit('secrets');
  await sees('The server did not answer', '[role=alert]');
});

test('Back returns to the place that was left', async () => {
  const { page, visit, sees } = await opened((session) => {
    for (let turn = 0; turn < 200; turn++) reply(session.ask(`Request ${turn}`), `Answer ${turn}`);
  });
  const topOf = (text) =>
    page.getByText(text, { exact: true }).evaluate((row) => Math.round(row.getBoundingClientRect().top));
  await visit('session?id=s1');
  await page.getByText('Answer 20', { exact: true }).scrollIntoViewIfNeeded();
  await page.getByText('Answer 40', { exact: true }).scrollIntoViewIfNeeded();
  const left = await topOf('Answer 40');
  await page.keyboard.press('3');
  await sees('No secrets found');
  await page.goBack();
  await expect.poll(() => topOf('Answer 40')).toBe(left);
});

test('every session can be reached: an old one, one of a like-named project, a subagent, and one with no folder', async () => {
  const { box, repo, ledger, page, visit, sees } = await opened(work);
  const namesake = box.folder({}, 'old/shop');
  new ClaudeSession(box, namesake, 's2').ask('Long ago', { timestamp: '2024-01-01T12:00:00Z' }).save();
  new ClaudeSession(box, repo, 's1', 'a1').ask('Summarise').save();
  new ClaudeSession(box, repo, 's3').ask('Nowhere', { cwd: undefined }).save();
  await ledger.record(box.at('transcripts'));
  await visit('sessions');
  await sees('old/shop', '.projects');
  await page.locator('.bars a').first().click();
  await expect.poll(() => page.locator('.row .title').allInnerTexts()).toEqual(['Long ago']);
  await page.locator('.projects a', { hasText: 'No folder' }).click();
  await sees('No folder', 'h1');
  await page.locator('#search').fill('nowhere');
  await page.keyboard.press('Enter');
  await sees('1 match');
  await visit('session?id=s1');
  await page.getByText('Started 1 other session').click();
  await page.locator('.row').click();
  await sees('Instruction from an agent');
});
