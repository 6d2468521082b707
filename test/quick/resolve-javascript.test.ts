import { describe, test } from 'vitest';
import { checkSites } from '../support/marked.ts';

describe('scopes', () => {
  test('a parameter, a local, a catch binding and a hoisted var shadow', () =>
    checkSites(`
=== a.ts
export function run() {} // def
run(); // certain
function byParameter(run: () => void) { run(); }
function byPattern({ a: [run] }: any) { run(); }
function byBlock() {
  { const run = () => 1; run(); }
  run(); // certain
}
function byHoisting() { run(); if (1) { var run = () => 1; } }
try {} catch (run) { run(); }
for (const run of []) run();
const named = function run() { run(); };
// run();
const text = 'run()';
`));

  test('a type and a value of one name are told apart', () =>
    checkSites(
      `
=== a.ts
export interface Shape { sides: number } // def
export const Shape = { make: () => 1 };
=== b.ts
import { Shape } from './a'; // certain
let s: Shape; // certain
Shape.make();
function generic<Shape>(x: Shape) {}
`,
      'refs',
    ));

  test('overloads are one definition', () =>
    checkSites(`
=== a.ts
export function pad(x: string): string;
export function pad(x: number): string;
export function pad(x: any) { return x; } // def
pad(1); // certain
`));

  test('a copy in a variable is a definition of its own', () =>
    checkSites(
      `
=== a.ts
export function a() {} // def
export const b = a; // certain
b();
`,
      'refs',
    ));

  test('every form of call counts, on the line of the name, and a mention does not', () =>
    checkSites(`
=== a.tsx
export function Tag(...args: any[]): any {} // def
Tag(); // certain
new Tag(); // certain
Tag\`x\`; // certain
Tag?.(); // certain
Tag.call(null); // certain
(0, Tag)(); // certain
(Tag as any)(); // certain
const open = <Tag a="1"> // certain
</Tag>;
@Tag // certain
class A {
  @Tag() field; // certain
}
[1].map(Tag);
=== b.ts
import * as a from './a';
a
  .Tag(); // certain
`));

  test('a script shares its top level with other files, possibly', () =>
    checkSites(`
=== lib.js
function track() {} // def
=== page.js
track(); // possible
window.track(); // possible
=== own.js
function track() {}
track();
`));
});

describe('imports', () => {
  test('renamed and namespace imports', () =>
    checkSites(`
=== tax.ts
export function rate() {} // def
=== decoy.ts
export function rate() {}
export function vat() {}
=== cart.ts
import { rate as vat } from './tax.js';
import { rate } from './decoy';
import * as tax from './tax';
vat(); // certain
tax.rate(); // certain
tax['rate'](); // certain
rate();
=== lazy.ts
const { rate: r } = await import('./tax');
r(); // certain
(await import('./tax')).rate(); // certain
import('./tax').then((m) => m.rate()); // certain
`));

  test('a default export is found by its module, under any name', () =>
    checkSites(`
=== ui/date-picker/index.tsx
export default function () {} // def
=== ui/date-picker/story.tsx
import Self from '.';
Self(); // certain
=== ui/other.tsx
export default function () {}
=== ui/index.ts
export { default as Picker } from './date-picker';
export * as whole from './date-picker';
=== tsconfig.json
{ "compilerOptions": { "paths": { "calendar": ["./ui/date-picker"] } } }
=== page.tsx
import Anything from './ui/date-picker';
import Other from './ui/other';
import { Picker } from './ui';
<Anything />; // certain
<Picker />; // certain
<Other />;
=== aliased.ts
import Aliased from 'calendar';
Aliased(); // certain
=== wrapped.ts
import { whole } from './ui';
whole.default(); // certain
`));

  test('barrels, with renames, cycles and a local export that hides a star', () =>
    checkSites(`
=== core/impl.ts
export const make = () => 1; // def
=== core/index.ts
export * from './impl';
export * from '../index';
=== index.ts
export * from './core';
export { make as create } from './core';
export * as core from './core';
=== hiding.ts
export * from './core';
export function make() {}
=== use.ts
import { make, create, core } from '.';
import { make as hidden } from './hiding';
make(); // certain
create(); // certain
core.make(); // certain
hidden();
`));

  test('an import is a ref', () =>
    checkSites(
      `
=== a.ts
export class Cart {} // def
=== b.ts
import { Cart as C } from './a'; // certain
export { C }; // certain
export { Cart } from './a'; // certain
let c: import('./a').Cart; // certain
class D extends C {} // certain
`,
      'refs',
    ));

  test('CommonJS', () =>
    checkSites(`
=== tax.js
function rate() {} // def
exports.other = () => exports.vat(); // certain
exports.vat = rate;
=== all.js
module.exports = { ...require('./tax'), levy: require('./tax').vat };
=== whole.js
module.exports = require('./tax').vat;
=== decoy.js
module.exports = { vat() {} };
=== use.cjs
const { vat } = require('./tax');
const all = require('./all');
const whole = require('./whole');
vat(); // certain
all.vat(); // certain
all.levy(); // certain
whole(); // certain
require('./whole')(); // certain
require('./decoy').vat();
=== use.mjs
import tax from './tax.js';
import whole from './whole.js';
tax.vat(); // certain
whole(); // certain
`));

  test('tsconfig paths, through extends, comments and references', () =>
    checkSites(`
=== config/shared.json
{ /* a comment */ "compilerOptions": { "baseUrl": "..", "paths": { "@/*": ["missing/*", "src/*"], "@/old/*": ["legacy/*"], } } }
=== tsconfig.json
{ "files": [], "references": [{ "path": "./tsconfig.web.json" }] }
=== tsconfig.web.json
{ "extends": "./config/shared", "include": ["src"] }
=== src/old/tax.ts
export function rate() {} // def
=== legacy/tax.ts
export function rate() {}
=== src/use.ts
import { rate as legacy } from '@/old/tax';
import { rate } from 'src/old/tax';
import { rate as again } from '@/barrel';
legacy();
rate(); // certain
again(); // certain
=== src/barrel.ts
export * from './old/tax';
`));

  test('workspace packages resolve to their source with nothing installed', () =>
    checkSites(`
=== package.json
{ "workspaces": ["packages/*"], "dependencies": { "published": "^1.0.0" } }
=== packages/tax/package.json
{ "name": "@shop/tax", "exports": { ".": { "import": "./dist/index.js" }, "./parts/*": "./dist/*.js" }, "imports": { "#rate": "./src/rate.ts" } }
=== packages/tax/src/rate.ts
export function rate() {} // def
=== packages/tax/src/index.ts
import { rate } from '#rate';
rate(); // certain
export { rate };
=== packages/cart/package.json
{ "name": "cart", "dependencies": { "@shop/tax": "^1.0.0" } }
=== packages/cart/use.ts
import { rate } from '@shop/tax';
import * as part from '@shop/tax/parts/rate';
import { rate as published } from 'published';
import { rate as builtin } from 'node:util';
rate(); // certain
part.rate(); // certain
published();
builtin();
`));

  test('what cannot be settled is possible', () =>
    checkSites(`
=== tax.ts
export function rate() {} // def
export const api = { rate };
=== use.ts
import { rate as viaBundler, other } from '~/tax';
import { api } from './tax';
viaBundler(); // possible
other();
rate(); // possible
api.rate(); // possible
export function untyped(m) {
  m.rate(); // possible
  const { rate: picked } = m;
  picked(); // possible
}
'text'.rate();
`));
});

describe('members', () => {
  test('this, super, constructors and annotations', () =>
    checkSites(`
=== base.ts
export class Base {
  save() {} // def
  static save() {}
  run() {
    this.save(); // certain
    [1].forEach(() => this.save()); // certain
    [1].forEach(function () { this.save(); }); // possible
  }
  static make() { this.save(); return new Base(); }
}
=== use.ts
import { Base } from './base';
class Plain extends Base { go() { this.save(); } } // certain
class Own extends Base {
  save() { super.save(); } // certain
  go() { this.save(); }
}
class Unrelated { save() {} go() { this.save(); } }
class Holder {
  constructor(private base: Base) {}
  go() { this.base.save(); } // certain
}
async function load(): Promise<Base> { return new Base(); }
new Plain().save(); // certain
Base.make().save(); // certain
(await load()).save(); // certain
new Own().save();
Base.save();
let either = new Base();
either = new Unrelated();
either.save(); // possible
`));

  test('a call through a base class or an interface is possible for an implementation', () =>
    checkSites(`
=== a.ts
interface Saver { save(): void }
class Base { save() {} run() { this.save(); } } // possible
class Disk extends Base {
  save() {} // def
}
class Cloud extends Base {}
export function use(saver: Saver, cloud: Cloud, disk: Disk) {
  saver.save(); // possible
  cloud.save();
  new Base().save();
  disk.save(); // certain
}
`));

  test('a constructor is called by new, by super and through heirs without one', () =>
    checkSites(`
=== a.ts
export class Base {
  constructor() {} // def
}
=== b.ts
import { Base } from './a';
export class Heir extends Base {}
class Own extends Base {
  constructor() { super(); } // certain
}
new Base(); // certain
new Own();
=== c.ts
import { Heir } from './b';
new Heir(); // certain
`));

  test('prototype methods', () =>
    checkSites(`
=== a.js
function Shop() {}
Shop.prototype.close = function () {}; // def
Shop.prototype.end = function () { this.close(); }; // certain
module.exports = Shop;
=== b.js
const Shop = require('./a');
new Shop().close(); // certain
`));

  test('object literals and namespaces', () =>
    checkSites(`
=== a.ts
export namespace Shop.Api {
  export const routes = {
    list() {}, // def
    all() { this.list(); }, // certain
  };
  export const other = { list() {} };
}
=== b.ts
import { Shop } from './a';
Shop.Api.routes.list(); // certain
Shop.Api.other.list();
`));
});

test('callees name every call with its target', () =>
  checkSites(
    `
=== a.ts
import { helper } from './b';
export function work(job) { // def
  helper(); // certain
  console.log(1); // certain
  job.finish(); // possible
  const unused = helper;
}
helper();
=== b.ts
export function helper() {}
export class Job { finish() {} }
`,
    'callees',
  ));

describe('what leaves its declared path is still listed', () => {
  test('a function that is handed out in an object', () =>
    checkSites(`
=== a.ts
interface Store { save(): void }
function save() {} // def
export const frozen = Object.freeze({ save });
export function make(): Store { return { save }; }
=== b.ts
import { frozen, make } from './a';
frozen.save(); // possible
make().save(); // possible
useContext(Context).save(); // possible
`));

  test('a function that is assigned to a property of its name', () =>
    checkSites(`
=== a.js
function save() {} // def
function Shop() {}
Shop.prototype.save = save;
Shop.save = function () {};
Shop.save = save;
globalThis.save = save;
module.exports = Shop;
=== b.js
const Shop = require('./a');
new Shop().save(); // possible
Shop.save(); // possible
save(); // possible
`));

  test('a module that is chosen at run time, or held in a property', () =>
    checkSites(`
=== x.js
module.exports = function save() {}; // def
=== y.js
module.exports = function save() {};
=== barrel.js
module.exports = fast ? require('./x') : require('./y');
=== holder.js
const all = { keep: require('./x') };
module.exports = all;
=== use.js
const chosen = fast ? require('./x') : require('./y');
chosen(); // possible
require('./barrel')(); // possible
=== far.js
require('./holder').keep(); // possible
`));

  test('a spread that overwrites an export', () =>
    checkSites(`
=== a.js
exports.save = function () {}; // def
=== before.js
module.exports = { save() {}, ...require('./a') };
=== after.js
module.exports = { ...require('./a'), save() {} };
=== use.js
require('./before').save(); // possible
require('./after').save();
`));

  test('a package with one entry for import and another for require', () =>
    checkSites(`
=== p/package.json
{ "name": "p", "exports": { "import": "./m.mjs", "require": "./c.cjs" } }
=== p/m.mjs
export function save() {}
=== p/c.cjs
exports.save = function () {}; // def
=== a.cjs
require('p').save(); // certain
=== b.mjs
import { save } from 'p';
save();
=== c.js
require('p').save(); // possible
`));

  test('a field that a subclass or other code sets, and a variable that is tested for its class', () =>
    checkSites(`
=== a.ts
export class A { run() {} }
export class B {
  run() {} // def
}
export class Holder { x = new A(); fixed = new A(); go() {
  this.x.run(); // possible
  this.fixed.run();
} }
const state = { y: new A() };
state.y = new B();
state.y.run(); // possible
function test(a: A) { if (a instanceof B) a.run(); } // certain
=== heir.ts
import { Holder } from './a';
import { make } from './make';
class Heir extends Holder { x = make(); }
=== make.ts
import { B } from './a';
export const make = () => new B();
`));

  test('an override through prototypes', () =>
    checkSites(`
=== a.js
function A() {}
A.prototype.run = function () {};
A.prototype.go = function () { this.run(); }; // possible
function Middle() {}
Middle.prototype = Object.create(A.prototype);
function B() {}
require('util').inherits(B, Middle);
B.prototype.run = function () {}; // def
`));

  test('an override of a built-in method', () =>
    checkSites(`
=== a.ts
class Lazy extends Map {
  get() {} // def
}
export function read(map: Map<string, string>) {
  map.get('a'); // possible
  new Map().get('a');
}
`));

  test('a patch of something outside the tree', () =>
    checkSites(`
=== a.js
Array.prototype.last = function () {}; // def
=== b.js
[1].last(); // possible
`));

  test('a class that instantiates itself', () =>
    checkSites(`
=== a.ts
class Base {
  static make() { return new this(); } // possible
  clone() { return new this.constructor(); } // possible
}
class Heir extends Base {
  constructor() { super(); } // def
}
`));

  test('a function beyond its block, and a name spelled with an escape', async () => {
    await checkSites(`
=== a.cjs
require('fs');
if (1) {
  function save() {} // def
}
save(); // possible
`);
    await checkSites(`
=== a.ts
export function save() {} // def
=== b.ts
import * as a from './a';
a.s\\u0061ve(); // certain
`);
  });
});
