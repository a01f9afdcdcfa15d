"""What may be a name in each language, and which names the language itself gives a meaning."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from xreftui.model.languages import language_of


class Spelling(NamedTuple):
    language: str  # as people write it
    keywords: str  # reserved everywhere; a word that is one only in some places, as Python's `match` is, may be a name
    called_unnamed: str = "main"  # a pattern for the functions that run although no code names them
    dollar_is_a_letter: bool = False
    ignores_case: bool = False  # of its keywords
    is_ascii: bool = False
    endings: str = ""  # signs that may end a name


_C = """alignas alignof asm auto bool break case char const constexpr continue default do double else enum extern false
    float for goto if inline int long nullptr register return short signed sizeof static static_assert struct switch
    thread_local true typedef typeof union unsigned void volatile while"""
_ONLY_C = """restrict typeof_unqual _Alignas _Alignof _Atomic _BitInt _Bool _Complex _Decimal128 _Decimal32 _Decimal64
    _Generic _Imaginary _Noreturn _Static_assert _Thread_local"""
_ONLY_CPP = """and and_eq bitand bitor catch char16_t char32_t char8_t class co_await co_return co_yield compl concept
    const_cast consteval constinit decltype delete dynamic_cast explicit export friend mutable namespace new noexcept
    not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast template this throw try
    typeid typename using virtual wchar_t xor xor_eq"""
_CSHARP = """abstract as base bool break byte case catch char checked class const continue decimal default delegate do
    double else enum event explicit extern false finally fixed float for foreach goto if implicit in int interface
    internal is lock long namespace new null object operator out override params private protected public readonly ref
    return sbyte sealed short sizeof stackalloc static string struct switch this throw true try typeof uint ulong
    unchecked unsafe ushort using virtual void volatile while"""
_GO = """_ break case chan const continue default defer else fallthrough for func go goto if import interface map
    package range return select struct switch type var"""
_JAVA = """_ abstract assert boolean break byte case catch char class const continue default do double else enum extends
    false final finally float for goto if implements import instanceof int interface long native new null package
    private protected public return short static strictfp super switch synchronized this throw throws transient true try
    void volatile while"""
_JAVASCRIPT = """arguments await break case catch class const continue debugger default delete do else enum eval export
    extends false finally for function if implements import in instanceof interface let new null package private
    protected public return static super switch this throw true try typeof var void while with yield"""
_KOTLIN = """_ as break class continue do else false for fun if in interface is null object package return super this
    throw true try typealias typeof val var when while"""
_LUA = "and break do else elseif end false for function goto if in local nil not or repeat return then true until while"
_PHP = """abstract and array as break callable case catch class clone const continue declare default die do echo else
    elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends false final finally fn for
    foreach function global goto if implements include include_once instanceof insteadof interface isset list match
    namespace new null or parent print private protected public readonly require require_once return self static switch
    this throw trait true try unset use var while xor yield"""
_PYTHON = """False None True and as assert async await break class continue def del elif else except finally for from
    global if import in is lambda nonlocal not or pass raise return try while with yield"""
_RUBY = """BEGIN END __ENCODING__ __FILE__ __LINE__ alias and begin break case class def defined? do else elsif end
    ensure false for if in module next nil not or redo rescue retry return self super then true undef unless until when
    while yield"""
_RUST = """_ Self abstract as async await become box break const continue crate do dyn else enum extern false final fn
    for gen if impl in let loop macro match mod move mut override priv pub ref return self static struct super trait
    true try type typeof unsafe unsized use virtual where while yield"""
_SHELL = "case coproc do done elif else esac fi for function if in select then time until while"

_JVM_HOOKS = "main|toString|equals|hashCode|clone|finalize|(read|write)(Object|Resolve|Replace)"
_SCRIPT_HOOKS = "constructor|toString|toJSON|valueOf|then"
_TYPESCRIPT = Spelling("TypeScript", _JAVASCRIPT, _SCRIPT_HOOKS, dollar_is_a_letter=True)

SPELLINGS = {  # by grammar
    "c": Spelling("C", f"{_C} {_ONLY_C}"),
    "cpp": Spelling("C++", f"{_C} {_ONLY_CPP}"),
    "csharp": Spelling("C#", _CSHARP, "Main|GetEnumerator|Deconstruct|GetAwaiter"),
    "go": Spelling("Go", _GO, "main|init|String|Error|Unwrap|(Unm|M)arshal[A-Z]\\w+"),
    "java": Spelling("Java", _JAVA, _JVM_HOOKS, dollar_is_a_letter=True),
    "javascript": _TYPESCRIPT._replace(language="JavaScript"),
    "kotlin": Spelling("Kotlin", _KOTLIN, _JVM_HOOKS),
    "lua": Spelling("Lua", _LUA, r"__\w+", is_ascii=True),
    "php": Spelling("PHP", _PHP, r"__\w+", ignores_case=True),
    "python": Spelling("Python", _PYTHON, r"__\w+__|_[a-z]\w*[a-z]_"),
    "ruby": Spelling("Ruby", _RUBY, r"initialize\w*|method_missing|to_[a-z]+|inspect|each|hash", endings="?!"),
    "rust": Spelling("Rust", _RUST),
    "shell": Spelling("the shell", _SHELL, "", is_ascii=True),
    "tsx": _TYPESCRIPT,
    "typescript": _TYPESCRIPT,
}
_ANY_LANGUAGE = Spelling("", "", "")


def spelling_of(path: str) -> Spelling:
    return SPELLINGS.get(language_of(path).grammar, _ANY_LANGUAGE)


def why_no_name(text: str, spelling: Spelling) -> str:
    """Empty if `text` may name something in that language."""
    if (text.lower() if spelling.ignores_case else text) in spelling.keywords.split():
        return f"`{text}` is a keyword of {spelling.language}"
    letters = text[:-1] if text.endswith(tuple(spelling.endings)) else text
    if spelling.dollar_is_a_letter:
        letters = letters.replace("$", "_")
    if letters.isidentifier() and (letters.isascii() or not spelling.is_ascii):
        return ""
    return f"`{text}` is not an identifier" if text else "the new name is empty"


def is_called_unnamed(name: str, spelling: Spelling) -> bool:
    return bool(re.fullmatch(spelling.called_unnamed, name))


def why_case_matters(old: str, new: str, spelling: Spelling, paths: Iterable[str]) -> str:
    """Empty unless the case of the first letter changes what the name is, in the files at `paths`."""
    was_capital, is_capital = old[:1].isupper(), new[:1].isupper()
    if spelling.language == "Ruby" and was_capital != is_capital:
        return f"only one of `{old}` and `{new}` is a constant in Ruby"
    packages = {posixpath.dirname(path) for path in paths if spelling_of(path) == spelling}
    if spelling.language == "Go" and was_capital and not is_capital and len(packages) > 1:
        return f"Go would not export `{new}` to the other packages that use it"
    return ""
