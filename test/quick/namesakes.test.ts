// Among many namesakes, a search passes over the files that cannot mean the definition at hand. It must lose no site.
import { expect, test } from 'vitest';
import { checkSites, filesOf, marksOf, shown } from '../support/marked.ts';
import { Sandbox } from '../support/sandbox.ts';

const DECOYS = 20;

/** A decoy's path sorts first, so the marked definition is searched for after all of them. */
const CASES = {
  'an override, called through each of its bases': `
=== a@.ts
export class Decoy { add() {} } // @
new Decoy().add();
=== base.ts
export class Root { add() {} }
export class Base extends Root {}
=== cart.ts
import { Base } from './base';
export class Cart extends Base {
  add() {} // def
}
=== root-user.ts
import type { Root } from './base';
export const use = (root: Root) => root.add(); // possible
=== base-user.ts
import type { Base } from './base';
export const use = (base: Base) => base.add(); // possible
=== cart-user.ts
import { Cart } from './cart';
new Cart().add(); // certain
=== stranger.ts
export const use = (any) => any.add(); // possible
`,
  'a method of a class whose base is not known': `
=== a@.ts
export class Decoy { add() {} } // @
=== bag.ts
export class Bag { add() {} }
export const use = (bag: Bag) => bag.add(); // possible
=== cart.ts
export class Cart extends (globalThis as any).pick() {
  add() {} // def
}
`,
  'a method that has the shape of an interface': `
=== a@.ts
export class Decoy { add() {} } // @
=== cart.ts
export class Cart {
  add() {} // def
}
=== use.ts
interface Adder { add(): void }
export const use = (adder: Adder) => adder.add(); // possible
`,
  'a method that an heir lends to an interface': `
=== A@.java
class A@ { void add() {} }
=== Cart.java
class Cart {
  public void add() {} // def
}
=== Trolley.java
class Trolley extends Cart implements Filler {}
=== Filler.java
interface Filler { void add(); }
=== Use.java
class Use {
  void use(Filler filler) { filler.add(); } // possible
}
`,
  'a method of a mixin': `
=== a@.rb
class Decoy@
  def add; end
end
=== bag.rb
class Bag
  def add; end
  def fill
    add # possible
  end
end
=== counted.rb
module Counted
  def add; end # def
end
`,
  'an override of a method outside the tree': `
=== A@.java
class A@ { void add() {} }
=== Cart.java
import java.util.ArrayList;
class Cart extends ArrayList<String> {
  public boolean add(String item) { return true; } // def
}
=== Use.java
import java.util.List;
class Use {
  void use(List<String> items) { items.add(""); } // possible
}
`,
  'a function that is patched into a class': `
=== a@.py
def add(): pass # @
=== bag.py
class Bag:
    def add(self): pass
=== patch.py
from bag import Bag
def add(self): pass # def
Bag.add = add
=== use.py
from bag import Bag
Bag().add() # possible
`,
  'a function that a variable hands on': `
=== a@.ts
export function add() {} // @
=== cart.ts
export function add() {} // def
=== pick.ts
export const add = Math.random() ? require('./cart').add : () => {};
=== use.ts
import { add } from './pick';
add(); // possible
`,
  'a function that is renamed on its way': `
=== a@.ts
export function add() {} // @
=== cart.ts
export function add() {} // def
=== barrel.ts
export { add as put } from './cart';
=== by-export.ts
import { put } from './barrel';
put(); // certain
=== by-import.ts
import { add as insert } from './cart';
insert(); // certain
`,
  'a body that stands apart from its class': `
=== a@.cpp
namespace decoy@ { struct Cart { void add(); }; void Cart::add() {} }
=== cart.hpp
namespace shop { struct Cart { void add(); }; }
=== cart.cpp
#include "cart.hpp"
using namespace shop;
void Cart::add() {} // def
=== use.cpp
#include "cart.hpp"
void use(shop::Cart cart) { cart.add(); } // certain
`,
};

test.each(Object.entries(CASES))('a bare name keeps the sites of %s', async (_, source) => {
  const files = Object.assign({}, ...Array.from({ length: DECOYS }, (_, at) => filesOf(source.replaceAll('@', at))));
  const { place, expected } = marksOf(files);
  const box = new Sandbox();
  const index = box.index(box.folder(files));
  const sitesOf = async (operation) => {
    const { result } = await index[operation]('add', { all: true });
    expect(result.definitions).toBeGreaterThan(DECOYS);
    return shown(result.items.filter(({ target }) => `${target.path}:${target.line}` === place));
  };
  expect(await sitesOf('callers'), 'the sites among namesakes').toEqual(expected);
  await index.index();
  expect(await sitesOf('callers'), 'with a full index').toEqual(expected);
  expect(await sitesOf('refs')).toEqual(expect.arrayContaining(expected));
  expect(shown((await index.callers(place)).result.items)).toEqual(expected);
});

test('a prototype has the callers of its body', () =>
  checkSites(`
=== cart.h
void add(void); // def
=== cart.c
#include "cart.h"
void add(void) {}
=== use.c
#include "cart.h"
void use(void) { add(); } // certain
`));

test('a body is found from a copy of its header', () =>
  checkSites(`
=== src/cart.hpp
struct Cart { void add(); };
=== include/cart.hpp
struct Cart { void add(); };
=== src/cart.cpp
#include "cart.hpp"
void Cart::add() {} // def
=== app/use.cpp
#include "../include/cart.hpp"
void use(Cart cart) { cart.add(); } // certain
`));

test('one part of a merged class lends its method to what another part implements', () =>
  checkSites(`
=== cart.ts
export abstract class Filler { abstract add(): void }
class Base {}
export interface Cart {
  add(): void; // def
}
export class Cart extends Base implements Filler {}
=== use.ts
import { Filler } from './cart';
export const use = (filler: Filler) => filler.add(); // possible
`));

test('a namesake in another folder is seen, though its file is analysed in the middle of the question', async () => {
  const box = new Sandbox();
  const files = filesOf(`
=== go.mod
module shop
=== cart/run.go
package cart
func (s Store) Run() {}
=== cart/store.go
package cart
type Store struct{}
=== cart/fill.go
package cart
type Base struct{}
func (b Base) Run() {}
type Shelf struct{ Base }
type Depot struct {
  Store
  Shelf
}
func Fill(depot Depot) { depot.Run() }
=== till/store.go
package till
import "shop/cart"
func Store() { cart.Fill(nil) }
=== till/open.go
package till
func Open() { Store() }
=== unrelated/unrelated.go
package unrelated
`);
  const index = box.index(box.folder(files));
  const cold = await index.impact('cart/run.go:2');
  await index.index();
  const warm = await index.impact('cart/run.go:2');
  expect(warm.result.items).toContainEqual(expect.objectContaining({ path: 'till/open.go', confidence: 'certain' }));
  expect(cold.result, 'the answer of a cold tree').toEqual(warm.result);
});
