"""The true calls of a file, as libclang sees them."""

import os
import re
import shlex
from functools import cache
from pathlib import Path
from typing import NamedTuple


class TrueCall(NamedTuple):
    line: int
    word: str
    owner: str  # the callee's class, if it has one
    path: str  # of its definition, or of the declaration that the compiler saw; from the root
    defined_at: int
    is_defined: bool


class Truth(NamedTuple):
    calls: list[TrueCall]
    seen: set[tuple[int, str]]  # the names, by line, of which the compiler says what they mean
    errors: int = 0
    made: tuple[tuple[str, str, int], ...] = ()  # the name, path and line of each function and variable of a macro


def linux_flags(root, build):
    build = Path(build)
    folders = ("arch/x86/include", "include", "arch/x86/include/uapi", "include/uapi")
    generated = ("arch/x86/include/generated", "include", "arch/x86/include/generated/uapi", "include/generated/uapi")
    forced = ("compiler-version.h", "kconfig.h", "compiler_types.h")
    return [
        *("-nostdinc", "-std=gnu11", "-D__KERNEL__", '-DKBUILD_MODNAME="m"', '-DKBUILD_BASENAME="m"', "-O2"),
        *('-DKBUILD_MODFILE="m"', "-D__KBUILD_MODNAME=m", "-fshort-wchar"),
        *(
            f"-I{top / folder}"
            for pair in zip(folders, generated, strict=True)
            for top, folder in zip((root, build), pair, strict=True)
        ),
        *(part for name in forced for part in ("-include", f"{root}/include/linux/{name}")),
    ]


def llvm_flags(root, unpacked):
    """`unpacked` holds Debian's llvm-19-dev and libclang-common-19-dev."""
    system = [f"{unpacked}/usr/lib/llvm-19/lib/clang/19/include", f"{unpacked}/usr/include/llvm-19"]
    return ["-xc++", "-std=c++17", f"-I{root}/include", *(f"-isystem{folder}" for folder in system)]


def given_flags(root, flags):
    return shlex.split(flags.replace("{}", str(root)))


def by_clang(root, path, flags):
    from clang.cindex import CursorKind, Diagnostic, Index, TranslationUnit

    whole = str(root / path)
    options = TranslationUnit.PARSE_DETAILED_PROCESSING_RECORD
    unit = Index.create().parse(whole, [*flags, "-w", "-ferror-limit=0", f"-I{(root / path).parent}"], options=options)
    if errors := sum(diagnostic.severity >= Diagnostic.Error for diagnostic in unit.diagnostics):
        return Truth([], set(), errors)
    lines, calls, seen = Path(whole).read_bytes().split(b"\n"), set(), set()
    naming = (CursorKind.DECL_REF_EXPR, CursorKind.MEMBER_REF_EXPR)
    functions = (CursorKind.FUNCTION_DECL, CursorKind.CXX_METHOD, CursorKind.FUNCTION_TEMPLATE)

    def note(cursor, callee, is_macro):
        place, word = cursor.location, callee.spelling
        written = re.match(
            rb"%b\s*(<.*>\s*)?(\(|$)" % re.escape(word.encode()), lines[place.line - 1][place.column - 1 :]
        )
        if not written or not word.isidentifier():
            return
        seen.add((place.line, word))
        target = callee if is_macro else callee.get_definition() or callee
        file = target.location.file and os.path.realpath(target.location.file.name)
        if (is_macro or callee.kind in functions) and file and file.startswith(f"{root}/"):
            owner = (
                "#" if is_macro else callee.semantic_parent.spelling * (callee.semantic_parent.kind.name != "NAMESPACE")
            )
            owner = "" if owner == unit.spelling else owner.partition("<")[0]
            is_defined = is_macro or target.is_definition()
            calls.add(TrueCall(place.line, word, owner, os.path.relpath(file, root), target.location.line, is_defined))

    pending = [one for one in unit.cursor.get_children() if one.location.file and one.location.file.name == whole]
    while pending:
        cursor = pending.pop()
        pending += cursor.get_children()
        try:
            kind = cursor.kind
        except ValueError:  # newer than the bindings
            continue
        is_macro = kind == CursorKind.MACRO_INSTANTIATION
        if (is_macro or kind in naming) and cursor.referenced and str(cursor.location.file) == whole:
            note(cursor, cursor.referenced, is_macro)
    # What a macro's argument calls is placed at the macro, so it is sought by where it is spelled.
    for token in unit.get_tokens(extent=unit.cursor.extent):
        if token.kind.name == "IDENTIFIER" and (token.location.line, token.spelling) not in seen:
            cursor = token.cursor
            if (
                cursor._kind_id in (kind.value for kind in naming)
                and cursor.spelling == token.spelling
                and cursor.referenced
            ):
                note(token, cursor.referenced, False)
    return Truth(sorted(calls), seen, made=tuple(_made_by_macros(root, unit.cursor)))


def _made_by_macros(root, top):
    """Without those whose names have a counter or a line in them, which no code can spell."""
    kinds = {"FUNCTION_DECL", "CXX_METHOD", "VAR_DECL"}
    pending = list(top.get_children())
    while pending:
        cursor = pending.pop()
        try:
            kind = cursor.kind.name
        except ValueError:
            continue
        if kind not in (*kinds, "NAMESPACE", "CLASS_DECL", "STRUCT_DECL", "LINKAGE_SPEC"):
            continue
        place, name = cursor.location, cursor.spelling
        if not (place.file and (file := _real(place.file.name)).startswith(f"{root}/")):
            continue
        if kind not in kinds:
            pending += cursor.get_children()
        elif name.isidentifier() and not re.search(r"\d{3}|_\d\d", name) and cursor.is_definition():
            is_spelled = _text(file).startswith(name.encode(), place.offset)
            yield from [] if is_spelled else [(name, os.path.relpath(file, root), place.line)]


_real = cache(os.path.realpath)
_text = cache(lambda file: Path(file).read_bytes())
