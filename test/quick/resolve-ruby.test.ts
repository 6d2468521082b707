import { describe, test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions', () =>
  checkOutline(
    'Rakefile',
    `module Shop
  # Holds items.
  class Cart < Base
    LIMIT = 10
    attr_accessor :owner
    def initialize(items)
      @items = items
      local = 1
    end
    class << self
      def empty? = true
    end
    alias holder owner
  end
end
class Shop::Bill; end
Point = Struct.new(:x) do
  def norm; end
end
def main; end
`,
    [
      'namespace Shop 1-15: module Shop',
      'class Shop.Cart 3-14: class Cart < Base',
      'variable Shop.Cart.LIMIT 4-4: LIMIT = 10',
      'method Shop.Cart.owner 5-5: attr_accessor :owner',
      'property Shop.Cart.owner 5-5: attr_accessor :owner',
      'constructor Shop.Cart.initialize 6-9: def initialize(items)',
      'property Shop.Cart.@items 7-7: @items = items',
      'method Shop.Cart.empty? 11-11: def empty?',
      'method Shop.Cart.holder 13-13: alias holder owner',
      'class Shop.Bill 16-16: class Shop::Bill',
      'class Point 17-19: Point = Struct.new(:x)',
      'method Point.norm 18-18: def norm',
      'function main 20-20: def main',
    ],
  ));

test('a constant is looked up lexically, then in ancestors, then globally', () =>
  checkSites(
    `
=== lib/rate.rb
module Shop
  class Tax::Rate; end # def
end
class Rate; end
class Base
  Rate = 1
end
=== lib/tax.rb
module Shop
  module Tax
    class Heir < Base
      def a = Rate # certain
    end
    def b = ::Rate
  end
  def c = Rate
  class Cart
    include Tax
    def d = Rate # certain
  end
end
class Shop::Tax::Compact
  def e = Rate
end
=== bin/run
#!/usr/bin/env ruby
Shop::Tax::Rate # certain
Far::Rate
`,
    'refs',
  ));

describe('methods', () => {
  test('receivers are followed through reopened classes, variables and results', () =>
    checkSites(`
=== cart.rb
class Cart
  def total; end # def
  def self.total; end
  def total=(value); end
  def self.build = new
end
class Bill
  def total; end
  def a = total
end
=== more.rb
class Cart
  def b = total # certain
  def c(total) = total
  def self.d = total
  def e
    self.total = 1
    [1].each { |each| total } # certain
    total = 2
    total
  end
end
class Till
  attr_reader :cart
  def initialize
    @cart = Cart.new
  end
  def f(other)
    @cart.total # certain
    "#{cart&.total}" # certain
    Cart.build.total # certain
    Cart.total
    Bill.new.total
    other.total # possible
    either = other ? Cart.new : Bill.new
    either.total # possible
  end
end
`));

  test('mixins lend their methods', () =>
    checkSites(`
=== a.rb
module Audit
  def log; end # def
end
class Base
  def log; end
end
class Included < Base; end
class Extended < Far::Base
  extend Audit
  log # certain
end
class Prepended
  prepend Audit
  def log; end
end
=== b.rb
class Included
  include Audit
  def a = log # certain
end
class Overriding < Included
  def log = super # certain
end
module Sibling
  def b = log # possible
end
Extended.log # certain
Prepended.new.log # possible
Overriding.new.log
Base.new.log
`));

  test('a module can be its own receiver', () =>
    checkSites(`
=== a.rb
module Text
  module_function
  def wrap; end # def
end
module Gift
  extend self
  def wrap; end
end
Text.wrap # certain
Gift.wrap
`));

  test('a singleton method is inherited, and may be called in place of another', () =>
    checkSites(`
=== a.rb
class Base
  def self.find; end
  def self.first = find # possible
end
class Cart < Base
  class << self
    def find = super # def
  end
  def find; end
  def a = self.class.find # certain
  def b = find
end
class Heir < Cart
  def self.find = super # certain
end
class Other < Cart; end
Other.find # certain
Base.find
`));

  test('new runs initialize', () =>
    checkSites(`
=== a.rb
class Failure < StandardError
  def initialize; end # def
  def self.make = new # certain
end
class Heir < Failure; end
class Own < Failure
  def initialize = super() # certain
end
Failure.new # certain
Heir.new # certain
Own.new
raise Failure # certain
def build(type) = type.new # possible
`));

  test('symbols, aliases and blocks with another self are possible', () =>
    checkSites(`
=== a.rb
class Cart
  before_action :check, only: :show # possible
  def check; end # def
  private :check
  alias_method :verify, :check
  def a(all)
    send(:check) # possible
    all.each(&:check) # possible
    verify # possible
    all.instance_eval { check } # possible
    puts :check
  end
end
class Bill
  before_action :check
  def check; end
end
`));
});

test('a half-edited file keeps its uses', () =>
  checkSites(`
=== a.rb
def rate; end # def
def a
  rate # certain
  x = )
end
`));
