import { test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions, in a header that only its text shows to be C++', () =>
  checkOutline(
    'cart.h',
    `BEGIN_SHOP
namespace shop {
template <class T>
class SHOP_API Cart final : public Base<T> {
  OBJECT_MACRO
 public:
  explicit Cart(int size) : size_(size) {}
  ~Cart();
  bool operator==(const Cart& other) const NOEXCEPT;
  enum class State { Open };
 private:
  int size_ GUARDED_BY(mutex_);
  NO_COPIES(Cart);
};
using Carts = std::vector<Cart<int>>;
template <class T> Cart<T>::~Cart() {}
}
`,
    [
      'class Cart 4-14: template <class T> class SHOP_API Cart final : public Base<T>',
      'constructor Cart.Cart 7-7: explicit Cart(int size)',
      'method Cart.~Cart 8-8: ~Cart()',
      'method Cart.operator== 9-9: bool operator==(const Cart& other) const NOEXCEPT',
      'enum Cart.State 10-10: enum class State',
      'variable Cart.State.Open 10-10: Open',
      'property Cart.size_ 12-12: int size_ GUARDED_BY(mutex_)',
      'type Carts 15-15: using Carts = std::vector<Cart<int>>',
      'method Cart.~Cart 16-16: template <class T> Cart<T>::~Cart()',
    ],
  ));

test('namespaces, using and aliases', () =>
  checkSites(`
=== tax.hpp
namespace shop::tax { int rate(); }
namespace other { int rate(); }
int tax();
=== tax.cpp
#include "tax.hpp"
int shop::tax::rate() { return rate(); } // def certain
namespace other { int rate() { return rate(); } }
=== use.cpp
#include "tax.hpp"
namespace shop { int a() { return tax::rate(); } } // certain
int b() { return ::shop::tax::rate(); } // certain
int c() { using namespace shop::tax; return rate(); } // certain
int d() { using other::rate; return rate() + std::rate(); }
namespace t = shop::tax;
int e() { return t::rate(); } // certain
using shop::tax::rate;
int f() { return rate(); } // certain
struct Own { int g() { return rate(); } int rate(); };
`));

test('a member defined outside its class, beside a class of the same name', () =>
  checkSites(`
=== a.h
namespace a { class Cart { public: void add(int n = 1); void fill(); static Cart& one(); }; }
namespace b { class Cart { public: void add(int n = 1); }; }
=== till.h
namespace a { class Cart; }
struct Till { a::Cart* cart; };
=== a.cc
#include "a.h"
#include "till.h"
using namespace a;
void Cart::add(int n) {} // def
void b::Cart::add(int n) { add(); }
void Cart::fill() {
  add(); // certain
  this->add(2); // certain
  [&] { add(); }(); // certain
}
void f(b::Cart other, Till till) {
  other.add();
  Cart::one().add(); // certain
  till.cart->add(); // certain
}
TEST(Carts, Add) { add(); } // possible
`));

test('overloads are told apart by count and by exact types', () =>
  checkSites(`
=== log.h
struct Item {};
void put(int n);
void put(const Item& item, int width = 0); // def
void put(const char* text);
=== log.cc
#include "log.h"
void put(const Item& item, int width) {}
static void put(double d) {}
void f(Item item, Item* pointer) {
  put(1);
  put("a");
  put(item); // certain
  put(*pointer, 2); // certain
  put(unknown()); // possible
}
`));

test('a constructor runs in declarations, new, makers and member initialisers', () =>
  checkSites(`
=== lock.h
struct Mutex {};
class Lock { public: Lock(); explicit Lock(Mutex& m); };
=== lock.cc
#include "lock.h"
Lock::Lock(Mutex& m) {} // def
struct Timed : Lock { Timed(Mutex& m, int t) : Lock(m) {} }; // certain
void f(Mutex m, Mutex all[]) {
  Lock none;
  Lock* pointer;
  Lock a(m); // certain
  Lock b{m}; // certain
  Lock c(all[0]); // certain
  new Lock(m); // certain
  auto d = Lock(m); // certain
  std::make_unique<Lock>(m); // certain
  std::make_shared<Lock>();
}
`));

test('a virtual call is possible for each override', () =>
  checkSites(`
=== shape.h
struct Shape { virtual int area() const = 0; };
struct Circle : Shape { int area() const override; };
struct Square : Shape { int area() const override { return 1; } };
struct Field { int area() const; };
=== shape.cc
#include "shape.h"
int Circle::area() const { return 3; } // def
void f(Shape& shape, Circle* circle, Square square, Field field) {
  shape.area(); // possible
  circle->area(); // certain
  square.area() + field.area() + shape.Shape::area();
  static_cast<Circle&>(shape).area(); // certain
}
`));

test('templates, smart pointers, containers, auto and lambdas', () =>
  checkSites(`
=== a.cpp
struct Job { void reset(); };
void Job::reset() {} // def
struct Other { void reset(); };
template <class T> struct Box { T& get(); T* operator->(); void run() { get().reset(); } }; // possible
template <class T> T* make();
using Jobs = std::vector<std::unique_ptr<Job>>;
void f(std::shared_ptr<Job> p, Jobs jobs, std::map<std::string, Job> byName, Box<Job> box, Box<Other> other) {
  p.reset();
  p->reset(); // certain
  p.get()->reset(); // certain
  jobs[0].reset();
  for (auto& job : jobs) job->reset(); // certain
  for (auto& [name, job] : byName) job.reset(); // certain
  byName.find("a")->second.reset(); // certain
  std::map<int, Job>::iterator it;
  it->second.reset(); // certain
  box.get().reset(); // certain
  box->reset(); // certain
  other.get().reset();
  make<Job>()->reset(); // certain
  auto pick = [&](Other& o) { o.reset(); return p; };
  pick(other.get())->reset(); // certain
}
`));

test('a half-edited file keeps its calls', () =>
  checkSites(`
=== a.cpp
struct Cart { void save(); };
void Cart::save() {} // def
void a(Cart c) { c.save(); } // certain
void b(Cart c) {
  int x = ;
  c.save(); // certain
}
class Half : {
`));

test("a base's overload that fits better is not certain, because an heir's hides it", () =>
  checkSites(`
=== a.cpp
struct Base {
  void put(int) {}
};
struct Heir : Base {
  void put(double) {} // def
};
void use(Heir heir, int count) { heir.put(count); } // possible
`));

test("a default argument of `{}`, and Qt's labels, are no syntax errors", () =>
  checkOutline(
    'a.hpp',
    `void greet(Options options = {}, const Name& name = { });
class View : public QWidget {
  Q_OBJECT
public slots:
  void open(Options options = {});
private Q_SLOTS:
  void close();
signals:
  void closed();
};
`,
    [
      'function greet 1-1: void greet(Options options = {}, const Name& name = { })',
      'class View 2-10: class View : public QWidget',
      'method View.open 5-5: void open(Options options = {})',
      'method View.close 7-7: void close()',
      'method View.closed 9-9: void closed()',
    ],
  ));

test('an emitted signal is called', () =>
  checkSites(`
=== a.cpp
struct View {
  void closed(); // def
  void close() {
    emit closed(); // certain
    Q_EMIT closed(); // certain
    if (ready) emit this->closed(); // certain
  }
};
`));

test('a specialisation that is only announced costs the file nothing', () =>
  checkSites(`
=== a.cpp
template <class T> class Task;
template <> class Task<void>;
void run() {} // def
void use() { run(); } // certain
`));
