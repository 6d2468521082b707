import assert from 'node:assert/strict';
import { writeFiles } from '../../support/scratch.ts';
import type { EntryPoint } from '../gate.ts';
import { InstalledCli } from '../installed-cli.ts';

/** One for each grammar that the shop does not need. */
const FILES = {
  'a.c': 'void greet(void) {}',
  'a.cpp': 'void greet() {}',
  'a.cs': 'class A { void greet() {} }',
  'a.go': 'package a; func greet() {}',
  'a.java': 'class A { void greet() {} }',
  'a.kt': 'fun greet() {}',
  'a.php': '<?php function greet() {}',
  'a.rb': 'def greet; end',
  'a.rs': 'fn greet() {}',
  'a.sh': 'greet() { :; }',
};

export const grammars: EntryPoint = {
  name: 'grammars',
  needs: 'installed',
  async check(trial) {
    writeFiles(trial.shop, FILES);
    const found = await new InstalledCli(trial).run('find', 'greet', '--strict', '--no-daemon');
    assert.deepEqual(found.match(/^a\.\w+/gm)?.toSorted(), Object.keys(FILES));
  },
};
