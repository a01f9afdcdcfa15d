"""Each sample line ends in what is expected of it: `@ FUNCTION KIND`, for the name `it`. A dash is "none"."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from xreftui.model.languages import LANGUAGES
from xreftui.model.reference import Function, Kind
from xreftui.source import source
from xreftui.source.source import Source
from xreftui.syntax import parsing as reader

SAMPLES = {
    "plain.c": r"""
        #include <it.h>                                 @ - string
        #define it(x) \                                 @ - definition
            do { it(x); } while (0)                     @ - call
        #ifdef it                                       @ - reference
        #endif
        struct it;                                      @ - declaration
        struct it {                                     @ - definition
            int (*it)(void);                            @ - definition
            struct it *next;                            @ - reference
        };
        typedef struct { int a; } it;                   @ - definition
        enum { it = 1 };                                @ - definition
        extern int it;                                  @ - declaration
        int it = 3;                                     @ - definition
        int *it(int);                                   @ - declaration
        static const struct ops table = {
            .open = it,                                 @ - reference
        };
        static int                                      @ it -
        it(int new)                                     @ it definition
        {
            /* it { */                                  @ it comment
            puts("it }");                               @ it string
            char brace = '}', it;                       @ it definition
            ops->it(1); /* it */                        @ it call
            return it + 1;                              @ it reference
        }                                               @ it -
                                                        @ - -
        int (*choose(int it))(void) { return 0; }       @ choose definition
        int old(a)                                      @ old -
            int a;
        { return it(a); }                               @ old call
    """,
    "macros.c": r"""
        SYSCALL_DEFINE3(open, const char __user *, name, int, flags, int, mode)
        {
            for_each_item(item)
                it(item);                               @ SYSCALL_DEFINE3(open) call
            for_each_item(item)
                it = 1;                                 @ SYSCALL_DEFINE3(open) reference
        }
        EXPORT(it);                                     @ - reference
        it(setup);                                      @ - call
        register_driver(it)                             @ - reference
        static int __init it(void) { }                  @ it definition
        static void *it(void) __acquires(lock) { }      @ it definition
        void __printf(1, 2) __report(char *it, ...) { } @ __report definition
        static int it __read_mostly = 1;                @ - definition
        PUBLIC(char *) it(LIST_OF(int) *list);          @ - declaration
        PUBLIC(int)
        it(void);                                       @ - declaration
        static int PREFIXED(walk)(int a) { it(); }      @ PREFIXED(walk) call
        #ifdef WIDE
        int it(long a) {                                @ it definition
        #else
        int it(int a) {                                 @ it definition
        #endif
        #if A
            if (a) {
        #elif B
            if (it(a)) {                                @ it call
        #endif
            }
        }
        #ifdef GUARD
        #else
        BEGIN_DECLS
        void rename(char *namespace) { it(); }          @ rename call
        END_DECLS
        #endif
        #if 0
        it doesn't { compile
        #endif
        #if A
        void first(void) { it(); }                      @ first call
        #else
        void second(void) { it(); }                     @ second call
        #endif
    """,
    "classes.h": r"""
        namespace lib {
        class it;                                       @ - declaration
        class API Pool final : public Base,
                               private lib::it<int> {   @ - derived
            Q_OBJECT
        public:
            Pool() : it(0), other{1} {                  @ Pool::Pool reference
                it();                                   @ Pool::Pool call
            }
            ~Pool() { it(); }                           @ Pool::~Pool call
            virtual void it() = 0;                      @ - declaration
            void it(int) const override;                @ - override
            void it(char) final { }                     @ Pool::it override
            API static Pool &it(long) NOTHROW;          @ - declaration
            bool operator == (Pool) { return it; }      @ Pool::operator== reference
            int operator()(int) { return it; }          @ Pool::operator() reference
            operator bool() const { return it; }        @ Pool::operator bool reference
            friend void swap(Pool &a) { it(a); }        @ swap call
            int it GUARDED_BY(mutex);                   @ - definition
            struct Slot {
                bool operator()(const a::Ptr<B> &one,
                                const a::Ptr<B> &it) const { @ Pool::Slot::operator() definition
                    return true;
                }
                auto size() -> int { return it<3>(); }  @ Pool::Slot::size call
            };
        };
        struct Holder : Box<it> { };                    @ - reference
        struct Inner : it::Part { };                    @ - reference
        int it(METHOD *method, int (*closer)(UI *ui));  @ - declaration
        std::array<Pair, 1> table{{ {1, it} }};         @ - reference
        template <class T> struct Box {
            template <class U>
            operator Ref<U>() { it(); }                 @ Box::operator Ref<U> call
        };
        using it = int;                                 @ - definition
        }
    """,
    "methods.cpp": r"""
        INITIALIZE_PASS_BEGIN(it, "name", false)        @ - reference
        INITIALIZE_PASS_END(Pass, "name",
                            false)                      @ - -
        Pass *lib::create() { return new it(); }        @ lib::create call
        template <class T>                              @ Pool::it -
        void Pool<T>::it(T value) {                     @ Pool::it definition
            auto each = [&](int) {
                it(1'000);                              @ Pool::it call
            };
            Guard it(mutex);                            @ Pool::it definition
            auto raw = R"x(it )" } )x";                 @ Pool::it string
            struct Local {
                void run() { it(); }                    @ Pool::it::Local::run call
            };
        }
        Pool::operator unsigned() const { it(); }       @ Pool::operator unsigned call
        Pool::Pool(int a) : a(a),
        #include "members.inc"
        { it(); }                                       @ Pool::Pool call
        Pool::Pool()
        #if A
            : a(1) { }
        #else
            : a(2) { it(); }                            @ Pool::Pool call
        #endif
        auto global = [](int a) { return it(a); };      @ - call
        TEST(Pool, Grows) { it(); }                     @ TEST(Pool, Grows) call
        void guarded() try { } catch (...) { it(); }    @ guarded call
    """,
    "a.py": '''
        it = 1                                          @ - definition
        from lib import it                              @ - reference
        class Pool(Base, lib.it[int]):                  @ - derived
            """About it."""                             @ - comment
            def __init__(self):
                self.it = 1                             @ Pool.__init__ reference
            @override                                   @ Pool.it -
            def it(self):                               @ Pool.it override
                self.it = 2                             @ Pool.it reference
                table[it] = 2                           @ Pool.it reference
                def inner(it=1):                        @ Pool.it.inner definition
                    return lambda: self.it()            @ Pool.it.inner call
                print("it")                             @ Pool.it string
                print(f"{it}")  # it                    @ Pool.it reference
                print(it)                               @ Pool.it reference
        class Other(metaclass=it): pass                 @ - reference
        async def it(): pass                            @ it definition
    ''',
    "A.java": """
        class Pool extends lib.it<T> {                  @ - derived
            private int it = 1;                         @ - definition
            Pool() { new it(); }                        @ Pool.Pool call
            @Override                                   @ Pool.it -
            public void it() {                          @ Pool.it override
                run(() -> other.it());                  @ Pool.it call
                log("it");                              @ Pool.it string
            }
            interface Part extends A, it {              @ - derived
                void it();                              @ - declaration
            }
            class A implements B, it { }                @ - derived
            class B extends it.Part { }                 @ - reference
        }
    """,
    "a.rs": """
        /// About it.                                   @ - comment
        trait Grow: it {                                @ - derived
            fn it(&self);                               @ - declaration
        }
        struct it { size: u8 }                          @ - definition
        impl<T> lib::it<T> for Pool<T> {                @ - derived
            fn it(&self) {                              @ Pool::it override
                let each = || self.it();                @ Pool::it call
                println!("{}", it(1));                  @ Pool::it call
                let text = "it";                        @ Pool::it string
            }
        }
        impl it {                                       @ - reference
            fn it() { }                                 @ it::it definition
        }
        mod inner { fn run() { Pool::it::<u8>(); } }    @ run call
        macro_rules! it { () => {} }                    @ - definition
    """,
    "a.go": """
        package pool
        type Pool struct {
            *lib.it                                     @ - derived
            next it                                     @ - reference
            it int                                      @ - definition
        }
        type Grower interface {
            it                                          @ - derived
            it() int                                    @ - declaration
        }
        func (p *Pool[T]) it() int {                    @ Pool.it definition
            go func() { p.it() }()                      @ Pool.it call
            it := 1                                     @ Pool.it definition
            it = 2                                      @ Pool.it reference
            return len(`it`)                            @ Pool.it string
        }
        var hook = func() { it() }                      @ hook call
    """,
    "a.js": """
        class Pool extends lib.it {                     @ - derived
            it() {                                      @ Pool.it definition
                const each = () => this.it();           @ Pool.it.each call
                return `it ${x}`;                       @ Pool.it string
            }
            handle = () => { new it(); };               @ Pool.handle call
        }
        const it = async () => {                        @ it definition
            return { it };                              @ it reference
        };
        exports.it = function () { };                   @ it definition
        const { it } = lib;                             @ - definition
        items.forEach(function () { it(); });           @ - call
        function $it() { }                              @ $it reference
        function* walk(it) { }                          @ walk definition
    """,
    "a.ts": """
        interface Grower extends it<T> {                @ - derived
            it(): void;                                 @ - declaration
        }
        abstract class Pool extends it { }              @ - derived
        class Big extends Pool implements A, it {       @ - derived
            override it(): void { }                     @ Big.it override
            size: it = 1;                               @ - reference
        }
        declare function it(a: number): void;           @ - declaration
        type it = string;                               @ - definition
        namespace lib { function run() { it<T>(); } }   @ run call
    """,
    "a.tsx": """
        const View = (props: Props) => {
            return <div onClick={it}>                   @ View reference
                it                                      @ View string
            </div>;
        };
    """,
    "wrapped.js": """
        const save = debounce(() => {
            it();                                       @ save call
            const inner = () => it();                   @ save.inner call
        }, 250);
        const View = React.memo(forward(function () {
            return table[it]();                         @ View reference
        }));
        module.exports = function it() { };             @ exports definition
        const sizes = items.map((one) => it(one));      @ - call
        describe("Pool", () => {
            beforeEach(() => { it.reset(); });          @ beforeEach() reference
            function helper() { it(); }                 @ helper call
            test.each([1])('adds', async () => {
                it();                                   @ test.each('adds') call
            });
            it('grows', function () {                   @ it('grows') call
            });
        });
    """,
    "macros.rs": """
        cfg_if! {
            if #[cfg(it)] {                             @ - reference
                pub fn it() { }                         @ it definition
            } else {
                impl Pool {
                    fn grow(&self) { self.it() }        @ Pool::grow call
                }
            }
        }
        fn run() { check!(a.it(), "b"); }               @ run call
    """,
    "a.cs": """
        namespace Lib;
        class Pool<T> : Base, Lib.it<T> {               @ - derived
            int it = 1;                                 @ - definition
            int Size => it;                             @ Pool.Size reference
            int it { get; set; }                        @ - definition
            ~Pool() { it(); }                           @ Pool.~Pool call
            public override void it() {                 @ Pool.it override
                Run(() => other?.it());                 @ Pool.it call
                Log($"it {1}");                         @ Pool.it string
                Log($"{it}");  // it                    @ Pool.it reference
                int Local() => new it();                @ Pool.it.Local call
            }
        #if A
            void First() { }
        #else
            void Second() { it<int>(); }                @ Pool.Second call
        #endif
            public static T operator +(T a) => it(a);   @ Pool.operator+ call
        }
        interface Part { void it(); }                   @ - declaration
    """,
    "a.kt": """
        /** About it. */                                @ - comment
        class Pool
        internal constructor(val a: Int) : it(a) {      @ Pool.constructor derived
            val it = 1                                  @ - definition
            val size
                @Name("size")
                get() = it                              @ Pool.size reference
            init { it() }                               @ Pool.init call
            override fun it() {                         @ Pool.it override
                final = true
                items.map { one -> one.it() }           @ Pool.it call
                it { }                                  @ Pool.it call
                log("it")                               @ Pool.it string
            }
            companion object { fun make() = it() }      @ Pool.make call
        }
        interface Part { fun it() }                     @ - declaration
        fun Pool.drain() = a it b                       @ Pool.drain call
    """,
    "a.rb": """
        module Lib
          class Pool < Base::Part                       @ - -
            attr_reader :it                             @ Lib.Pool.it definition
            def initialize
              @it = 1                                   @ Lib.Pool.initialize definition
            end
            def it(a)                                   @ Lib.Pool.it definition
              it                                        @ Lib.Pool.it call
              log "it #{a}"                             @ Lib.Pool.it string
              it = 1                                    @ Lib.Pool.it definition
              a.each { |b| b + it }                     @ Lib.Pool.it reference
            end
            def self.make = other.it                    @ Lib.Pool.make call
          end
        end
        test "adds" do
          it(1) # it                                    @ test("adds") call
        end
    """,
    "a.php": """
        <p>it</p>                                       @ - string
        <?php
        class Pool extends Lib\\it {                     @ - derived
            use it;                                     @ - derived
            private int $it = 1;                        @ - definition
            function it($it) {                          @ Pool::it definition
                $each = fn() => $this->it();            @ Pool::it call
                echo "it";                              @ Pool::it string
                echo "$it";                             @ Pool::it reference
            }
        }
        interface Part { function it(); }               @ - declaration
        function run() { Pool::it(); }                  @ run call
    """,
    "a.lua": """
        local it = 1 -- it                              @ - definition
        function Lib.Pool:it()                          @ Lib.Pool.it definition
            each(function() self:it() end)              @ Lib.Pool.it call
            it = 2                                      @ Lib.Pool.it reference
            local function inner() it "a" end           @ Lib.Pool.it.inner call
        end
        Lib.run = function()
            return "it"                                 @ Lib.run string
        end
        local hooks = { open = function() it() end }    @ open call
    """,
    "a.sh": """
        it=1                                            @ - definition
        it() {                                          @ it definition
            local it=2 # it                             @ it definition
            echo "it"                                   @ it string
            echo "$(it 1)"                              @ it call
        }
        function clean-up { trap it EXIT; }             @ clean-up reference
    """,
}


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
@pytest.mark.parametrize("path", SAMPLES)
def test_each_line_has_its_function_and_kind(path, ending):
    rows = [row[8:].partition(" @ ") for row in SAMPLES[path].split("\n")]
    parsed = Source(path, ending.join(code.rstrip() for code, _, _ in rows).encode())
    wrong = []
    for line, (code, _, expected) in enumerate(rows, 1):
        function = parsed.function_at(line)
        found = f"{function.qualified if function else '-'} {parsed.kind_at(line, ['it']).label or '-'}"
        if expected and (found != expected or not parsed.scoped_at(line)):
            wrong.append(f"{code.strip()}: {found}, scoped {parsed.scoped_at(line)}")
    assert wrong == []
    assert all(function.qualified.endswith(function.name) for function in parsed.functions)


def test_overloads_are_separate_functions():
    data = b"void\nPool::grow(int)\n{\n}\nvoid Pool::grow() {}\n"
    assert Source("a.cc", data).functions == [
        Function("grow", "Pool::grow", 1, 4, 2),
        Function("grow", "Pool::grow", 5, 5, 5),
    ]


def test_only_a_newline_ends_a_line():
    parsed = Source("a.c", b"\xef\xbb\xbf/* \r \x0c \xe2\x80\xa8 \xe9 */\nint f(void) { }")
    assert parsed.functions == [Function("f", "f", 2, 2, 2)]


def test_the_most_telling_whole_word_decides():
    parsed = Source("a.c", b"void f(void) { g(h, gh); } /* f h */")
    kinds = [parsed.kind_at(1, names) for names in (["h"], ["h", "g"], ["g", "f"], ["oid"], [""], [])]
    assert kinds == [Kind.REFERENCE, Kind.CALL, Kind.DEFINITION, Kind.UNKNOWN, Kind.UNKNOWN, Kind.UNKNOWN]
    assert parsed.kind_at(0, ["f"]) == parsed.kind_at(2, ["f"]) == Kind.UNKNOWN


def test_destructors_and_operators_can_be_named():
    parsed = Source("a.cc", b"struct P {\n~P();\nbool operator==(P);\n};\nP::~P() {}\nbool P::operator==(P) {}")
    kinds = [parsed.kind_at(line, ["~P", "operator=="]) for line in (2, 3, 5, 6)]
    assert kinds == [Kind.DECLARATION, Kind.DECLARATION, Kind.DEFINITION, Kind.DEFINITION]
    assert parsed.kind_at(5, ["P"]) == Kind.REFERENCE


@pytest.mark.parametrize(("path", "data"), [("a.txt", b"int f() {}"), ("a.ts", b"G\0" * 400), ("a.c", b"f" * 101)])
def test_unknown_binary_and_huge_files_have_no_grammar(path, data, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 100)
    parsed = Source(path, data)
    assert (parsed.has_grammar, parsed.functions, parsed.scoped_at(1)) == (False, [], False)
    assert parsed.kind_at(1, ["f"]) == Kind.UNKNOWN


def test_a_missing_brace_spoils_no_other_function():
    parsed = Source("a.c", b"void f(void)\n{\n\tif (a) {\n}\nvoid g(void)\n{\n}\nvoid h(void) {\n\tcut(")
    assert [(function.name, function.last_line) for function in parsed.functions] == [("f", 4), ("g", 7), ("h", 9)]


def test_lines_after_a_stray_brace_are_not_said_to_be_in_no_function():
    parsed = Source("a.c", b"void f(void) {\n\tBEGIN a(); }\n\tb();\n\tif (c) {\n\t}\n}\nint x;\nvoid g(void) { }")
    assert [(function := parsed.function_at(line)) and function.name for line in (3, 5, 7, 8)] == ["f", "f", None, "g"]


def test_a_method_whose_name_is_missing_is_no_function():
    assert all(function.name for function in Source("A.java", b"class A { void () { } void f() { } }").functions)


def test_an_unclosed_string_ends_with_its_line():
    parsed = Source("a.c", b'void f(void) {\n\tputs("it {);\n}\nint it;')
    assert [parsed.kind_at(line, ["it"]) for line in (2, 4)] == [Kind.UNKNOWN, Kind.DEFINITION]


def test_a_parse_that_runs_out_of_time_claims_nothing(monkeypatch):
    monkeypatch.setattr(reader, "PARSE_SECONDS", -1)
    parsed = Source("a.py", b"def f():\n    g()\n")
    assert (parsed.function_at(2), parsed.scoped_at(2), parsed.kind_at(2, ["g"])) == (None, False, Kind.UNKNOWN)


WORDS = "it it Pool MACRO __x class struct def fn func function operator int : :: ; , = < > ( ) { } [ ] ~ * é"
MARKS = ["\n", "\n#if 0\n", "\n#else\n", "\n#endif\n", "\n#define ", "/*", "*/", "//", '"', "'", "\\", 'R"(', "it() {"]


@pytest.mark.parametrize(
    "language", {one.grammar: one for one in LANGUAGES if one.grammar}.values(), ids=lambda one: one.grammar
)
@given(st.lists(st.sampled_from(WORDS.split() + MARKS), max_size=40))
def test_any_text_gives_functions_within_the_file(language, fragments):
    data = " ".join(fragments).encode()
    parsed = Source("a." + language.extensions.split()[0], data)
    for function in parsed.functions:
        assert 1 <= function.first_line <= function.name_line <= function.last_line <= data.count(b"\n") + 1
    unclassified = (line for line in parsed.mentions("it") if not parsed.kind_at(line, ["it"]))
    assert all(any(first <= line <= last for first, last in parsed.facts.broken) for line in unclassified)


def test_tree_sitter_is_not_imported_before_a_parse():
    code = """if True:
        import sys
        from xreftui.source.source import Source
        assert Source("a.c", b"").has_grammar and "tree_sitter" not in sys.modules"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
