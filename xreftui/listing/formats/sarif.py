"""SARIF 2.1.0. A result is a finding, and its related places and the steps of its flows are notes under it."""

import posixpath
from collections.abc import Iterator, Sequence
from functools import cache
from typing import TypeVar

import msgspec

from xreftui.listing.formats.json_values import positive
from xreftui.listing.formats.messages import as_note, finding
from xreftui.listing.formats.sarif_schema import (
    ArtifactLocation,
    Location,
    Log,
    Message,
    PhysicalLocation,
    Result,
    Rule,
    Run,
    Step,
)
from xreftui.listing.formats.signatures import bare_name
from xreftui.listing.shapes import path_in_uri, path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import NO_DETAIL, NO_TEXT, Row, decode
from xreftui.model.sarif_names import NO_FILE, OWN_NAME
from xreftui.runtime.printable import plural

_PLACEHOLDER = pattern(rb"\{(\d{1,9})\}|\{(\{)|\}(\})")
_DOUBLED_BRACE = pattern(rb"([{}])\1")
_BASES_FOLLOWED = 8
_NO_RULE = Rule()
T = TypeVar("T")


def read(text: bytes, sink: Sink) -> bool:
    try:
        try:
            runs = msgspec.json.decode(text, type=Log, strict=False).runs
        except UnicodeError:
            runs = msgspec.json.decode(decode(text), type=Log, strict=False).runs
    except msgspec.ValidationError as error:
        if b"sarif" in text[:1000] or b'"tool"' in text:
            sink.cause = f"no references: this is not valid SARIF 2.1.0: {error}"
        return False
    except (msgspec.DecodeError, RecursionError):
        return False
    sink.no_hits = True
    for run in runs:
        reader, tool, suppressed = _RunReader(run), run.tool.driver.name, 0
        if run.results is None or not (run.results or all(call.execution_successful for call in run.invocations)):
            sink.incomplete(f"{tool} failed, and gave no results.")
            sink.cause, sink.no_hits = f"no references: this SARIF log says that {tool} failed", False
        results = (run.results or [])[::-1]
        if run.results:
            run.results.clear()  # so that each is freed as its row is made
        while results:
            result = results.pop()
            if any(by.status in (None, "accepted") for by in result.suppressions or ()):
                suppressed += 1
            elif result.kind not in ("pass", "notApplicable") and result.baseline_state != "absent":
                reader.read(result, sink)
        if suppressed:
            sink.warn(f"{plural(suppressed, 'suppressed result')} of {tool} left out.")
    return True


class _RunReader:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._rules = {rule.id: rule for part in (*run.tool.extensions, run.tool.driver) for rule in part.rules or ()}
        self._path = cache(self._path_of)
        self._is_own = run.tool.driver.name == OWN_NAME

    def read(self, result: Result, sink: Sink) -> None:
        tool, pointer = self._run.tool, result.rule
        component = (pointer.tool_component and _item(tool.extensions, pointer.tool_component.index)) or tool.driver
        name = result.rule_id or pointer.id
        rule = _item(component.rules, max(result.rule_index, pointer.index)) or self._rules.get(name, _NO_RULE)
        level = result.level or (rule.default_configuration.level if result.kind == "fail" else "")
        message = _words(result.message, rule.message_strings, component.global_message_strings)
        # Cppcheck lists the way to a fault, and then the fault.
        for place in (result.locations or ())[:: -1 if tool.driver.name.lower() == "cppcheck" else 1]:
            if found := self._row(place, message, name or rule.id, level):
                break
        else:
            sink.unplaced(message)
            return
        region = place.physical_location.region
        quoted = region.snippet.text.encode() if region and region.snippet else None
        if result.kind != "fail" and (self._is_own or quoted == message):
            found = self._as_reference(found, quoted, result)
        sink.add(found)
        for step in self._steps(result):
            if step and (note := self._row(step, _words(step.message) or b"related place")):
                sink.add(as_note(note))

    def _as_reference(self, row: Row, quoted: bytes | None, result: Result) -> Row:
        """`row`, which is no finding, with its source text in place of its message."""
        detail = NO_TEXT if quoted is None else NO_DETAIL
        if self._is_own and (own := result.properties) and isinstance(own.trace, str):
            detail = detail._replace(trace=own.trace, depth=positive(own.depth) or None)
        return row._replace(text=(quoted or b"").partition(b"\n")[0].rstrip(), detail=detail)

    def _steps(self, result: Result) -> Iterator[Location | None]:
        yield from result.related_locations or ()
        for flow in result.code_flows or ():
            for step in (step for thread in flow.thread_flows for step in thread.locations):
                yield step.location or (_item(self._run.thread_flow_locations, step.index) or Step()).location

    def _row(self, place: Location, message: bytes, rule: str = "", level: str = "") -> Row | None:
        physical = place.physical_location
        region = physical.region
        line = positive(region.start_line) if region else 1  # with no region, it is about the whole file
        if not line or not (path := self._path(physical.artifact_location)):
            return None
        names = (logical.name for logical in place.logical_locations if logical.kind == "function")
        function = bare_name(next(names, "").encode()) if place.logical_locations else None
        if path == NO_FILE:
            return finding(None, 0, 0, message, rule, level, function)
        found = finding(path, line, positive(region and region.start_column), message, rule, level, function)
        source = _source_line(physical, line)
        return found._replace(detail=found.detail._replace(source=source)) if source else found

    def _path_of(self, location: ArtifactLocation) -> str:
        if not location.uri and (artifact := _item(self._run.artifacts, location.index)):
            location = artifact.location
        path, bases = path_in_uri(location.uri.encode()), self._run.original_uri_base_ids
        for _ in range(_BASES_FOLLOWED):
            if not path or path[1:2] == b":" or not (base := bases.get(location.uri_base_id or "")):
                break
            path, location = posixpath.normpath(posixpath.join(path_in_uri(base.uri.encode()), path)), base
        return path_of(path)


def _source_line(physical: PhysicalLocation, line: int) -> bytes:
    """From the snippet of a region that holds the whole line. Empty if there is none."""
    for region in (physical.context_region, physical.region):
        if region and region.snippet and region.start_line and region.start_line <= line:
            ends_in_line = region.end_column is not None and (region.end_line or region.start_line) <= line
            if (region.start_column or 1) == 1 and not ends_in_line:
                skipped = line - region.start_line
                return "".join(region.snippet.text.split("\n")[skipped : skipped + 1]).encode().rstrip()
    return b""


def _unescaped(text: bytes) -> bytes:
    """SARIF doubles every brace of a message. Many tools do not, and a single brace shows that this is one of them."""
    unpaired = _DOUBLED_BRACE.sub(b"", text)
    return text if b"{" in unpaired or b"}" in unpaired else _DOUBLED_BRACE.sub(rb"\1", text)


def _item(items: Sequence[T] | None, index: int) -> T | None:
    return items[index] if items and 0 <= index < len(items) else None


def _words(message: Message, *tables: dict[str, Message]) -> bytes:
    """A message's text, or the one that its id names in one of `tables`, with its arguments put in."""
    if message.text and not message.arguments:
        return _unescaped(message.text.encode())
    text = message.text or next((table[message.id].text for table in tables if message.id in table), message.id)
    arguments = {b"%d" % at: str(word).encode() for at, word in enumerate(message.arguments)}
    return _PLACEHOLDER.sub(lambda mark: mark[2] or mark[3] or arguments.get(mark[1], mark[0]), text.encode())
