// Among many namesakes, a search passes over the files that cannot mean the definition at hand. It must lose no site.
import { expect, test } from 'vitest';
import { filesOf, marksOf, shown } from './support/marked.ts';
import { Sandbox } from './support/sandbox.ts';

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
  const { result } = await index.callers('add', { all: true });
  expect(result.definitions).toBeGreaterThan(DECOYS);
  const sites = result.items.filter(({ target }) => `${target.path}:${target.line}` === place);
  expect(shown(sites), 'the sites among namesakes').toEqual(expected);
  expect(shown((await index.callers(place)).result.items)).toEqual(expected);
});
