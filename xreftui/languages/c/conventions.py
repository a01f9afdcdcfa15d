"""What is known of C and C++ apart from its grammar and its rules."""

from xreftui.languages.conventions import Conventions

_SHARED = """alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern
    false float for goto if inline int long nullptr register return short signed sizeof static static_assert struct
    switch thread_local true typedef typeof union unsigned void volatile while"""
_ONLY_C = """restrict typeof_unqual _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal128 _Decimal32 _Decimal64
    _Generic _Imaginary _Noreturn _Static_assert _Thread_local"""
_ONLY_CPP = """and and_eq bitand bitor catch char16_t char32_t char8_t class co_await co_return co_yield compl concept
    const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new noexcept
    not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast template this throw try
    typeid typename using virtual wchar_t xor xor_eq"""

_C = Conventions(
    language="C",
    keywords=f"{_SHARED} {_ONLY_C}",
    exits="return|goto",
    called_unasked=r"w?main|w?WinMain|DllMain|LLVMFuzzer.*|_start"
    r"|\w+_On(?:L|Unl)oad|(?:PyInit|luaopen|Java|Init)_\w+|(?:init|cleanup)_module",  # a host seeks these in a plug-in
    called_by_test_runner="",
    kept_by_linker=r"(?:__attribute__\s*\(\(.*|gnu::)\b_*(?:constructor|destructor|used|section)_*\b|\b__used\b",
    call_in_unread_text=r"^(?!\s*[*/]).*\b{name}\s*\(|^\s*(?:\w+:\s*)?(?:call\w*|j\w\w?\w?\w?|b[a-z.]*|tail)\s",
    links_by_name=True,
    not_names=r"^\s*#\s*(?:(?:error|warning|include|pragma\s+(?:mark|region|once))\b.*|\w+)|\b(?:final|override)\b",
    read_unasked=r"_\w+_SOURCE\w*|_FILE_OFFSET_BITS|_REENTRANT|__STDC_\w+|NDEBUG|_CRT_\w+|_WIN32_WINNT|_?UNICODE"
    "|NOMINMAX|WIN32_LEAN_AND_MEAN",
    reflection="dlsym|GetProcAddress|alias|asm",
    has_tests_anywhere=True,
)

CONVENTIONS = {
    "c": _C,
    "cpp": _C._replace(
        language="C++",
        keywords=f"{_SHARED} {_ONLY_CPP}",
        exits="return|goto|throw|co_return",
        read_unasked=_C.read_unasked + "|(?:value|size|difference|promise)_type|iterator_category|is_transparent",
        called_unasked=_C.called_unasked + r"|~\w+|operator\b.*|begin|end|await_\w+|get_return_object",
    ),
}
