import { test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions, in forms that the grammar needs help with', () =>
  checkOutline(
    'Cart.kt',
    `package shop
class Cart
private constructor(val limit: Int, all: List<Item>) : List<Item> by all {
  constructor() : this(1, listOf())
  val size: Int get() = 1
  companion object { fun of() = Cart() }
}
enum class Size { SMALL }
@Target(AnnotationTarget.CLASS)
annotation class Tag
fun interface Pricer { fun price(): Int }
typealias Carts = List<Cart>
fun Cart.total() { val dynamic = 1 }
const val LIMIT = 1
`,
    [
      'class Cart 2-7: class Cart private constructor(val limit: Int, all: List<Item>) : List<Item> by all',
      'constructor Cart.Cart 3-3: private constructor(val limit: Int, all: List<Item>)',
      'property Cart.limit 3-3: val limit: Int',
      'constructor Cart.Cart 4-4: constructor() : this(1, listOf())',
      'property Cart.size 5-5: val size: Int get() = 1',
      'method Cart.of 6-6: fun of()',
      'enum Size 8-8: enum class Size',
      'property Size.SMALL 8-8: SMALL',
      'class Tag 10-10: annotation class Tag',
      'interface Pricer 11-11: fun interface Pricer',
      'method Pricer.price 11-11: fun price(): Int',
      'type Carts 12-12: typealias Carts = List<Cart>',
      'method Cart.total 13-13: fun Cart.total()',
      'variable LIMIT 14-14: const val LIMIT = 1',
    ],
  ));

test('a top-level function, from Kotlin and from Java', () =>
  checkSites(`
=== tax/Rates.kt
package shop.tax
fun rate(year: Int = 0, zone: String = "") = 1 // def
fun near() = !rate(zone = "a") // certain
=== other/Rates.kt
package other
fun rate() = rate()
=== a.kt
package app
import shop.tax.rate as vat
import other.rate
val a = vat(1) // certain
val b = rate()
val c = "\${shop.tax.rate()}" // certain
=== b.kts
import shop.tax.*
rate<Int>(1) // certain
listOf(1).map(::rate) // certain
fun f(rate: () -> Int) = rate()
class A(val rate: Int) { fun g() = rate() } // certain
class B { fun rate() = rate() }
=== C.java
package app;
import shop.tax.RatesKt;
class C {
  int a = RatesKt.rate(1, ""); // certain
  int b = other.RatesKt.rate();
}
`));

test('receivers', () =>
  checkSites(`
=== Item.kt
interface Priced { fun price(tax: Int = 0): Int }
open class Item : Priced {
  override fun price(tax: Int) = 1 // def
  companion object { fun make() = Item() }
}
class Fee { fun price() = 2 }
object Shelf { val top by lazy { Item() } }
fun visit(onFee: (Fee) -> Unit = {}, onItem: (Item) -> Unit) {}
fun Item.twice() = price() * 2 // certain
=== Use.kt
class Use(val item: Item?, fee: Fee) {
  val a = fee.price()
  fun f(p: Priced, any: Any, items: List<Item>, fees: Map<String, Fee>) {
    p.price() // possible
    Item().price() // certain
    item?.price(tax = 1) // certain
    Item.make().price() // certain
    Shelf.top.price() // certain
    items.filter { it.price() > 0 } // certain
    for ((_, fee) in fees) fee.price()
    visit { it.price() } // certain
    item?.let { it.price() } // certain
    Fee().apply { price() }.price()
    with(Item()) { price() } // certain
    build { price() } // possible
    if (any is Item && any.price() > 0) {} // certain
    when (any) {
      is Fee -> any.price()
      is Item -> any.price() // certain
    }
    if (any !is Fee) return
    any.price()
  }
}
=== J.java
class J {
  int a = Item.Companion.make().price(1); // certain
  int b = Shelf.INSTANCE.getTop().price(1); // certain
}
`));

test('an extension function', () =>
  checkSites(`
=== a.kt
package a
open class Cart
class Big : Cart()
class Own : Cart() { infix fun merge(other: Cart) {} }
infix fun Cart.merge(other: Cart) {} // def
fun String.merge(other: Cart) {}
=== b.kt
package b
import a.*
import a.merge as join
fun f(cart: Cart, own: Own) {
  Big().merge(cart) // certain
  cart merge cart // certain
  own.merge(cart)
  "a".merge(cart)
  cart.join(cart) // possible
}
`));

test('an extension of an outside type is possible', () =>
  checkSites(`
=== a.kt
fun String.slug() = this // def
class Page { fun slug() = 1 }
fun f(page: Page, title: String) {
  title.slug() // possible
  page.slug()
}
`));

test('a receiver from outside may hide a member', () =>
  checkSites(`
=== a.kt
import android.graphics.Paint
class View {
  fun reset() {} // def
  fun f() {
    Paint().apply { reset() } // possible
    Paint().also { reset() } // certain
  }
}
`));

test('constructors', () =>
  checkSites(`
=== a.kt
open class Cart
constructor( // def
  val limit: Int,
  val name: String = "",
) {
  constructor() : this(1) // certain
}
class Big : Cart(9) // certain
val a = Cart(name = "a", limit = 1) // certain
val b = Cart()
val c = object : Cart(2) {} // certain
=== J.java
class J { Cart a = new Cart(1, ""); } // certain
`));

test('a property, in templates and as Java sees it', () =>
  checkSites(
    `
=== a.kt
class User(
  var name: String, // def
) {
  fun a() = "$name!" // certain
  fun b(name: String) = "$name \\$name"
}
=== J.java
class J {
  String a(User user) { return user.getName(); } // possible
  String getName() { return getName(); }
}
`,
    'refs',
  ));

test("Java's getter, as Kotlin sees it", () =>
  checkSites(
    `
=== User.java
class User {
  private String name;
  String getName() { return name; } // def
}
=== a.kt
class Pet(val name: String)
fun f(user: User, pet: Pet) {
  user.name // possible
  user.getName() // certain
  pet.name
}
`,
    'refs',
  ));

test('a half-edited file', () =>
  checkSites(`
=== a.kt
fun save() {} // def
fun a() { save() } // certain
fun b() { val x = save(, } // possible
`));

test('a guard in `when`, and a string with several dollars, are no syntax errors', () =>
  checkOutline(
    'a.kt',
    `class View {
  fun show(r: Result) = when (r) {
    is Result.Ok if r.size > 0 -> 1
    is Failed if (r.isFatal) -> 2
    else if ready() -> 3
    else -> 4
  }
  fun schema() = $$"$ref"
}
`,
    ['class View 1-9: class View', 'method View.show 2-7: fun show(r: Result)', 'method View.schema 8-8: fun schema()'],
  ));

test('the guard of a branch is code', () =>
  checkSites(`
=== a.kt
fun ready() = true // def
fun show(r: Any) = when (r) {
  is String if ready() -> 1 // certain
  else if ready() -> 2 // certain
  else -> 3
}
`));

test('an argument of another type may mean an extension', () =>
  checkSites(`
=== Log.kt
class Log { fun warn(text: String) {} }
fun Log.warn(error: Throwable) {} // def
fun use(log: Log, error: Throwable) {
  log.warn(error) // possible
  log.warn("text")
}
`));
