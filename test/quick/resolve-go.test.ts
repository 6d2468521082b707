import { describe, test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

const MODULE = '=== go.mod\nmodule example.com/shop\n';

test('definitions', () =>
  checkOutline(
    'cart.go',
    `package cart

// Cart holds items.
type Cart struct {
	Items []Item
	sync.Mutex
}

type Pricer interface {
	Price() int
}

type Cents int

const Limit = 10

func New() *Cart { return &Cart{} }

func (c *Cart) Add(item Item) {
	local := 1
}
`,
    [
      'struct Cart 4-7: type Cart struct',
      'property Cart.Items 5-5: Items []Item',
      'property Cart.Mutex 6-6: sync.Mutex',
      'interface Pricer 9-11: type Pricer interface',
      'method Pricer.Price 10-10: Price() int',
      'type Cents 13-13: type Cents int',
      'variable Limit 15-15: const Limit = 10',
      'function New 17-17: func New() *Cart',
      'method Cart.Add 19-21: func (c *Cart) Add(item Item)',
    ],
  ));

describe('packages', () => {
  test('a function is seen by its own folder, and through any kind of import', () =>
    checkSites(`${MODULE}
=== tax/rate.go
package tax
func Rate() int { return 1 } // def
=== tax/more.go
package tax
func a() { Rate() } // certain
func b(Rate func()) { Rate() }
=== tax/rate_test.go
package tax_test
import "example.com/shop/tax"
func c() { tax.Rate() } // certain
=== other/tax/rate.go
package tax
func Rate() int { return Rate() }
=== main.go
package main
import (
	vat "example.com/shop/tax"
	"example.com/shop/other/tax"
	far "example.org/elsewhere/tax"
)
func main() {
	vat.Rate() // certain
	tax.Rate()
	far.Rate()
	{
		vat := far.New()
		vat.Rate()
	}
}
=== dot/dot.go
package dot
import . "example.com/shop/tax"
var x = Rate() // certain
`));

  test('of two copies of the standard library, a file gets its own', () =>
    checkSites(`
=== a/go.mod
module std
=== a/strings/trim.go
package strings
func Trim() int { return 1 }
=== a/fmt/print.go
package fmt
import "strings"
var a = strings.Trim()
=== b/go.mod
module std
=== b/strings/trim.go
package strings
func Trim() int { return 2 } // def
=== b/fmt/print.go
package fmt
import "strings"
var b = strings.Trim() // certain
`));

  test('of the versions for each platform, a file gets those that it can be built with', () =>
    checkSites(`${MODULE}
=== open_linux.go
package shop
func open() {} // def
=== open_other.go
//go:build !linux

package shop
func open() {}
=== any.go
package shop
func a() { open() } // possible
=== more_linux_amd64.go
package shop
func b() { open() } // certain
=== more_windows.go
package shop
func c() { open() }
`));
});

describe('methods', () => {
  test('receivers are followed through results, fields, collections, embedding and assertions', () =>
    checkSites(`${MODULE}
=== cart/add.go
package cart
func (c *Cart) Add() {} // def
=== cart/cart.go
package cart
type Cart struct{}
type Carts []*Cart
type Box[T any] struct{ held T }
func (b Box[U]) Get() U { return b.held }
func Load() (*Cart, error) { return nil, nil }
=== decoy/decoy.go
package decoy
type Set struct{}
func (s Set) Add() {}
func Add() {}
=== main.go
package main
import ("example.com/shop/cart"; "example.com/shop/decoy")
type User struct {
	*cart.Cart
	saved map[string]cart.Cart
}
func main(u User, all cart.Carts, box cart.Box[cart.Cart], v any, in chan *cart.Cart) {
	c, _ := cart.Load()
	c.Add() // certain
	u.Add() // certain
	u.saved["a"].Add() // certain
	for _, each := range all { each.Add() } // certain
	box.Get().Add() // certain
	new(cart.Cart).Add() // certain
	(<-in).Add() // certain
	switch t := v.(type) {
	case *cart.Cart:
		t.Add() // certain
	case decoy.Set:
		t.Add()
	}
	decoy.Set{}.Add()
	decoy.Add()
}
`));

  test('a call through an interface is possible for each method that could implement it', () =>
    checkSites(`${MODULE}
=== a.go
package shop
import "io"
type File struct{}
func (f File) Close() error { return nil } // def
type Closer interface{ Close() error }
type Door interface{ Close(hard bool) }
type Wrapper struct{ Closer }
type Outer struct{ File }
func (o Outer) Close() error { return o.File.Close() } // certain
func f(c Closer, d Door, w Wrapper, o Outer, far io.Closer) {
	c.Close() // possible
	d.Close(true)
	w.Close() // possible
	o.Close()
	far.Close() // possible
}
`));

  test('a key in a literal is a use of the field', () =>
    checkSites(
      `${MODULE}
=== a.go
package shop
type Item struct {
	Name string // def
}
type Other struct{ Name string }
var Name = "x"
var a = Item{Name: "a"} // certain
var b = []*Item{{Name: "b"}} // certain
var c = Other{Name: Name}
var d = map[string]int{Name: 1}
`,
      'refs',
    ));
});

test('a cold tree finds a declaration however it is laid out', () =>
  checkSites(`${MODULE}
=== add.go
package shop
func (c Cart) Add() {} // def
=== cart.go
package shop
type (
	Other struct{}
	Cart struct{}
)
=== vars.go
package shop
var ( unused int; first, second Cart )
=== more.go
package shop
func /* why */ load[T any]() Cart { return Cart{} }
=== method.go
package shop
func (o *Other) cart() Cart { return Cart{} }
=== use.go
package shop
func f(o Other) {
	second.Add() // certain
	load().Add() // certain
	o.cart().Add() // certain
}
`));
