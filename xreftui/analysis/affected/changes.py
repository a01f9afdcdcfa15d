"""The definitions that a change has added, modified or deleted, as the roots of a walk."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import chain
from typing import NamedTuple

from xreftui.analysis.affected.edits import ADDED, DELETED, MODIFIED, Edit, Version, edits
from xreftui.analysis.affected.reach import reach, tests_in
from xreftui.analysis.affected.revision import Difference
from xreftui.analysis.catalogs import Overlay
from xreftui.analysis.context import Context
from xreftui.analysis.findings import Finding, at_definition
from xreftui.analysis.hits import definition_hit, function_of, step_hit
from xreftui.analysis.imports import importers_of
from xreftui.languages.table import KnownLanguages, conventions_of
from xreftui.model.languages import is_prose, language_of
from xreftui.model.question import Hit
from xreftui.model.reference import CERTAIN, Detail, Kind, Symbol
from xreftui.model.test_paths import is_test
from xreftui.runtime.printable import plural
from xreftui.semantics.entities import Entity, File
from xreftui.semantics.matching import Match
from xreftui.semantics.symbols import symbol_of
from xreftui.semantics.usages import usages_by_file
from xreftui.source.unread import is_partly_read
from xreftui.syntax.tree import NOWHERE, Link, Sort

_OF_NO_CONSEQUENCE = ("LICENSE", "COPYING", "AUTHORS", "NOTICE", "CODEOWNERS", ".gitignore", ".mailmap")


class Change(NamedTuple):
    hit: Hit
    reached: list[Hit] | None = None  # the first step from it, where it is no longer there to be asked about


def changes(now: Context, difference: Difference) -> list[Change]:
    """Those deleted definitions that still have uses come first."""
    old_texts = {path: text for path, text in difference.old_texts.items() if _differs(now, path, text)}
    kept = {path: text for path, text in old_texts.items() if text is not None}
    before = Context(Overlay(now.catalog, kept, old_texts.keys() - kept.keys()), now.inquiry)
    roots, unfollowed = list[Change](), list(difference.submodules)
    for done, path in enumerate(old_texts, 1):
        now.inquiry.progress(f"comparing: {done:,} of {len(old_texts):,} files")
        if now.cancelled.is_set():
            return []
        if language_of(path).grammar:
            versions = _version(before, path), _version(now, path)
            roots += (_change(before, now, edit) for edit in edits(*versions))
        if not _can_be_followed(now, path):
            unfollowed.append(path)
    if difference.outside_root:
        now.inquiry.warn(f"not followed: {plural(difference.outside_root, 'changed file')} outside the root")
    roots += _widened(before, now, unfollowed)
    return sorted(roots, key=lambda change: not _is_deleted_and_used(change))


def _is_deleted_and_used(change: Change) -> bool:
    return change.hit.detail.edit == DELETED and any(not hit.detail.via for hit in change.reached or ())


def _differs(now: Context, path: str, old: bytes | None) -> bool:
    """Git may turn line ends as it checks a file out."""
    if old is None or path not in now.catalog.stamps:
        return old is not None or path in now.catalog.stamps
    return old.replace(b"\r\n", b"\n") != now.catalog.text(path).replace(b"\r\n", b"\n")


def _version(context: Context, path: str) -> Version | None:
    file = context.program.file(path)
    return Version(file, context.source(path)) if file else None


def _can_be_followed(now: Context, path: str) -> bool:
    """Prose is of no consequence, unless it lies among tests or may be a list of requirements."""
    name = path.rpartition("/")[2]
    if language_of(path).grammar:
        is_build_script = re.fullmatch(conventions_of(path).build_scripts, name)
        return not is_build_script and (path not in now.catalog.stamps or not is_partly_read(now.source(path)))
    is_data = name.endswith(".txt") or is_test(path) or any(now.program.having(name))
    return (
        name.partition(".")[0] in _OF_NO_CONSEQUENCE or name in _OF_NO_CONSEQUENCE or (is_prose(path) and not is_data)
    )


def _change(before: Context, now: Context, edit: Edit) -> Change:
    old_text = _text_of(before, edit.old) if edit.old else None
    if edit.new:
        hit = definition_hit(now, edit.new)
        new_lines = edit.new.definition.first_line, edit.new.definition.last_line
        detail = hit.detail._replace(edit=edit.label, depth=0, old_text=old_text, new_lines=new_lines)
        return Change(hit._replace(detail=detail))
    assert edit.old
    hit, path = definition_hit(before, edit.old), edit.old.file.path
    detail = Detail(symbol=edit.old.qualified, certainty=CERTAIN, edit=DELETED, depth=0, old_text=old_text)
    function = None if edit.old.sort is Sort.MODULE else function_of(edit.old)
    hit = hit._replace(function=function, holder=None, detail=detail, leads_to=Symbol(edit.old.qualified, path))
    findings = chain(_remaining_uses(before, now, edit.old), _reached_unnamed(before, now, edit.old))
    remaining = (step_hit(now, finding) for finding in findings)
    return Change(hit, [use._replace(detail=use.detail._replace(symbol=edit.old.qualified)) for use in remaining])


def _text_of(context: Context, entity: Entity) -> bytes:
    source, definition = context.source(entity.file.path), entity.definition
    return b"\n".join(map(source.text_at, range(definition.first_line, definition.last_line + 1)))


def _remaining_uses(before: Context, now: Context, gone: Entity) -> Iterator[Finding]:
    """Those that meant it and are still there, and those of its name that now mean nothing."""
    if gone.sort is Sort.MODULE:
        for importer, imported in importers_of(before.resolver, gone.file):
            if (file := now.program.file(importer.path)) and (line := _line_now(before, now, file, imported.line)):
                yield Finding(file, line, 0, "", Kind.REFERENCE, (), imported.match, leads_to=file.entity(0))
        return
    for path, usages in usages_by_file(before.resolver, symbol_of(before.resolver, gone), now.cancelled):
        for usage in usages if (file := now.program.file(path)) else ():
            assert file
            use = usage.file.uses[usage.at]
            line = _line_now(before, now, file, use.line)
            same = (at for at in file.syntax.using(use.name) if file.uses[at].line == line)
            yield from (_at_remaining_use(file, at, usage.match) for at in same if not _has_moved(now, file, at, gone))
    family = KnownLanguages().family_of(gone.file.path)
    for file in now.program.files_among(now.program.having(gone.name), family) if not gone.is_member else ():
        for at in (
            file.syntax.using(gone.name)
            if before.catalog.stamps.get(file.path) != now.catalog.stamps[file.path]
            else ()
        ):
            if file.uses[at].link is Link.NONE and not now.resolver.resolve(file, at).entities:
                yield _at_remaining_use(file, at, Match(False, f"what `{gone.name}` means now"))


def _reached_unnamed(before: Context, now: Context, gone: Entity) -> Iterator[Finding]:
    """What depended on it without naming it, as the users of a class do on its operators, and is still there."""
    for finding in reach(before.resolver, gone, now.cancelled):
        old = finding.leads_to
        if old and finding.use == NOWHERE and finding.match.via and (file := now.program.file(old.file.path)):
            namesakes = [file.entity(0)] if old.sort is Sort.MODULE else file.named(old.name)
            same = (new for new in namesakes if (new.qualified, new.sort) == (old.qualified, old.sort))
            yield from (at_definition(new, match=finding.match)._replace(leads_to=new) for new in same)


def _has_moved(now: Context, file: File, at: int, gone: Entity) -> bool:
    """Whether a use now means a definition of the same name in another file, which has a row of its own."""
    meant = now.resolver.resolve(file, at).certain
    return any(entity.qualified == gone.qualified and entity.file.path != gone.file.path for entity in meant)


def _at_remaining_use(file: File, at: int, match: Match) -> Finding:
    use = file.uses[at]
    holder = file.holder(at) or file.entity(0)
    return Finding(file, use.line, use.column, use.name, use.kind, (), match, use=at, leads_to=holder)


def _line_now(before: Context, now: Context, file: File, line: int) -> int | None:
    """Where an old line stands today. A line that was rewritten is taken to stand where its replacement does."""
    old, new = before.catalog.text(file.path), now.catalog.text(file.path)
    if old == new:
        return line
    key = "lines", file.path
    if key not in before.resolver.searches:
        before.resolver.searches[key] = SequenceMatcher(None, old.split(b"\n"), new.split(b"\n")).get_opcodes()
    for _, old_start, old_end, new_start, new_end in before.resolver.searches[key]:
        if old_start < line <= old_end and line - old_start <= new_end - new_start:
            return int(new_start + line - old_start)
    return None


def _widened(before: Context, now: Context, paths: list[str]) -> Iterator[Change]:
    """Any test may depend on a file whose change cannot be followed. They are listed under the first."""
    if not paths:
        return
    listed = ", ".join(paths[:3]) + (f" and {len(paths) - 3:,} more" if len(paths) > 3 else "")
    now.inquiry.warn(f"the change of {listed} cannot be followed through code, so every test is taken to be affected")
    match = Match(False, f"what depends on {paths[0]}", "it cannot be followed")
    candidates = (
        path for path in sorted(now.catalog.stamps) if is_test(path) or conventions_of(path).has_tests_anywhere
    )
    tests = [test for file in now.program.files_among(candidates, "") for test in tests_in(now.resolver, file)]
    reached = [step_hit(now, at_definition(test, match=match)._replace(leads_to=test)) for test in tests]
    for path in paths:
        was_there, is_there = path in before.catalog.stamps, path in now.catalog.stamps
        detail = Detail(
            symbol=path, edit=MODIFIED if was_there == is_there else ADDED if is_there else DELETED, depth=0
        )
        hit = Hit(
            path, 1, now.source(path).text_at(1)[:200], Kind.UNKNOWN, None, detail=detail, leads_to=Symbol(path, path)
        )
        yield Change(hit, reached if path == paths[0] else [])
