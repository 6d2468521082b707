import { test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions', () =>
  checkOutline(
    'Cart.java',
    `package shop;
/** A cart. */
@Entity
public class Cart<T> extends Base {
  private int count, limit = 3;
  Cart() {}
  @Override
  public void add(T item) {
    int local = 1;
    new Thread() { public void run() {} };
  }
  enum Size { SMALL }
  record Line(int cents) { Line {} }
  @interface Tag { String value(); }
}
`,
    [
      'class Cart 4-15: public class Cart<T> extends Base',
      'property Cart.count 5-5: private int count, limit = 3',
      'property Cart.limit 5-5: private int count, limit = 3',
      'constructor Cart.Cart 6-6: Cart()',
      'method Cart.add 8-11: public void add(T item)',
      'method Cart.add.run 10-10: public void run()',
      'enum Cart.Size 12-12: enum Size',
      'property Cart.Size.SMALL 12-12: SMALL',
      'class Cart.Line 13-13: record Line(int cents)',
      'method Cart.Line.cents 13-13: int cents',
      'constructor Cart.Line.Line 13-13: Line',
      'interface Cart.Tag 14-14: @interface Tag',
      'method Cart.Tag.value 14-14: String value()',
    ],
  ));

test('a static method, through its package and every kind of import', () =>
  checkSites(`
=== tax/Tax.java
package shop.tax;
public class Tax {
  public static int rate() { return 1; } // def
}
=== tax/Near.java
package shop.tax;
class Near { int a = Tax.rate(); } // certain
=== other/Tax.java
package other;
public class Tax { public static int rate() { return rate(); } }
=== A.java
package app;
import shop.tax.*;
import static shop.tax.Tax.rate;
class A {
  int a = Tax.rate(); // certain
  int b(int rate) { return rate(); } // certain
  int c = other.Tax.rate();
  class Inner { int rate() { return rate(); } }
}
=== B.java
package app;
import other.Tax;
import shop.tax.*;
import static shop.tax.Tax.*;
class B {
  int a = Tax.rate();
  int b = shop.tax.Tax.rate(); // certain
  int c = rate(); // certain
  class Inner { int rate; int d = rate(); } // certain
}
=== C.java
package shop.tax;
import org.far.Tax;
class C { int a = Tax.rate(); }
`));

test('receivers', () =>
  checkSites(`
=== Item.java
interface Priced { int price(); }
class Item implements Priced {
  public int price() { return 1; } // def
  class Part { int a = price() + Item.this.hashCode(); } // certain
}
class Gift extends Item { public int price() { return super.price(); } } // certain
class Fee { int price() { return 2; } }
class Box<T> { T open() { return null; } void each(Visitor<T> visitor) {} }
interface Visitor<T> { void visit(T value); }
record Line(Item item, Fee fee) {}
=== Use.java
import java.util.*;
class Use {
  Fee it;
  void f(Priced p, Object o, Box<Item> box, Line line, List<Item> items, Map<String, Item> map, Optional<Fee> fee, Item... more) {
    p.price(); // possible
    new Gift().price();
    box.open().price(); // certain
    box.each(x -> x.price()); // certain
    line.item().price(); // certain
    line.fee().price();
    more[0].price(); // certain
    for (var each : items) each.price(); // certain
    map.get("a").price(); // certain
    items.stream().filter(x -> x.price() > 0); // certain
    items.stream().map(x -> line).map(Line::fee).forEach(x -> x.price());
    items.forEach(Item::price); // certain
    fee.get().price();
    if (o instanceof Item it) it.price(); // certain
    it.price();
    switch (o) { case Line(Item a, Fee b) -> a.price(); default -> {} } // certain
    ((Item) o).price(); // certain
    Far.get().price(); // possible
    new Item() { int g() { return price(); } }; // certain
    Item own = null;
    new Object() { Fee own; int g() { return own.price(); } };
  }
}
`));

test('overloads go by the number of arguments, then by their exact types', () =>
  checkSites(`
=== Log.java
class Base {
  void put(Object any) {} // def
}
class Log extends Base {
  void put(String text) {}
  void put(int[] codes) {}
  void put(int a, int b) {}
  void f(java.util.List<Integer> list, Base base) {
    put("a" + 1);
    put(1, 2);
    put(list); // possible
    base.put("a"); // certain
  }
}
`));

test('a method that cannot take the arguments is not certain', () =>
  checkSites(`
=== Bag.java
class Bag extends java.util.ArrayList<String> {
  void add(String a, String b, String c) {} // def
  void f() {
    this.add("a", "b", "c"); // certain
    this.add("a"); // possible
  }
}
`));

test('a base from outside may give a field, or a method to override', () =>
  checkSites(`
=== a/b/Job.java
package a.b;
abstract class Task extends org.far.Worker {
  void f(Job job) {
    work(); // possible
    inherited.work(); // possible
    new a.b.Job().work(); // certain
    Far.work();
  }
}
class Job extends Task {
  void work() {} // def
}
`));

test('constructors', () =>
  checkSites(`
=== Cart.java
class Cart {
  Cart(int limit) {} // def
  Cart(String name) { this(1); } // certain
  Cart() { this("a"); }
}
class Big extends Cart {
  Big() { super(9); } // certain
  Object a = new Cart(2) {}; // certain
  Object b = new Cart();
  Maker c = Cart::new; // possible
}
`));

test('an annotation is a use', () =>
  checkSites(
    `
=== a/Audit.java
package a;
public @interface Audit {} // def
=== b/Use.java
package b;
import a.Audit; // certain
@Audit // certain
class Use {
  @Audit int a; // certain
  void f(@Audit int b) {} // certain
  <Audit> void g(Audit c) {}
}
`,
    'refs',
  ));

test('an enum constant in a label, and beside a method of its name', () =>
  checkSites(
    `
=== Size.java
enum Size {
  SMALL; // def
  static class In { Size SMALL() { return SMALL; } } // certain
}
enum Cup { SMALL }
class Use {
  void f(Size size, Cup cup) {
    switch (size) { case SMALL: break; } // certain
    switch (cup) { case SMALL: break; }
  }
}
`,
    'refs',
  ));

test('a half-edited file', () =>
  checkSites(`
=== Cart.java
class Cart {
  void save() {} // def
  void a() { save(); } // certain
  void b() { int x = ; }
  void c() { save(); } // certain
}
`));

test("an heir's overload hides only the one whose types it has", () =>
  checkSites(`
=== Base.java
class Ev {}
class Base<T> {
  void on(T t) {} // def
}
class Other extends Base<Ev> {
  void on(String s) {}
  void t(Ev e) { on(e); } // certain
  void u() { on("a"); }
}
class Same extends Base<Ev> {
  void on(Ev e) {}
  void t(Ev e) { on(e); }
}
`));

test('an argument of another type may mean an overload of an outside base', () =>
  checkSites(`
=== Mine.java
class Ev {}
class Mine extends java.util.ArrayList<String> {
  void add(Ev e) {} // def
  void t(Ev e) { add(e); } // certain
  void u() { add("x"); } // possible
}
`));
