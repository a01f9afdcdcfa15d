"""Which function each call means. `<< name` ends a line that certainly calls it, and `<? name` one that may.

Every name that a case marks is asked about, so a line without its mark must not be among its callers.
"""

import re
from collections import defaultdict

import pytest

from tests.checkout.trees import tree
from tests.navigate.asking import rows

CASES = {
    "c: static functions": """
== a.c
static void tidy(void) {}
void one(void) { tidy(); }                    << a.tidy
== b.c
static void tidy(void) {}
void two(void) { tidy(); }                    << b.tidy
void three(void (*tidy)(void)) { tidy(); }
== c.c
void four(void) { tidy(); }                   << d.tidy
== d.c
void tidy(void) {}
""",
    "c: headers": """
== include/fast.h
static inline int fold(void) { return 1; }
== include/slow.h
static inline int fold(void) { return 2; }
== include/all.h
#include <slow.h>
== src/a.c
#include <fast.h>
int one(void) { return fold(); }              << fast.fold
== src/b.c
#include "all.h"
int two(void) { return fold(); }              << slow.fold
""",
    "c: architectures and stubs": """
== include/wake.h
void wake(void), copy(void);
#ifdef NAPS
void nap(void);
#else
static inline void nap(void) {}
#endif
== arch/red/include/port.h
== arch/red/wake.c
void wake(void) {}
== arch/red/boot.c
#include <wake.h>
void boot(void) { wake(); }                   << red.wake.wake
== arch/blue/include/port.h
== arch/blue/wake.c
void wake(void) {}
== arch/blue/copy.c
void copy(void) {}
== core/copy.c
void copy(void) {}
== core/rest.c
#include <wake.h>
#ifdef NAPS
void nap(void) {}
#endif
void doze(void) { nap(); }                    << core.rest.nap << include.wake.nap
== lone/rest.c
static void nap(void) {}
void snore(void) { nap(); }                   << lone.rest.nap
== core/main.c
#include <wake.h>
void run(void) { wake(); }                    <? red.wake.wake <? blue.wake.wake
void twice(void) { copy(); }                  << core.copy.copy <? blue.copy.copy
void idle(void) { nap(); }                    << core.rest.nap << include.wake.nap
""",
    "c: macros": """
== a.h
void real(int);
#define START(x) real(x)                      << real
#define begin real                            << real
== a.c
#include "a.h"
void real(int x) {}
void one(void) { START(1); }                  << START
void two(void) { begin(1); }                  << begin
""",
    "c: pointers": """
== ops.h
struct disk { int (*read)(int); int (*stop)(int); };
struct pipe { int (*read)(int); };
struct job { struct disk *disk; };
== a.c
#include "ops.h"
static int from_disk(int n) { return n; }
static int from_pipe(int n) { return n; }
static int late(int n) { return n; }
static int halt(int n) { return n; }
static int hooked(int n) { return n; }
static struct disk named = { .read = from_disk };
static struct disk listed = { 0, /* a, b */ halt };
static struct pipe other = { .read = &from_pipe };
int (*hook)(int) = hooked;
void set(struct job *job) { job->disk->read = late; }
== b.c
#include "ops.h"
extern int (*hook)(int);
int one(struct job *job) { return job->disk->read(1); }   <? from_disk <? late
int two(struct pipe *pipe) { return (*pipe->read)(1); }   <? from_pipe
int three(void) { return find()->read(1); }               <? from_disk <? late <? from_pipe
int four(struct disk *disk) { return disk->stop(1); }     <? halt
int five(void) { return hook(1); }                        <? hooked
""",
    "c++: receivers": """
== a.h
struct Pool { void grow(); void grow(int, int = 0); static Pool *make(); };
struct Heap { void grow(); Pool &pool(); std::unique_ptr<Pool> spare; std::vector<Pool *> all; };
struct Big : Pool { void fill() { grow(); } };            << Pool::grow
using Spare = Heap;
== a.cpp
#include "a.h"
void Pool::grow() {}
void Pool::grow(int, int) { grow(); }                     << Pool::grow
void Heap::grow() { spare->grow(); }                      << Pool::grow
void a(Heap *heap) { heap->grow(); }                      << Heap::grow
void b(Heap &heap) { heap.pool().grow(1); }               << Pool::grow
void c() { auto *made = Pool::make(); made->grow(); }     << Pool::grow
void d(void *any) { static_cast<Heap *>(any)->grow(); }   << Heap::grow
void e(Spare &spare) { spare.grow(); }                    << Heap::grow
void f(Heap &heap) { for (auto *one : heap.all) one->grow(); }  << Pool::grow
void g(Heap &heap) { heap.all[0]->grow(); }               << Pool::grow
void h(Big big) { big.grow(); }                           << Pool::grow
template <class Thing> void i(Thing thing) { thing.grow(); }    <? Pool::grow <? Heap::grow
template <class Thing> void j(Thing thing) { thing.grow(1); }   <? Pool::grow
void k(std::string text) { text.grow(); }
void l() { auto made = new Heap(); made->grow(); }        << Heap::grow
""",
    "c++: virtual methods and namespaces": """
== a.h
namespace art { struct Shape { virtual void draw() = 0; }; void mix(); }
namespace cook { void mix(); }
struct Round : art::Shape { void draw() override {} };
struct Flat : art::Shape { void draw() {} };
struct Deck { virtual void draw() {} };
struct Made : Generated { void draw() override {} };
== a.cpp
#include "a.h"
void art::mix() {}
namespace cook { void mix() {} void bake() { mix(); } }   << cook::mix
void a(art::Shape &shape) { shape.draw(); }   << Shape::draw <? Round::draw <? Flat::draw <? Made::draw
void b(Round &round) { round.draw(); }                    << Round::draw
void c(Deck &deck) { deck.Deck::draw(); }                 << Deck::draw
void d() { art::mix(); }                                  << art::mix
""",
    "c++: overloads from a header, beside the file's own": """
== near.h
inline void show(int n) {}
void show(char c);
== far.h
inline void show(long n) {}
== letters.cpp
#include "near.h"
void show(char c) {}
== own.cpp
#include "near.h"
static void show(float f) {}
void a() { show(1); }                         <? own.show <? near.show <? letters.show
== other.cpp
#include "far.h"
void b() { show(1); }                         << far.show
""",
    "c++: what a macro may declare": """
== a.cpp
#define WITH(x) int size(); x
struct Base { int size() { return 1; } };
struct Plain : Base {};
struct Fancy : Base { WITH(int more); };
int a(Plain plain) { return plain.size(); }               << Base::size
int b(Fancy fancy) { return fancy.size(); }               <? Base::size
""",
    "c++: inherited overloads": """
== a.cpp
struct Base { void put(int) {} };
struct Hiding : Base { void put(Text) {} };
struct Open : Base { using Base::put; void put(Text) {} };
void a(Hiding hiding) { hiding.put(text); }               << Hiding::put
void b(Open open) { open.put(1); }                        <? Base::put <? Open::put
""",
    "c++: constructors": """
== a.cpp
struct Pool { Pool(int) {} };
void *a() { return new Pool(1); }                         << Pool::Pool
void b() { Pool pool(1); }                                << Pool::Pool
void c(Pool &pool) { Pool *other = &pool; }
struct Big : Pool {
  Big() : Pool(2) {}                                      << Pool::Pool
};
""",
    "python": """
== pkg/__init__.py
from .pools import make
== pkg/pools.py
class Pool:
    def __init__(self): pass
    def grow(self): pass
    @property
    def size(self): return self.grow()        << Pool.grow <? Big.grow
class Big(Pool):
    def grow(self): super().grow()            << Pool.grow
class Heap:
    def __init__(self): self.big = Big()      << Pool.__init__
    def grow(self): self.big.grow()           << Big.grow
def make() -> Heap: pass
def join(): pass
pools = []
== pkg/use.py
from . import pools
def h(): pools.join()                         << join
== app.py
import pkg.pools
from os.path import join
from pkg import make as build, pools
def a(): build().grow()                       << make << Heap.grow
def b(pool: pools.Pool): return pool.size     << Pool.size
def c(thing): thing.grow()                    <? Pool.grow <? Big.grow <? Heap.grow
def d(): join()
def e(): pkg.pools.join()                     << join
def f(names: list): names.grow()
def g(heaps: list[pools.Heap]):
    for heap in heaps:
        heap.grow()                           << Heap.grow
""",
    "go": """
== store/pool.go
package store
type Grower interface { Grow(); Size() int }
type Pool struct{}
type Heap struct{ pool *Pool }
func New() *Heap { return nil }
== store/grow.go
package store
func (p *Pool) Grow() {}
func (p *Pool) Size() int { return 0 }
func (h *Heap) Grow() { h.pool.Grow() }       << Pool.Grow
== main.go
package main
import "example.org/app/store"
func New() {}
func a(g store.Grower) { g.Grow() }           << Grower.Grow <? Pool.Grow
func b() { h := store.New(); h.Grow() }       << Heap.Grow << store.New
func c() { New() }                            << main.New
""",
    "java": """
== app/Grower.java
package app;
interface Grower { void grow(); }
== app/Pool.java
package app;
class Pool implements Grower {
  public void grow() {}
  static Heap heap() { return null; }
}
== app/Heap.java
package app;
class Heap implements Runnable {
  Pool pool;
  Heap(int size) {}
  void grow() { pool.grow(); }                << Pool.grow
  public void run() { grow(); }               << Heap.grow
  void a(Grower grower) { grower.grow(); }    << Grower.grow <? Pool.grow
  void b() { Pool.heap().grow(); }            << Heap.grow
  void c(Runnable task) { task.run(); }       <? Heap.run
  void d() { new Heap(1); }                   << Heap.Heap
}
""",
    "rust": """
== src/pool.rs
pub trait Grow { fn grow(&self); }
pub struct Pool;
impl Grow for Pool { fn grow(&self) {} }
impl Pool { pub fn new() -> Self { Pool } }
pub fn tidy() {}
== src/main.rs
use crate::pool::{Grow, Pool};
struct Heap { pool: Arc<Pool> }
impl Heap { fn grow(&self) { self.pool.grow(); } }    << Pool::grow
fn tidy() {}
fn a() { let pool = Pool::new(); pool.grow(); }       << Pool::grow
fn b(heap: &Heap) { heap.grow(); }                    << Heap::grow
fn c(any: &dyn Grow) { any.grow(); }                  << Grow::grow <? Pool::grow
fn d() { pool::tidy(); }                              << pool::tidy
fn e() { tidy(); }                                    << main::tidy
""",
    "typescript and javascript": """
== pool.ts
export class Pool { grow() {} }
export class Heap { constructor(private pool: Pool) {}
  grow() { this.pool.grow(); }                << Pool.grow
}
export function tidy() {}
export default function start() {}
== other.js
function tidy() {}
module.exports = { tidy };
== app.ts
import begin, { Heap, tidy as clean } from './pool';
const other = require('./other');
function a() { new Heap(null).grow(); }       << Heap.grow << Heap.constructor
function b() { clean(); }                     << pool.tidy
function c() { other.tidy(); }                << other.tidy
function d(thing) { thing.grow(); }           <? Pool.grow <? Heap.grow
function e() { begin(); }                     << start
""",
    "c#": """
== Pool.cs
class Pool { public virtual void Grow() {} }
class Big : Pool { public override void Grow() { base.Grow(); } }   << Pool.Grow
class Heap { Pool Spare { get; }
  void Grow() { Spare.Grow(); }               << Pool.Grow <? Big.Grow
  void A() { Grow(); }                        << Heap.Grow
}
""",
    "kotlin": """
== Pool.kt
class Pool {
  fun grow() {}
}
fun Pool.fill() { grow() }                    << Pool.grow
class Heap(val pool: Pool) {
  fun grow() { pool.fill() }                  << Pool.fill
  fun a() { grow() }                          << Heap.grow
}
""",
    "php": """
== Pool.php
<?php
class Pool { function grow() {} }
class Heap {
  function grow(Pool $pool) { $pool->grow(); }        << Pool::grow
  function a() { $this->grow(null); }                 << Heap::grow
}
""",
    "ruby": """
== pool.rb
class Pool
  def initialize; end
  def grow; end
end
class Heap
  def grow; pool = Pool.new; pool.grow; end   << Pool.grow << Pool.initialize
  def a; grow; end                            << Heap.grow
end
""",
    "lua": """
== lib/pool.lua
local M = {}
function M.grow() end
return M
== heap.lua
local pool = require("lib.pool")
local function grow() end
local function a() pool.grow() end            << pool.M.grow
local function b() grow() end                 << heap.grow
""",
    "shell": """
== a.sh
tidy() { :; }
one() { tidy; }                               << a.tidy
== b.sh
tidy() { :; }
== c.sh
source ./b.sh
two() { tidy; }                               << b.tidy
""",
}
MARK = re.compile(r" +<([<?]) (\S+)")


@pytest.mark.parametrize("case", CASES)
def test_callers_and_callees_are_those_marked(tmp_path, case):
    _, *parts = re.split(r"^== (\S+)\n", CASES[case], flags=re.MULTILINE)
    files, expected = dict(zip(parts[::2], parts[1::2], strict=True)), defaultdict(set)
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            for sign, name in MARK.findall(line):
                expected[name].add((path, number, "certain" if sign == "<" else "possible"))
    root = tree(tmp_path / "tree", {path: MARK.sub("", text) for path, text in files.items()}).root
    fields = "path line certainty"
    assert {name: set(rows(root, "-s", name, "--relation", "callers", fields=fields)) for name in expected} == expected

    everyone = [part for name in rows(root, "--functions", fields="function") for part in ("-s", name)]
    everyone += ["-s", "START", "-s", "begin"]
    assert set(rows(root, *everyone, "--relation", "callees", fields=fields)) >= set().union(*expected.values())
