import { describe, test } from 'vitest';
import { checkSites } from '../support/marked.ts';

describe('scopes', () => {
  test('locals shadow, and a class body does not', () =>
    checkSites(`
=== a.py
def run(): pass # def
def by_parameter(run): run()
def by_default(x=run()): pass # certain
def by_later_assignment():
    run()
    run = 1
def by_loop():
    for run in []: run()
def by_with():
    with open('f') as run: run()
def by_match(x):
    match x:
        case [run]: run()
def by_comprehension():
    [run() for run in []]
    run() # certain
by_lambda = lambda run: run()
class A:
    def run(self): pass
    def go(self):
        run() # certain
print(f"{run()}") # certain
print(*run()) # certain
print("run()")
@run # certain
def decorated(): pass
`));

  test('a later definition replaces an import, and conditional ones are possible', () =>
    checkSites(`
=== fast.py
def parse(): pass # def
=== slow.py
def parse(): pass
=== replaced.py
from fast import parse
parse() # certain
def parse(): pass
parse()
=== either.py
try:
    from fast import parse
except ImportError:
    from slow import parse
parse() # possible
=== optional.py
try:
    from fast import parse
except ImportError:
    parse = None
parse() # certain
`));
});

describe('imports', () => {
  test('relative imports, renames and re-exports from __init__', () =>
    checkSites(`
=== shop/__init__.py
from . import tax
from .tax.rates import rate as vat
=== shop/tax/__init__.py
from .rates import *
=== shop/tax/rates.py
def rate(): pass # def
=== shop/decoy.py
def rate(): pass
=== shop/cart/__init__.py
=== shop/cart/total.py
from .. import vat, decoy
from ..tax import rates
from ..tax.rates import rate as r
vat() # certain
rates.rate() # certain
r() # certain
decoy.rate()
=== main.py
import shop.tax.rates
import shop.tax as t
from shop.tax import *
import numpy
shop.tax.rates.rate() # certain
shop.vat() # certain
t.rate() # certain
rate() # certain
numpy.rate()
getattr(t, "rate")() # certain
`));

  test('__all__ limits a star import', () =>
    checkSites(`
=== a.py
def rate(): pass # def
=== b.py
__all__ = ["other"]
def rate(): pass
def other(): pass
=== use.py
from a import *
from b import *
rate() # certain
`));

  test('src layouts, sibling projects and namespace packages', () =>
    checkSites(`
=== libs/tax/pyproject.toml
=== libs/tax/src/acme/tax/rates.py
def rate(): pass # def
=== libs/tax/tests/test_rates.py
from acme.tax.rates import rate
from acme.tax import rates
rate() # certain
rates.rate() # certain
=== apps/cart/main.py
from acme.tax.rates import rate
rate() # certain
`));

  test('a module inside a package does not hide the standard one', () =>
    checkSites(`
=== shop/__init__.py
=== shop/json.py
def dumps(): pass # def
=== shop/use.py
import json
from . import json as own
json.dumps()
own.dumps() # certain
`));

  test('imports, annotations and __all__ are refs', () =>
    checkSites(
      `
=== a.py
__all__ = ["Cart"] # certain
class Cart: pass # def
=== b.py
from a import Cart # certain
def f(x: "Cart"): pass # certain
def g() -> list[Cart]: pass # certain
def h(x: Literal["Cart"], Cart=1): pass
`,
      'refs',
    ));
});

describe('members', () => {
  test('self, cls, super, fields and annotations', () =>
    checkSites(`
=== base.py
class Base:
    def save(self): pass # def
    def run(this):
        this.save() # certain
    @classmethod
    def make(cls):
        cls().save() # certain
    @staticmethod
    def loose(self):
        self.save() # possible
=== use.py
from typing import Optional
from base import Base
class Own(Base):
    def save(self):
        super().save() # certain
    def go(self):
        self.save()
class Unrelated:
    def save(self): pass
    def go(self): self.save()
class Holder:
    def __init__(self):
        self.base = Base()
    @property
    def same(self): return self.base
    def go(self, maybe: Optional[Base], unknown):
        self.base.save() # certain
        self.same.save() # certain
        maybe.save() # certain
        unknown.save() # possible
        Base.save(self) # certain
        "text".save()
`));

  test('with several bases, a shared ancestor comes last', () =>
    checkSites(`
=== a.py
class Top:
    def save(self): pass
    def run(self): self.save() # possible
class Left(Top): pass
class Right(Top):
    def save(self): pass # def
class Both(Left, Right): pass
Both().save() # certain
Left().save()
`));

  test('a base outside the tree may hide a later one', () =>
    checkSites(`
=== a.py
from framework import View
class Mixin:
    def save(self): pass # def
class First(Mixin, View): pass
class Last(View, Mixin): pass
First().save() # certain
Last().save() # possible
`));

  test('__init__ is called by instantiation', () =>
    checkSites(`
=== a.py
class Base:
    def __init__(self): pass # def
class Heir(Base): pass
class Own(Base):
    def __init__(self):
        super().__init__() # certain
Base() # certain
Heir() # certain
Own()
`));
});

describe('what leaves its declared path is still listed', () => {
  test('a class that instantiates itself', () =>
    checkSites(`
=== a.py
class Base:
    def __init__(self): pass # def
    @classmethod
    def make(cls):
        def view():
            return cls() # certain
    def clone(self):
        type(self)() # certain
        self.__class__() # certain
        self()
class Listing(list):
    def __init__(self):
        super().__init__()
`));

  test('a class attribute that a subclass sets, and a variable that is tested for its class', () =>
    checkSites(`
=== forms.py
class A:
    def run(self): pass
class B:
    def run(self): pass # def
=== view.py
from forms import A, B
class View:
    form_class = A
    def go(self, a: A):
        self.form_class().run() # possible
        if isinstance(a, B): a.run() # possible
=== other.py
import forms, view
class Other(view.View):
    form_class = forms.B
`));

  test('a star import or a suppressed one that may rebind a name', () =>
    checkSites(`
=== a.py
def save(): pass # def
=== c.py
def save(): pass
=== later.py
from c import save
save()
from a import *
save() # possible
=== earlier.py
from a import *
from c import save
save()
=== suppressed.py
from a import save
with suppress(ImportError):
    from c import save
save() # possible
`));

  test('a module that is reached by changing the path', () =>
    checkSites(`
=== tools/__init__.py
=== tools/helper.py
def save(): pass # def
=== main.py
from helper import save
save() # possible
`));

  test('quoted names outside annotations', () =>
    checkSites(
      `
=== a.py
class Cart: pass # def
cast("Cart", 1) # certain
T = TypeVar("T", bound="Cart") # certain
Maybe = Optional["Cart"] # certain
print("Cart", table["Cart"])
`,
      'refs',
    ));
});

test('receivers are followed out of dictionaries, tuples and context managers', () =>
  checkSites(`
=== shop.py
class Base:
    def __enter__(self): return self
class Cart(Base):
    def add(self): pass # def
class Set:
    def add(self): pass
def pair(): return Set(), Cart()
def use(carts: dict[str, Cart], keyed: dict[Set, Cart]):
    carts["a"].add() # certain
    carts.get("a").add() # certain
    carts.get("a", Set()).add() # possible
    for key in keyed: key.add()
    for name, each in keyed.items():
        name.add()
        each.add() # certain
    first, second = pair()
    first.add()
    second.add() # certain
    with Cart() as held: held.add() # certain
`));

test('a mixin that a subclass puts first is possible', () =>
  checkSites(`
=== mixin.py
class Loud:
    def speak(self): pass # def
=== base.py
class Base:
    def speak(self): pass
    def run(self): self.speak() # possible
class Quiet:
    def speak(self): pass
    def run(self): self.speak()
=== heirs.py
from base import Base, Quiet
from mixin import Loud
class First(Loud, Base): pass
class Last(Quiet, Loud): pass
`));
