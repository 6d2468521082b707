// No test, and no process that one starts, can reach the home folder of whoever runs the tests.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';

const home = mkdtempSync(join(tmpdir(), 'candor-user-'));
for (const name of Object.keys(process.env))
  if (/^(XDG_|CANDOR_(?!REFERENCE)|GIT_|CLAUDE_|CODEX_|GEMINI_|PG)/.test(name)) delete process.env[name];
// Node reads these certificates at every start, which takes twice as long as the rest of it. No test needs them.
delete process.env.NODE_EXTRA_CA_CERTS;
Object.assign(process.env, {
  HOME: home,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@example.invalid',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@example.invalid',
});
afterAll(() => rmSync(home, { recursive: true, force: true }));
