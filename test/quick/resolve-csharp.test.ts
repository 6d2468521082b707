import { describe, test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions', () =>
  checkOutline(
    'Cart.cs',
    `namespace Shop;

[Serializable]
public partial class Cart : ICart
{
    const int Limit = 10;
    public event Action Changed;
    public int Size { get; set; }
#if DEBUG
    public Cart(int size) : base() { }
#endif
    public void Add<T>(T item)
    {
        void Log() { }
    }
    public static Cart operator +(Cart a, Cart b) => a;
    enum State { Open }
}
public record struct Line(int Count);
delegate void Handler(Cart cart);
`,
    [
      'class Cart 4-18: public partial class Cart : ICart',
      'property Cart.Limit 6-6: const int Limit = 10',
      'property Cart.Changed 7-7: public event Action Changed',
      'property Cart.Size 8-8: public int Size',
      'constructor Cart.Cart 10-10: public Cart(int size)',
      'method Cart.Add 12-15: public void Add<T>(T item)',
      'function Cart.Add.Log 14-14: void Log()',
      'method Cart.operator 16-16: public static Cart operator +(Cart a, Cart b)',
      'enum Cart.State 17-17: enum State',
      'property Cart.State.Open 17-17: Open',
      'struct Line 19-19: public record struct Line(int Count)',
      'property Line.Count 19-19: int Count',
      'type Handler 20-20: delegate void Handler(Cart cart)',
    ],
  ));

describe('names', () => {
  test('a type is seen from its namespace, those inside it, and through each kind of using', () =>
    checkSites(`
=== Tax.cs
namespace Shop.Money;
public static class Tax {
  public static int Rate() => 1; // def
}
=== Decoy.cs
namespace Other { class Tax { public static int Rate() => Rate(); } }
=== Inner.cs
using Other;
namespace Shop.Money.Deep { class A { int a = Tax.Rate(); } } // certain
namespace Shop { class B { int b = Money.Tax.Rate(); } } // certain
namespace Shop { class C { int c = Tax.Rate(); } }
namespace Shop { using Money; class D { int d = Tax.Rate(); } } // certain
=== Program.cs
using Vat = Shop.Money.Tax;
using static Shop.Money.Tax;
Vat.Rate(); // certain
global::Shop.Money.Tax.Rate(); // certain
Console.WriteLine($"{Rate()} Rate()"); // certain
{ Rate(); int Rate() => 2; }
=== Usings.cs
global using Shop.Money;
global using static Shop.Money.Tax;
global using Levy = Shop.Money.Tax;
=== Far.cs
class Far {
  int a = Tax.Rate(); // possible
  int b = Rate(); // possible
  int c = Levy.Rate(); // possible
}
`));

  test('types of one name differ by their number of type parameters', () =>
    checkSites(
      `
=== Result.cs
class Result { } // def
=== Generic.cs
class Result<T>
  : Result { // certain
  Result<object> Same() => new Result<object>();
  Result Plain() => null; // certain
}
`,
      'refs',
    ));

  test('an attribute is named with or without its suffix', () =>
    checkSites(`
=== Route.cs
class RouteAttribute : Attribute {
  public RouteAttribute(string path) { } // def
  public RouteAttribute() { }
}
=== Short.cs
[Route("/", Order = 1)] // certain
class A {
  [Route] void F() { }
}
=== Long.cs
class B { void F([RouteAttribute("/")] int x) { } } // certain
`));
});

describe('receivers', () => {
  test('types are followed through declarations, tasks, collections, lambdas and patterns', () =>
    checkSites(`
=== Cart.cs
class Cart {
  public void Pay() { } // def
}
class Bill { public void Pay() { } public Cart Cart { get; } }
class Box<T> { public T Get() => default; public T this[int at] => default; }
partial class Till { Cart current; Task<Cart> Load() => null; }
delegate void Visit(Cart cart);
class View : Page<Cart> { void F() => Model.Pay(); } // possible
=== Till.cs
partial class Till {
  void Each(Visit visit, Func<Bill, int> other) { }
  async void Run(List<Bill> bills, Dictionary<string, Cart> carts, Box<Cart> box, object any, dynamic loose) {
    current?.Pay(); // certain
    (await this.Load().ConfigureAwait(false)).Pay(); // certain
    bills[0].Pay();
    bills.Where(b => b != null).Select(b => b.Cart).First().Pay(); // certain
    bills.ForEach(b => b.Pay());
    foreach (var entry in carts) entry.Value.Pay(); // certain
    foreach (var (_, each) in carts) each.Pay(); // certain
    var paid = from b in bills let c = b.Cart select c.Pay(); // certain
    box.Get().Pay(); // certain
    box[1].Pay(); // certain
    Each(c => c.Pay(), // certain
      b => b.Pay());
    if (any is Bill { Cart: var inner } bill) bill.Pay();
    inner.Pay(); // certain
    switch (any) {
      case Cart x: x.Pay(); break; // certain
      case Bill x: x.Pay(); break;
    }
    loose.Pay(); // possible
#if FAST
    Cart either = null;
#else
    Bill either = null;
#endif
    either.Pay(); // possible
  }
}
`));

  test('overloads are told apart, and a call through an interface may reach an implementation', () =>
    checkSites(`
=== a.cs
interface ILog { void Write(string text); void Write(int code); }
class Log : ILog {
  public virtual void Write(string text) { } // def
  public void Write(int code) { Write("code " + code); } // certain
  public void Write(string text, int code, params object[] rest) { Write(1); }
}
class Loud : Log { public override void Write(string text) { base.Write(text, 1); } }
class Use { void F(ILog any, Loud loud, Log log) {
  any.Write("a"); // possible
  any.Write(1);
  loud.Write("a", 2);
  log.Write(Outside.Text()); // possible
} }
`));

  test('an extension method is a member of the type that it extends', () =>
    checkSites(`
=== a.cs
interface ICart { }
class Cart : ICart { }
static class Extras {
  public static int Total(this ICart cart, int tax) => 0; // def
}
=== b.cs
class Use { void F(Cart cart) {
  cart.Total(1); // certain
  Extras.Total(cart, 1); // certain
  Outside.Get().Total(1); // possible
} }
`));

  test('a property is named by initialisers and patterns', () =>
    checkSites(
      `
=== a.cs
record Line(
  int Count); // def
class Other { public int Count; }
class Use { int Count; void F(Line line) {
  var a = new Line(1) { Count = 1 }; // certain
  var b = new Other { Count = Count };
  var c = line with { Count = 2 }; // certain
  var d = line is { Count: 1 }; // certain
  var e = new { Count = 1 };
  Line f = new(Count: 1);
} }
`,
      'refs',
    ));
});

test('a constructor runs for new, a target-typed new, base() and this()', () =>
  checkSites(`
=== a.cs
class Cart {
  public Cart(int size) { } // def
  public Cart() : this(1) { } // certain
}
class Big : Cart {
  Big() : base(9) { } // certain
  Big(int a) : base() { }
}
class Small(int size) : Cart(size); // certain
class Use {
  Cart Make() => new(1); // certain
  void F() {
    var a = new Cart(1); // certain
    var b = new Cart();
    List<Cart> c = [new(2)]; // certain
    later = new(3); // certain
    var d = new Small(1);
  }
  Cart later;
}
`));

test('a half-edited file keeps its uses', () =>
  checkSites(`
=== a.cs
class Tax {
  public static int Rate() => 1; // def
}
=== b.cs
class Use {
  void A() { Tax.Rate(); } // certain
  void B() { var x = ; if ( }
}
`));

test('a method may be reached through an interface that only an heir names, or through an outside variable', () =>
  checkSites(`
=== A.cs
class Base : Outside.Control {
  public void Refresh() {} // def
}
=== B.cs
interface IView { void Refresh(); }
interface IOther { void Refresh(); }
class Middle : Base {}
=== C.cs
class Heir : Middle, IView {}
class User : Outside.Form {
  void Use(IView view, IOther other) {
    view.Refresh(); // possible
    other.Refresh();
    Owner.Refresh(); // possible
  }
}
`));

test('an `out var` takes its type from the parameter', () =>
  checkSites(`
=== A.cs
class Order {
  public void Save() {} // def
}
class Cart {
  public void Save() {}
  bool TryOrder(int id, out Order order) => true;
  bool TryCart(out Cart cart) => true;
  void Use() {
    if (TryOrder(1, out var order)) order.Save(); // certain
    if (TryCart(out var cart)) cart.Save();
    if (int.TryParse("1", out var id) && TryOrder(id, out Order other)) other.Save(); // certain
  }
}
`));

test("an heir's overload does not override a base's that takes `object`", () =>
  checkSites(`
=== A.cs
class Base {
  public void Put(object value) {} // def
}
class Heir : Base {
  public void Put(string value) {}
  void Use(object value) {
    Put(value); // possible
    Put("text");
  }
}
`));
