import { describe, test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

const PACKAGE = '=== Cargo.toml\n[package]\nname = "shop"\n[dependencies]\nfar = "1"\n';

test('definitions', () =>
  checkOutline(
    'cart.rs',
    `/// Holds items.
#[derive(Debug)]
pub struct Cart<T> {
    items: Vec<T>,
}
enum State { Open, Paid(u32) }
trait Priced {
    fn price(&self) -> u32;
}
impl<T> Priced for Cart<T> {
    fn price(&self) -> u32 { let local = 1; local }
}
const LIMIT: u32 = 10;
type Cents = u32;
mod tax {
    pub fn rate() {}
}
macro_rules! twice { () => {} }
cfg_net! {
    pub async fn send() {}
}
`,
    [
      'struct Cart 3-5: pub struct Cart<T>',
      'property Cart.items 4-4: items: Vec<T>',
      'enum State 6-6: enum State',
      'variable State.Open 6-6: Open',
      'struct State.Paid 6-6: Paid',
      'interface Priced 7-9: trait Priced',
      'method Priced.price 8-8: fn price(&self) -> u32',
      'method Cart.price 11-11: fn price(&self) -> u32',
      'variable LIMIT 13-13: const LIMIT: u32 = 10',
      'type Cents 14-14: type Cents = u32',
      'namespace tax 15-17: mod tax',
      'function tax.rate 16-16: pub fn rate()',
      'macro twice 18-18: macro_rules! twice',
      'function send 20-20: pub async fn send()',
    ],
  ));

describe('modules', () => {
  test('a function is reached by any path, rename or glob', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
pub mod tax;
#[path = "odd/place.rs"]
mod moved;
mod other { pub fn rate() { rate() } }
pub use tax::{rate::{self as rates, *}};
use std::io::prelude::*;
fn a() {
    rate(); // certain
    rates::rate(); // certain
    moved::vat(); // certain
    other::rate();
    far::rate();
}
fn b(rate: fn()) { rate() }
fn c() { rate(); fn rate() {} }
mod tests {
    use super::*;
    fn d() { rate() } // certain
    mod deep { fn e() { super::super::tax::rate() } } // certain
}
=== src/main.rs
fn main() { shop::rate() } // certain
=== src/odd/place.rs
pub use crate::tax::rate as vat;
=== src/tax.rs
pub mod rate;
pub use self::rate::rate;
fn f() { rate() } // certain
=== src/tax/rate.rs
pub fn rate() {} // def
fn g() { super::rate() } // certain
`));

  test('a crate is found through its manifest', () =>
    checkSites(`
=== Cargo.toml
[workspace.dependencies]
money-core = { path = "core" }
=== core/Cargo.toml
[package]
name = "money-core"
[lib]
path = "root.rs"
=== core/root.rs
pub fn round() {} // def
=== a/Cargo.toml
[package]
name = "a"
[dependencies]
money-core.workspace = true
[dev-dependencies.cash]
package = "money-core"
path = "../core"
=== a/src/lib.rs
fn a() { money_core::round() } // certain
fn b() { cash::round() } // certain
=== b/Cargo.toml
[package]
name = "b"
[dependencies]
cash = "1"
money-core = "0.1"
=== b/src/lib.rs
fn a() { money_core::round() } // possible
fn b() { cash::round() }
`));

  test('a glob does not surely import what is private', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
mod a;
mod b;
=== src/a.rs
mod child;
fn tidy() {} // def
=== src/a/child.rs
use super::*;
fn f() { tidy() } // certain
=== src/b.rs
use crate::a::*;
use far::*;
fn f() { tidy() } // possible
`));
});

describe('methods', () => {
  test('receivers are followed through pointers, collections, patterns and closures', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
mod more;
use std::{collections::HashMap, sync::{Arc, Mutex}};
pub struct Cart { total: u32 }
pub struct Bill;
impl Bill { fn total(&self) {} }
enum Event { Made(Bill, Cart), Lost { cart: Box<Cart> } }
struct Slot<T>(T);
impl<U> Slot<U> { fn inner(&self) -> &U { &self.0 } }
async fn load() -> Result<Cart, Bill> { todo!() }
fn each<F>(f: F) where F: Fn(Bill, &Cart) {}
async fn a(shared: Arc<Mutex<Cart>>, all: &[Cart], by: HashMap<Bill, Cart>, event: Event, slot: Slot<Cart>) {
    Cart::new().total(); // certain
    shared.lock().unwrap().total(); // certain
    load().await?.total(); // certain
    all.iter().map(|each| each.total()); // certain
    slot.inner().total(); // certain
    each(|bill, _| bill.total());
    each(|bill, cart| cart.total()); // certain
    for (bill, cart) in &by {
        bill.total();
        cart.total(); // certain
    }
    match event {
        Event::Made(_, cart) => cart.total(), // certain
        Event::Made(bill, _) => bill.total(),
        Event::Lost { cart } => cart.total(), // certain
    }
    if let Some(cart) = all.first() { cart.total() } // certain
    if let Err(error) = load().await { error.total() } // possible
    let cart = Cart { total: 1 };
    Cart::total(&cart); // certain
    let cart = Bill;
    cart.total();
    far::make().total(); // possible
}
=== src/more.rs
impl crate::Cart {
    pub fn new() -> Self { Self { total: 0 } }
    pub fn total(&self) -> u32 { self.total } // def
    fn twice(&self) { self.total(); } // certain
}
`));

  test('a call through a trait may run any implementation', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
trait Shape { fn area(&self); fn twice(&self) { self.area() } } // possible
trait Land { fn area(&self); }
struct Disc;
struct Square;
impl Shape for Disc { fn area(&self) {} } // def
impl Shape for Square { fn area(&self) {} }
fn a(disc: &Disc) { disc.area() } // certain
fn b(square: Square) { square.area() }
fn c(shape: Box<dyn Shape + Send>) { shape.area() } // possible
fn d<T: Clone>(shape: T) where T: Shape { shape.area() } // possible
fn e(land: impl Land) { land.area() }
fn f(disc: Disc) { Shape::area(&disc) } // possible
`));

  test("a trait's own method is not hidden by a field or an outside type", () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
trait Named {
    fn name(&self) {} // def
}
struct User { name: String }
impl Named for User {}
impl Named for String {}
fn a(user: User) { user.name() } // possible
fn b(user: User) { user.name.name() } // possible
fn c<T: Named + Send>(each: T) { each.name() } // certain
`));

  test("a pointer's own method is not surely that of what it points to", () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
struct Cart;
impl Clone for Cart { fn clone(&self) -> Self { Cart } } // def
fn a(cart: std::rc::Rc<Cart>) { cart.clone(); } // possible
fn b(cart: Cart) { Cart::clone(&cart); } // certain
fn c(cart: Cart) { Clone::clone(&cart); } // possible
`));
});

test('a variant is used by patterns and through a glob', () =>
  checkSites(
    `${PACKAGE}
=== src/lib.rs
enum State {
    Open, // def
}
enum Door { Open }
use State::*;
impl State { fn a() -> Self { Self::Open } } // certain
fn b(state: State) { match state { Open => {} } } // certain
fn c(door: Door) { if let Door::Open = door {} }
`,
    'refs',
  ));

describe('macros', () => {
  test('have names of their own', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
#[macro_use]
mod macros;
fn trace() { trace() }
fn a() { trace!() } // certain
fn b() { vec![crate::trace!()]; } // certain
fn c() { macro_rules! trace { () => {} } trace!() }
fn d() { far::trace!() }
=== src/macros.rs
macro_rules! trace { () => {} } // def
`));

  test('their arguments and bodies hold uses', () =>
    checkSites(`${PACKAGE}
=== src/lib.rs
mod cart {
    pub struct Cart;
    impl Cart { pub fn total(&self) {} } // def
}
struct Bill;
impl Bill { fn total(&self) {} }
macro_rules! sum {
    ($each:expr) => { $each.total() }; // possible
    () => { $crate::cart::Cart::total(x) }; // certain
}
fn a(cart: cart::Cart, bill: Bill) {
    assert_eq!(r#"a " b"#, cart.total(), "c"); // certain
    println!("cart.total() {}", bill.total());
    assert!(all.any(|bill| bill.total())); // possible
}
`));
});

test('a half-edited file keeps its uses', () =>
  checkSites(`${PACKAGE}
=== src/lib.rs
fn rate() {} // def
fn a() {
    let x = ;
    rate(); // certain
}
`));
