import { test } from 'vitest';
import { checkOutline, checkSites } from '../support/marked.ts';

test('definitions, among export macros and branches that do not parse side by side', () =>
  checkOutline(
    'cart.h',
    `#ifdef __cplusplus
extern "C" {
#endif
BEGIN_DECLS
#define LIMIT 10
#define TWICE(x) ((x) /* both */ + \\
  (x))
typedef struct {
  union { int cents; long big; };
  int (*price)(void) DEPRECATED; int CALLBACK(weigh)(char *RESTRICT unit);
} item;
typedef struct cart cart;
enum colour { RED, GREEN = 2 };
SHOP_API extern int carts;
SHOP_EXTERN(item *) first(cart *c) NONNULL(1);
#if WIDE
static inline long total(long a) {
#else
static inline int total(int a) {
#endif
  FOR_EACH(a, b) { va_arg(ap, const char *); }
}
#ifdef __cplusplus
}
#endif
`,
    [
      'macro LIMIT 5-5: #define LIMIT 10',
      'macro TWICE 6-7: #define TWICE(x)',
      'struct item 8-11: typedef struct',
      'property item.cents 9-9: int cents',
      'property item.big 9-9: long big',
      'property item.price 10-10: int (*price)(void) DEPRECATED',
      'property item.weigh 10-10: int CALLBACK(weigh)(char *RESTRICT unit)',
      'type cart 12-12: typedef struct cart cart',
      'enum colour 13-13: enum colour',
      'variable RED 13-13: RED',
      'variable GREEN 13-13: GREEN = 2',
      'variable carts 14-14: SHOP_API extern int carts',
      'function first 15-15: SHOP_EXTERN(item *) first(cart *c) NONNULL(1)',
      'function total 17-22: static inline long total(long a)',
    ],
  ));

const LINKED = (prototype, body) => `
=== include/shop/tax.h
API int rate(int kind);${prototype}
=== src/tax.c
#include <shop/tax.h>
int rate(int kind) { return rate(0); } // ${body}certain
=== src/all.h
#include "shop/tax.h"
#define DOUBLE_RATE(k) (2 * rate(k)) // certain
#define APPLY(rate) rate(1)
=== src/cart.c
#include "all.h"
int a(void) { return rate(1); } // certain
int b(int (*rate)(int), struct ops *o) { return rate(1) + o->rate(2); }
/* rate(1) */ char *s = "rate(1)";
#if 0
It's not used: rate(3) // possible
#endif
=== src/own.c
static int rate(int kind);
int c(void) { return rate(1); }
static int rate(int kind) { return 0; }
=== src/undeclared.c
int d(void) { return rate(1); } // possible
=== src/declaring.c
#include "all.h"
DECLARE(int, rate(int)); // possible
=== app/main.cpp
extern "C" {
#include "../include/shop/tax.h"
}
int main() { return rate(2); } // certain
`;

test('a call reaches a body through a prototype that the file includes', async () => {
  await checkSites(LINKED('', 'def '));
  await checkSites(LINKED(' // def', ''));
});

test('a header is looked for beside the file, then by its ending, and a system header is outside', () =>
  checkSites(`
=== a/string.h
static inline int length(void) { return 0; } // def
=== b/string.h
static inline int length(void) { return 1; }
=== a/x.c
#include "string.h"
int x(void) { return length(); } // certain
=== b/y.c
#include "string.h"
int y(void) { return length(); }
=== c/z.c
#include "a/string.h"
int z(void) { return length(); } // certain
=== c/either.c
#include "string.h"
int e(void) { return length(); } // possible
=== c/system.c
#include <string.h>
#include "b/string.h"
int s(void) { return length(); }
`));

test('of two bodies, a file is built with its own, and others with either', () =>
  checkSites(`
=== os.h
void nap();
=== unix.c
#include "os.h"
void nap(int s) {} // def
void a(void) { nap(1); } // certain
=== win.c
#include "os.h"
void nap(int s) {}
void b(void) { nap(1); }
=== main.c
#include "os.h"
void c(void) { nap(1); } // possible
`));

test('a field is followed through typedefs, pointers, arrays, casts and designated initialisers', () =>
  checkSites(
    `
=== api.h
typedef struct ops ops;
ops *current(void);
=== ops.h
#include "api.h"
struct ops {
  int (*run)(int); // def
  struct ops *next;
};
typedef struct { int run; ops inner; } job, *job_ref;
#define RUN(o) (o)->run(1) // possible
=== use.c
#include "ops.h"
static ops table[] = { { .run = 0 }, // certain
  [2] = { .run = 0 } }; // certain
job one = { .run = 1,
  .inner.run = 0 }; // certain
void f(struct ops *ops, job_ref j, void *p) {
  struct ops *other = ops;
  other->next->run(1); // certain
  (*table[0].run)(1); // certain
  j->run++;
  j->inner.run(1); // certain
  ((struct ops *)p)->run(1); // certain
  current()->run(1); // certain
  mystery()->run(1); // possible
#ifdef A
  job v;
#else
  struct ops v;
#endif
  v.run; // possible
}
`,
    'refs',
  ));

test('a tag is not the function of the same name', () =>
  checkSites(
    `
=== s.h
struct status { int code; }; // def
int status(void);
=== s.c
#include "s.h"
int a(void) { return status(); }
struct status *b; // certain
#define NEW malloc(sizeof(struct status)) // certain
`,
    'refs',
  ));

test('a macro is used in conditions, in declarations and in other macros', () =>
  checkSites(
    `
=== config.h
#define EXPORT // def
#define PUBLIC EXPORT extern // certain
=== a.c
#include "config.h"
#if defined(EXPORT) // certain
EXPORT int f(void); // certain
#endif
=== b.c
#define EXPORT static
EXPORT int g(void);
`,
    'refs',
  ));

test('a half-edited file keeps its calls', () =>
  checkSites(`
=== a.c
static void save(void) {} // def
void a(void) { save(); } // certain
void b(void) {
  int x = ;
  save(); // certain
`));

test('a struct type among the arguments of a macro, and a range of cases, are no syntax errors', () =>
  checkOutline(
    'a.c',
    `void f(void *p, int n) {
  struct cart *c = container_of(p, struct cart, link);
  struct cart *d = list_first_entry(&c->all,
      struct cart, link);
  switch (n) { case 1 ... 3: case 'a' ... 'z': break; }
}
int g(int, struct cart, int);
`,
    ['function f 1-6: void f(void *p, int n)', 'function g 7-7: int g(int, struct cart, int)'],
  ));
