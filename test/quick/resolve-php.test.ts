import { describe, expect, test } from 'vitest';
import { checkOutline, checkSites, filesOf } from '../support/marked.ts';
import { Sandbox } from '../support/sandbox.ts';

/** Backslashes are PHP's own. */
const php = String.raw;

test('definitions', () =>
  checkOutline(
    'cart.php',
    `<h1>Cart</h1><?php
namespace Shop;
const LIMIT = 10;
define('DEBUG', true);
#[Entity]
final class Cart implements Priced
{
    public ?Item $last = null;
    public function __construct(private int $size) {}
}
trait Logs { function log() {} }
enum State { case Open; }
if (true) { function total(): int { $local = 1; } }
`,
    [
      'variable LIMIT 3-3: const LIMIT = 10',
      "variable DEBUG 4-4: define('DEBUG', true)",
      'class Cart 6-10: final class Cart implements Priced',
      'property Cart.last 8-8: public ?Item $last = null',
      'constructor Cart.__construct 9-9: public function __construct(private int $size)',
      'property Cart.size 9-9: private int $size',
      'class Logs 11-11: trait Logs',
      'method Logs.log 11-11: function log()',
      'enum State 12-12: enum State',
      'property State.Open 12-12: case Open',
      'function total 13-13: function total(): int',
    ],
  ));

describe('names', () => {
  test('a function is found by its namespace and through each kind of use', () =>
    checkSites(php`
=== tax.php
<?php namespace Shop\Tax;
function rate() {} // def
rate(); // certain
namespace\rate(); // certain
\rate();
=== use.php
<?php namespace App;
use Shop\Tax;
use function Shop\Tax\rate as vat;
use Shop\{Cart, function Tax\rate as levy};
Tax\rate(); // certain
vat(); // certain
levy(); // certain
rate();
$x->rate();
Shop\Tax\rate();
array_map('Shop\Tax\rate', []); // possible
array_map('rate', []);
$f = vat(...); // possible
`));

  test('a function falls back to the global namespace, also from HTML', () =>
    checkSites(`
=== lib.php
<?php
function esc($text) {} // def
=== a.php
<?php
namespace A { esc(1); } // certain
namespace B { function esc() {} esc(1); }
=== page.phtml
<p>esc(1)</p>
<?php if ($a): ?><b><?= esc($a) ?></b><?php endif // certain
?>
`));

  test('an include names a file', async () => {
    const box = new Sandbox();
    const files = filesOf(`=== app/main.php
<?php
require __DIR__ . '/a.php';
include_once(dirname(__DIR__) . '/b.php');
require 'c.php';
require $folder . '/d.php';
=== app/a.php
=== b.php
=== app/c.php
=== app/d.php
`);
    const { result } = await box.index(box.folder(files)).deps('app/main.php');
    expect(result.items.map(({ target }) => target).sort()).toEqual(['app/a.php', 'app/c.php', 'b.php']);
  });
});

describe('receivers', () => {
  test('declared and documented types are followed', () =>
    checkSites(`
=== cart.php
<?php
class Cart {
  public $pay;
  function pay() {} // def
  static function make(): static {}
  /** @return $this */
  function with() {}
}
class Bill { function pay() {} }
=== till.php
<?php
class Till {
  /** @var Cart[] */
  private $all;
  private $kept;
  function __construct(private ?Cart $cart, Bill $bill) { $this->kept = $bill; }
  /**
   * @template T
   * @param Cart|false $doc
   * @param T $vague
   */
  function run($doc, $vague, $any, Cart|Bill $both, PDO $outside) {
    $this->cart?->pay(); // certain
    $this->kept->pay();
    foreach ($this->all as $key => $each) $each->pay(); // certain
    Cart::make()->with()->pay(); // certain
    $doc->pay(); // certain
    $vague->pay(); // possible
    $both->pay(); // possible
    $outside->pay();
    if ($any instanceof Cart) $any->pay(); // certain
    if ($any instanceof Bill) $any->pay();
    $any->pay(); // possible
    array_pop($any)->pay(); // possible
    /** @var Bill $told */
    $told = $any;
    $told->pay();
    $a = function () use ($doc) { echo "{$doc->pay()}"; }; // certain
    $b = function () { $doc->pay(); }; // possible
    $c = fn(Bill $doc) => $doc->pay();
    usort($any, [$doc, 'pay']); // possible
    usort($any, [Bill::class, 'pay']);
    usort($any, 'Cart::pay'); // possible
  }
}
`));

  test('self, static, parent and interfaces', () =>
    checkSites(`
=== a.php
<?php
interface Named { static function name(); }
class Base implements Named {
  static function name() {}
  function a() { self::name(); }
  function b() { static::name(); } // possible
}
class Mid extends Base {
  static function name() { parent::name(); } // def
}
class Leaf extends Mid {
  static function name() { parent::name(); } // certain
}
function f(Named $any) {
  $any->name(); // possible
  Mid::name(); // certain
  Leaf::name();
}
`));

  test('a trait comes before the superclass, and may be renamed or chosen', () =>
    checkSites(`
=== a.php
<?php
trait Logs {
  function log() {} // def
}
trait Mute { function log() {} }
class Base { function log() {} }
class A extends Base implements Logger { use Logs; function f() { $this->log(); } } // certain
class B { use Mute, Logs { Logs::log insteadof Mute; Logs::log as write; } }
=== b.php
<?php
interface Logger { function log(); }
function f(B $b, Logger $any) {
  $b->log(); // certain
  $b->write(); // certain
  $any->log(); // possible
}
`));

  test('a property is not the method of the same name', () =>
    checkSites(
      `
=== a.php
<?php
class Cart {
  public static $size; // def
  function size() { return self::$size; } // certain
}
function f(Cart $cart, $any) {
  $cart->size();
  $any->size();
  $any->size; // possible
}
`,
      'refs',
    ));
});

test('a constructor runs for new, an heir and an attribute', () =>
  checkSites(`
=== a.php
<?php
class Cart {
  function __construct() {} // def
  static function make() { return new self(); } // certain
}
class Plain extends Cart {}
class Own extends Cart { function __construct() { parent::__construct(); } } // certain
=== b.php
<?php
use Cart as Basket;
new Basket; // certain
new Plain(); // certain
new Own();
#[Cart(1)] function f() {} // certain
`));

test('a half-edited file keeps its uses', () =>
  checkSites(`
=== a.php
<?php
function rate() {} // def
=== b.php
<?php
function a() { rate(); } // certain
function b() { $x = ; if ( }
`));
