// The shape of the source, and what the gate makes of a reporter that one way in has lost.
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { namesTheCause } from '../../scripts/gate/entry-points/ledger/diagnostics.ts';
import { runGate } from '../../scripts/gate/gate.ts';
import { readGraph } from '../../scripts/imports/graph.ts';
import { PROJECT } from '../support/build.ts';
import { Sandbox } from '../support/sandbox.ts';

const graph = readGraph(join(PROJECT, 'src'));
const sources = new Map([...graph.keys()].map((file) => [file, readFileSync(join(PROJECT, 'src', file), 'utf8')]));
const filesWith = (pattern) => [...sources].filter(([, text]) => pattern.test(text)).map(([file]) => file);

/** The files whose code can run when this one's does, without going through `avoided`. */
function reachedFrom(start, avoided) {
  const reached = new Set([start]);
  for (const file of reached) {
    for (const { to, loads } of graph.get(file) ?? [])
      if (to.kind === 'file' && loads !== 'never' && to.path !== avoided) reached.add(to.path);
  }
  return reached;
}

test('there is one failure reporter, and a failed scan can only be stored through it', () => {
  const writers = ['ledger/append.ts', 'ledger/supersede.ts', 'ledger/upgrade/correct.ts'];
  expect(filesWith(/function reportFailure\b/)).toEqual(['ledger/report.ts']);
  expect(filesWith(/'ledger\.log'/), 'who knows the log').toEqual(['ledger/report.ts']);
  expect(filesWith(/(INTO |\.insert\(')events\b/), 'who stores events').toEqual(['ledger/store/chain.ts']);
  expect(filesWith(/\bchain\.add\(/), "who adds users' text").toEqual([...writers, 'ledger/rollback.ts'].sort());
  expect(sources.get('ledger/rollback.ts').match(/chain\.add\(.*/g), 'a restoration adds no text').toEqual([
    expect.stringMatching(/, \{ parent: null \}\);$/),
  ]);
  expect(filesWith(/\bdetection: '(failed|found)'/), 'who decides how a scan ended').toEqual(['ledger/screen.ts']);

  const screen = sources.get('ledger/screen.ts');
  const failures = screen.match(/detection: 'failed'/g);
  expect(screen.match(/scanFailure: this\.fail\(/g), 'each failure takes its cause from the reporter').toHaveLength(
    failures.length,
  );
  expect(screen).toMatch(/\n {2}fail\(.*const cause = reportFailure\(.*return cause;/s);
  for (const file of writers) expect(sources.get(file)).toMatch(/screen\.settle\(/);
});

test.for([
  ['a transcript or a spool', 'ledger/record/catch-up.ts'],
  ['the recorder', 'app/ledger/recorder.ts'],
  ['the CLI', 'cli/program.ts'],
  ['MCP', 'mcp/server.ts'],
  ['the library', 'library/open-ledger.ts'],
])('%s reaches the reporter through the one append path', ([, start]) => {
  expect([...reachedFrom(start)]).toEqual(
    expect.arrayContaining(['ledger/append.ts', 'ledger/screen.ts', 'ledger/report.ts']),
  );
  for (const way of ['ledger/log.ts', 'ledger/record/pass.ts'])
    expect(reachedFrom(way, 'ledger/append.ts'), `${way} has no other way to a scan`).not.toContain('ledger/screen.ts');
});

test('the gate fails only the way in whose reporter is disarmed', { timeout: 300_000 }, async () => {
  const box = new Sandbox();
  const edit = [
    /const cause = reportFailure\(/,
    "const cause = during === process.env.DISARMED ? 'failed' : reportFailure(",
  ];
  const cli = box.otherBuild({ edits: { 'src/ledger/screen.ts': edit } });
  const modules = box.at('installed/node_modules');
  mkdirSync(join(modules, '.bin'), { recursive: true });
  symlinkSync(dirname(dirname(cli)), join(modules, 'candor-mcp'));
  symlinkSync(cli, join(modules, '.bin/candor'));
  const supplies = () => ({ installed: async () => dirname(modules) });

  for (const way of ['transcript', 'spool', 'cli', 'mcp', 'library']) {
    vi.stubEnv('DISARMED', way);
    const { verdicts, runFailures } = await runGate(namesTheCause, supplies);
    expect(runFailures).toEqual([]);
    expect(verdicts.filter(({ state }) => state !== 'passed')).toEqual([
      { name: `cause-${way}`, state: 'failed', why: 'In the event, the cause is not named: "failed"' },
    ]);
  }
  vi.unstubAllEnvs();
});
