// Drops the table of findings under a live server, sends a secret by one way in, and judges what is said about it.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '../../../../src/platform/sqlite.ts';
import type { SessionResult } from '../../../../src/protocol/ledger-results.ts';
import type { Answer } from '../../../../src/protocol/receipt.ts';
import type { EntryPoint } from '../../gate.ts';
import { InstalledCli } from '../../installed-cli.ts';
import { callTool, connectMcp } from '../../installed-mcp.ts';
import type { Trial } from '../../trial.ts';
import { WAYS_IN } from './ways-in.ts';

const CAUSE = 'no such table: secret_findings';
const SQL = /\b(insert|select|update|delete)\b|\bvalues\s*\(|json_each|params/i;

interface Diagnosed {
  secret: string;
  /** All that the call gave back, which may hold the event itself. */
  reply: string;
  /** What is said about this very event, by where it is said. */
  diagnostics: Record<'the event' | 'the reply' | 'the log', string>;
}

async function diagnose(trial: Trial, way: keyof typeof WAYS_IN): Promise<Diagnosed> {
  const state = join(trial.env.CANDOR_HOME, 'state');
  const server = await connectMcp(trial, '--tools', 'all');
  await callTool(server, 'log', { session: 'before', kind: 'system', text: 'The server has the ledger open.' });
  const db = new Database(join(state, 'ledger.db'), { busyMs: 10_000 });
  db.exec('DROP TABLE secret_findings');
  db.close();

  const secret = `${'ghp'}_${randomBytes(18).toString('hex')}`;
  const reply = await WAYS_IN[way](trial, server, 'leak', `marmalade ${secret}`);
  const { result }: Answer<SessionResult> = JSON.parse(await new InstalledCli(trial).run('session', 'leak', '--json'));
  const [event, ...others] = result.items;
  assert.ok(event && others.length === 0, `The session has ${result.total} events, not one.\n${reply}`);
  assert.ok(event.detection.state === 'failed', `Its detection is "${event.detection.state}".`);
  const log = existsSync(join(state, 'ledger.log')) ? readFileSync(join(state, 'ledger.log'), 'utf8') : '';
  const diagnostics = {
    'the event': event.detection.why,
    'the reply': JSON.parse(reply).receipt?.failedScans?.cause ?? '',
    'the log':
      log.split('\n').find((line) => line.includes(` ${way}: `) && line.includes(`position ${event.position} `)) ?? '',
  };
  return { secret, reply: reply + JSON.stringify(event) + log, diagnostics };
}

const ways = Object.keys(WAYS_IN) as (keyof typeof WAYS_IN)[];

export const namesTheCause: EntryPoint[] = ways.map((way) => ({
  name: `cause-${way}`,
  needs: 'installed',
  async check(trial) {
    for (const [where, said] of Object.entries((await diagnose(trial, way)).diagnostics))
      assert.ok(said.includes(CAUSE), `In ${where}, the cause is not named: "${said}"`);
  },
}));

export const showsNoSql: EntryPoint[] = ways.map((way) => ({
  name: `no-sql-${way}`,
  needs: 'installed',
  async check(trial) {
    const { secret, reply, diagnostics } = await diagnose(trial, way);
    assert.ok(!reply.includes(secret.slice(4)), 'The secret is shown.');
    for (const [where, said] of Object.entries(diagnostics))
      assert.ok(
        !SQL.test(said) && !/marmalade|github-token|ghp_/.test(said),
        `In ${where}, there is SQL or a value: "${said}"`,
      );
  },
}));
