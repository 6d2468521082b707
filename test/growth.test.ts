// Cost must grow no faster than the input. Work is counted in function calls, which no load on the machine changes.
import { readdirSync, readFileSync, truncateSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { Contents } from '../src/code/tree/content.ts';
import { jsonLines, prompts, writeRecords } from './support/history.ts';
import { command, sql, withLedgerFile } from './support/ledger.ts';
import { filesOf } from './support/marked.ts';
import { Folder, Sandbox } from './support/sandbox.ts';

/** One package of each language. Its copies differ in `@` alone, so most names have a namesake in each of the others. */
const PACKAGES = {
  Go: `
=== p@/go.mod
module example.com/p@
=== p@/tax/rate.go
package tax // @
type Rate struct{}
func New() *Rate { return &Rate{} }
func (r *Rate) Apply() {}
=== p@/main.go
package main
import "example.com/p@/tax"
func run() { tax.New().Apply() }
func main() { run() }
`,
  Java: `
=== p@/Rate.java
package p@;
class Rate { void apply() {} }
=== p@/Cart.java
package p@;
class Cart { void total(Rate rate) { rate.apply(); new Rate().apply(); } }
`,
  Kotlin: `
=== p@/Rate.kt
package p@
class Rate {
  fun apply() {}
}
fun rate() = Rate()
=== p@/Cart.kt
package p@
fun total() { rate().apply() }
`,
  'C#': `
=== p@/Rate.cs
namespace P@;
partial class Rate { public void Apply() {} }
=== p@/Cart.cs
namespace P@;
partial class Rate { public void Round() { Apply(); } }
class Cart { void Total() { new Rate().Round(); } }
`,
  PHP: `
=== p@/Rate.php
<?php namespace P@;
class Rate { function apply() {} }
=== p@/Cart.php
<?php namespace P@;
class Cart { function total(Rate $rate) { $rate->apply(); } }
`,
  Rust: `
=== p@/Cargo.toml
[package]
name = "p@"
=== p@/src/lib.rs
mod rate; // @
fn total(rate: rate::Rate@) { rate.apply(); }
=== p@/src/rate.rs
pub struct Rate@;
impl Rate@ { pub fn apply(&self) {} }
`,
  Python: `
=== p@/rate.py
class Rate: # @
    def __init__(self): self.next = Rate()
    def apply(self): self.next.apply()
=== p@/cart.py
from p@.rate import Rate
def total(other):
    Rate().next.apply()
    other.apply()
`,
  TypeScript: `
=== p@/rate.ts
export class Rate { next = new Rate(); apply() { this.next.apply(); } } // @
=== p@/cart.ts
import { Rate } from './rate'; // @
export function total(other) { new Rate().next.apply(); other.apply(); }
`,
  Ruby: `
=== p@/rate.rb
module P@
  class Rate
    def apply; end
  end
end
=== p@/cart.rb
require_relative 'rate'
module P@
  def self.total = Rate.new.apply
end
`,
  'C++': `
=== p@/rate.hpp
namespace p@ { struct Rate { void apply(); }; }
=== p@/rate.cpp
#include "rate.hpp"
namespace p@ { void Rate::apply() {} void total(Rate rate) { rate.apply(); } }
`,
};

/** Asks a tree of this many packages, and counts the calls that the answer took. */
async function askAmong(copies, source, args) {
  const box = new Sandbox();
  const files = Array.from({ length: copies }, (_, at) => filesOf(source.replaceAll('@', at)));
  const root = box.folder(Object.assign({}, ...files));
  await box.index(root).index();
  const counts = new Folder(box.at('counts'));
  const { result, receipt } = await box.ask(root, [...args, '--no-daemon'], { env: { NODE_V8_COVERAGE: counts.path } });
  expect(receipt).toMatchObject({ freshness: { state: 'current' }, gaps: [] });
  const work = readdirSync(counts.path)
    .flatMap((name) => JSON.parse(readFileSync(counts.at(name), 'utf8')).result)
    .filter(({ url }) => url.includes('/dist/'))
    .flatMap(({ functions }) => functions)
    .reduce((calls, { ranges }) => calls + ranges[0].count, 0);
  return { result, work };
}

async function expectLinear(source, args, check) {
  const [few, many] = [await askAmong(60, source, args), await askAmong(240, source, args)];
  check(few.result, 60);
  check(many.result, 240);
  expect(many.work / few.work, 'the growth of the work for four times the packages').toSatisfy(
    (growth) => growth > 2 && growth < 4.2,
  );
}

test.each(Object.entries(PACKAGES))('`map` does no more work for a package among many: %s', (_, source) =>
  expectLinear(source, ['map'], ({ items }) => expect(items[0].dependents).toBe(1)),
);

describe('`refs` of a bare name does no more work for a definition among many', () => {
  const hasOwnSites = ({ certain, total, definitions }, copies) => {
    expect(definitions).toBe(copies);
    expect(certain).toBeGreaterThanOrEqual(copies);
    expect(total).toBe(certain);
  };

  // A call on an unknown value is a possible site of every namesake, so with it the answer itself is a square.
  test.each(Object.entries(PACKAGES))('a method: %s', (_, source) =>
    expectLinear(source.replace(/other\.apply\(\);?/, ''), ['refs', /apply/i.exec(source)[0]], hasOwnSites),
  );

  test.each(Object.entries(PACKAGES).filter(([name]) => name !== 'Rust'))('a class: %s', (_, source) =>
    expectLinear(source, ['refs', 'Rate'], hasOwnSites),
  );

  test('a default export', () => {
    const source = `
=== p@/rate.ts
export default function rate() {} // @
=== p@/cart.ts
import price from './rate'; // @
price();
`;
    return expectLinear(source, ['refs', 'rate'], hasOwnSites);
  });
});

test('a cached file keeps no bytes alive but its own', () => {
  const root = new Sandbox().folder({ 'a.ts': 'short' });
  const contents = new Contents();
  const cached = contents.bytes(root.path, contents.inspect(root.path, 'a.ts', 5, 'ts'));
  expect(Buffer.from(cached.buffer).toString(), 'what the cache holds').toBe('short');
});

test('new fingerprints go into a table that stays small, and are known wherever they are', async () => {
  const box = new Sandbox();
  const ledger = box.ledger();
  const texts = Array.from({ length: 14_000 }, (_, n) => `prompt ${n}`);
  const records = prompts('a', texts);
  await ledger.record(writeRecords(box, 'first.jsonl', records));
  const [recent, merged] = ['recent_records', 'records'].map((table) =>
    withLedgerFile(box, (db) => db.prepare(`SELECT count(*) AS rows FROM ${table}`).get().rows),
  );
  expect(merged, 'the fingerprints that were merged').toBeGreaterThan(recent);
  expect([recent > 0, recent + merged]).toEqual([true, texts.length]);
  // Laid out otherwise, so that only the fingerprints can tell.
  box.write({ 'second.jsonl': jsonLines(records).replaceAll('\n', '\r\n') });
  expect((await ledger.record(box.at('second.jsonl'))).result).toMatchObject({ added: 0, known: texts.length });
  expect((await ledger.verify()).result.events).toBeGreaterThanOrEqual(texts.length);
  sql(box, 'DELETE FROM records WHERE position IN (5, 6, 7)');
  await expect(ledger.verify()).rejects.toThrow('at position 5 is no longer known');
});

describe('beside gigabytes to record', () => {
  const texts = Array.from({ length: 7000 }, (_, n) => `prompt ${n}`);

  /** How many more commits a transcript of nearly two usual batches takes than a small one. */
  async function extraCommits(args, env) {
    const box = new Sandbox();
    const folder = box.folder({});
    await command(box, ['record', folder.path]);
    // The last file is a hole, which takes no room, and is given up at its first frame.
    folder.write({
      'a.jsonl': jsonLines(prompts('a', texts)),
      'b.jsonl': jsonLines(prompts('b', ['one'])),
      'z.jsonl.zst': Buffer.from('28b52ffd00ff', 'hex'),
    });
    truncateSync(folder.at('z.jsonl.zst'), 2 ** 31);
    box.configure({ ledger: { waitSeconds: 600 } });
    const { receipt } = await box.ask(folder, [...args, '--no-daemon'], { env });
    expect(receipt.ledger.size).toBe(texts.length + 1);
    const [a, b] = withLedgerFile(box, (db) => db.prepare('SELECT revision FROM sources ORDER BY path').all());
    return a.revision - b.revision;
  }

  test('an import takes larger batches', async () => {
    expect(await extraCommits(['record', '.']), 'the commits of an import').toBe(0);
  });

  test('a question, which has a deadline, does not', async () => {
    expect(await extraCommits(['sessions']), 'the commits of a question').toBe(1);
  });

  test('a small heap does not', async () => {
    const env = { NODE_OPTIONS: '--max-old-space-size=200' };
    expect(await extraCommits(['record', '.'], env), 'the commits in a small heap').toBe(1);
  });
});
