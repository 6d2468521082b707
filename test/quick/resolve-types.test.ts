// Receivers whose class is known only by following TypeScript's types. Each test has a decoy with the same method.
import { describe, test } from 'vitest';
import { checkSites } from '../support/marked.ts';

const withCart = (source) =>
  checkSites(`
=== kinds.ts
export class Cart {
  add() {} // def
}
export class Bag {
  add() {}
}
=== use.ts
import { Bag, Cart } from './kinds';
${source}`);

describe('receivers', () => {
  test('type arguments, through bases, aliases and other files', () =>
    withCart(`
import { Box, type Maybe } from './box';
class Carts extends Box<Cart> {
  first() { this.held.add(); } // certain
}
function use(carts: Carts, bags: Box<Bag>, maybe: Maybe<Box<Cart>>) {
  carts.get().add(); // certain
  bags.get().add();
  maybe?.self().get().add(); // certain
  new Box(new Cart()).get().add(); // certain
  new Box(new Bag()).get().add();
}
=== box.ts
export type Maybe<T> = T | undefined;
export class Box<T> {
  constructor(protected held: T) {}
  get(): T { return this.held; }
  self(): this { return this; }
}
`));

  test('type parameters of functions: given, inferred, bounded or free', () =>
    withCart(`
declare function must<T>(value: T | null): T;
declare function make<T>(kind: new () => T): T;
declare function load<T>(): Promise<T>;
async function use<C extends Cart, Any>(cart: Cart | null, bounded: C, free: Any) {
  must(cart).add(); // certain
  make(Cart).add(); // certain
  make(Bag).add();
  (await load<Cart>()).add(); // certain
  (await load()).add(); // possible
  bounded.add(); // certain
  free.add(); // possible
}
`));

  test('a callback takes its parameters from where it stands', () =>
    withCart(`
interface Step<In> { (input: In): void }
declare function each(visit: (cart: Cart, bag: Bag) => void): void;
declare function tap<T>(value: T, step: Step<T>): void;
declare function listen(options: { on(cart: Cart): void }): void;
each((a, b) => {
  a.add(); // certain
  b.add();
});
tap(new Cart(), (it) => it.add()); // certain
tap(new Bag(), (it) => it.add());
listen({ on: (it) => it.add() }); // certain
const step: Step<Cart> = (it) => it.add(); // certain
const later = (): Step<Cart> => (it) => it.add(); // certain
unknown((it) => it.add()); // possible
`));

  test('the overload that takes as many arguments', () =>
    withCart(`
function get(): Cart;
function get(key: string): Bag;
function get(key?: string): any {}
get().add(); // certain
get('a').add();
`));

  test('collections', () =>
    withCart(`
function use(list: Cart[], map: Map<Bag, Cart>, record: Record<string, Cart>, pair: [Bag, Cart], index: { [key: string]: Cart }) {
  list.filter((it) => it).find(Boolean)?.add(); // certain
  list.map(() => new Bag())[0].add();
  list.reduce((sum, it) => it.add(), 0); // certain
  map.get(pair[0])?.add(); // certain
  for (const [key, value] of map) {
    key.add();
    value.add(); // certain
  }
  record.any.add(); // certain
  Object.values(record).forEach((it) => it.add()); // certain
  pair[0].add();
  pair[1].add(); // certain
  index['a' + 1].add(); // certain
  new Set<Cart>().add(new Cart());
}
`));

  test('a test narrows a value until it is assigned to or shadowed', () =>
    withCart(`
declare function isCart(value: unknown): value is Cart;
function use(either: Cart | Bag, any: unknown, text: string | Cart) {
  either.add(); // possible
  if (either instanceof Cart) either.add(); // certain
  else either.add();
  isCart(any) && any.add(); // certain
  if (typeof text !== 'string') (text as Cart).add(); // certain
  if (!isCart(any)) return;
  any.add(); // certain
  unknown((any) => any.add()); // possible
  any = unknown();
  any.add(); // possible
}
`));

  test('very deep and very tangled families, and a module that holds itself, end', () => {
    const levels = (count, declare) => Array.from({ length: count }, (_, at) => declare(at + 1, at)).join('\n');
    return withCart(`
interface A0 extends Error { cart: Cart }
interface B0 extends Error {}
${levels(40, (n, below) => `interface A${n} extends A${below}, B${below} {} interface B${n} extends A${below}, B${below} {}`)}
class C0 { cart: Cart }
${levels(5000, (n, below) => `class C${n} extends C${below} {}`)}
declare const tangled: A40;
tangled.cart.add(); // possible
new C5000().cart.add(); // possible
=== itself.js
function load() { return require('./itself'); }
const held = load();
module.exports = held;
=== user.js
require('./itself')().add(); // possible
require('./itself').add(); // possible
`);
  });

  test('types that mention themselves end', () =>
    withCart(`
type Loop<T> = Loop<Loop<T>> | T;
interface Chain<T extends Chain<T>> extends Chain<T> { next: Chain<T> }
function use(loop: Loop<Cart>, chain: Chain<any>) {
  loop.add(); // possible
  chain.next.next.add(); // possible
}
`));
});

describe('components', () => {
  test('the scripts of a Vue file are a module, and its markup holds possible uses', () =>
    checkSites(`
=== tax.ts
export function rate() {} // def
=== Cart.vue
<template>
  <p>The rate (in words) is no use</p>
  <!-- <script>rate()</script> -->
  <b :title="vat()"> // possible
    {{ vat() }} // possible
  </b>
</template>
<script lang="ts">
export const twice = (): number => vat() * 2; // certain
</script>
<script setup lang="ts" generic="T extends Array<string>">
import { rate as vat } from './tax';
vat(); // certain
</script>
<style>p { color: rate(1) }</style>
=== Decoy.vue
<script setup>
function rate() {}
rate();
</script>
`));

  test('a Svelte file exports and imports as any module does', () =>
    checkSites(`
=== Cart.svelte
<script module lang="ts">
  export function total(): number {} // def
</script>
{#if total() > 0} // possible
  <p use:total>total()</p> // possible
{/if}
=== page.js
import { total } from './Cart.svelte';
total(); // certain
`));
});

test('Vue calls a handler that is only named', () =>
  checkSites(`
=== Cart.vue
<script setup>
function save() {} // def
</script>
<template>
  <a @click="save" /> // possible
  <a v-on:submit.prevent="form.save" /> // possible
  <a :handler="save" />
</template>
`));

test.each([
  ['the base', 'sink.add(); // certain\n  queue.add(); // certain'],
  ['the heir', 'queue.add(); // certain\n  sink.add(); // certain'],
])("a base in the namespace of one's own heir is no cycle, with %s used first", (_, calls) =>
  checkSites(`
=== queue.ts
export class Counted {
  add() {} // def
}
export interface Sink extends Queue.Marked, Counted {}
export interface Queue extends Sink {}
export declare namespace Queue {
  interface Marked {}
}
=== use.ts
import type { Queue, Sink } from './queue';
function use(sink: Sink, queue: Queue) {
  ${calls}
}
`),
);
