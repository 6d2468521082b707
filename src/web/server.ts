// Serves the page and its questions, on loopback. Every path starts with the token, so no cookie is needed: a browser
// would send one to every other port of this host too.
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { distFile } from '../platform/build.ts';
import { errorCode, errorMessage } from '../platform/errors.ts';
import { Problem } from '../protocol/problem.ts';
import { type QuestionOptions, Questions } from './questions.ts';

export interface Ui {
  url: string;
  /** Leads to `url` once. Other users can read the command line of a browser, so it is started with this. */
  launchUrl: string;
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';

const HEADERS = {
  'Content-Security-Policy':
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'",
  'Cache-Control': 'no-store',
  'Cross-Origin-Opener-Policy': 'same-origin',
  'Cross-Origin-Resource-Policy': 'same-origin',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

const ASSETS = {
  '': ['page.html', 'text/html'],
  'page.js': ['page.js', 'text/javascript'],
  'page.css': ['page.css', 'text/css'],
  'page.svg': ['page.svg', 'image/svg+xml'],
} as const;

const newToken = (): string => randomBytes(24).toString('base64url');

function isToken(given: string | undefined, token: string | undefined): boolean {
  const [a, b] = [Buffer.from(given ?? ''), Buffer.from(token ?? '')];
  return b.length > 0 && a.length === b.length && timingSafeEqual(a, b);
}

/** A site whose name has been pointed at loopback sends its own name. The port may differ, as through `ssh -L`. */
const isOwnHost = (host = ''): boolean => /^(127\.0\.0\.1|localhost|\[::1\])(:\d{1,5})?$/i.test(host);

function createApp(questions: Questions, token: string, launchToken: string): Hono {
  const app = new Hono();
  let unused: string | undefined = launchToken;
  app.use(async (context, next) => {
    for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
    const { req } = context;
    const first = req.path.split('/')[1];
    // guard: ui-host
    if (!isOwnHost(req.header('host'))) return context.text('Candor answers only at a loopback address.\n', 403);
    if (req.method !== 'GET' && req.method !== 'HEAD')
      return context.text('The page is read-only.\n', 405, { Allow: 'GET, HEAD' });
    if (isToken(first, unused)) {
      // guard: ui-launch-once
      unused = undefined;
      return context.redirect(`/${token}/`);
    }
    // guard: ui-token
    if (!isToken(first, token))
      return context.text(
        'This address lacks the token. Open the URL that `candor ui` printed: it is new at each start.\n',
        401,
      );
    return next();
  });
  app.get('/:token', (context) => context.redirect(`/${token}/`));
  for (const [path, [file, type]] of Object.entries(ASSETS)) {
    // Read now, so that an upgrade cannot give this server the page of another build.
    const text = readFileSync(distFile(file), 'utf8');
    app.get(`/:token/${path}`, (context) => context.body(text, 200, { 'Content-Type': `${type}; charset=utf-8` }));
  }
  app.get('/:token/api/:name', async (context) => {
    const { input = '{}', folder } = context.req.query();
    return context.json(await questions.answer(context.req.param('name'), input, folder));
  });
  return app;
}

/** Port 0 is any that is free. */
export async function serveUi(port: number, options: QuestionOptions): Promise<Ui> {
  const [token, launchToken] = [newToken(), newToken()];
  const questions = new Questions(options);
  await questions.requireStore();
  const server = createServer(getRequestListener(createApp(questions, token, launchToken).fetch));
  await new Promise<void>((resolve, reject) => server.once('error', reject).listen(port, LOOPBACK, resolve)).catch(
    (error) => {
      throw new Problem('port-unavailable', {
        cause: `Port ${port} of ${LOOPBACK} cannot be used: ${errorCode(error) === 'EADDRINUSE' ? 'it is in use' : errorMessage(error)}.`,
        remedy: 'Give another --port, or leave it out for any free one.',
      });
    },
  );
  const origin = `http://${LOOPBACK}:${(server.address() as AddressInfo).port}`;
  return {
    url: `${origin}/${token}/`,
    launchUrl: `${origin}/${launchToken}`,
    async close() {
      server.close().closeAllConnections();
      await questions.close();
    },
  };
}
