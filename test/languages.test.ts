// One case for each language through the build and its parser processes. The rest are in `quick`, and parse in process.
import { test } from 'vitest';
import { checkSites } from './support/marked.ts';

const CASES = {
  TypeScript: `
=== tax.ts
export function rate(): number { return 1; } // def
=== cart.ts
import { rate } from './tax';
rate(); // certain
`,
  JavaScript: `
=== tax.js
exports.rate = function () {}; // def
=== cart.js
require('./tax').rate(); // certain
`,
  Vue: `
=== tax.ts
export function rate() {} // def
=== Cart.vue
<script setup lang="ts">
import { rate } from './tax';
rate(); // certain
</script>
`,
  Svelte: `
=== tax.js
export function rate() {} // def
=== Cart.svelte
<script>
import { rate } from './tax';
rate(); // certain
</script>
`,
  Python: `
=== tax.py
def rate(): pass # def
=== cart.py
from tax import rate
rate() # certain
`,
  Go: `
=== tax.go
package shop
func rate() {} // def
=== cart.go
package shop
func total() { rate() } // certain
`,
  Rust: `
=== Cargo.toml
[package]
name = "shop"
=== src/tax.rs
pub fn rate() {} // def
=== src/lib.rs
mod tax;
fn total() { tax::rate() } // certain
`,
  Java: `
=== Tax.java
class Tax {
  static void rate() {} // def
}
=== Cart.java
class Cart { void total() { Tax.rate(); } } // certain
`,
  Kotlin: `
=== Tax.kt
fun rate() {} // def
=== Cart.kt
fun total() { rate() } // certain
`,
  'C#': `
=== Tax.cs
class Tax {
  public static void Rate() {} // def
}
=== Cart.cs
class Cart { void Total() { Tax.Rate(); } } // certain
`,
  C: `
=== tax.h
static inline int rate(void) { return 1; } // def
=== cart.c
#include "tax.h"
int total(void) { return rate(); } // certain
`,
  'C++': `
=== tax.hpp
namespace tax {
inline int rate() { return 1; } // def
}
=== cart.cpp
#include "tax.hpp"
int total() { return tax::rate(); } // certain
`,
  Ruby: `
=== tax.rb
module Tax
  def self.rate; end # def
end
=== cart.rb
Tax.rate # certain
`,
  PHP: `
=== tax.php
<?php
function rate() {} // def
=== cart.php
<?php
rate(); // certain
`,
  Bash: `
=== tax.sh
rate() { :; } # def
=== cart.sh
source ./tax.sh
rate # certain
`,
};

test.for(Object.entries(CASES))('a call in another file is found: %s', ([, source]) => checkSites(source));
