"""A review as a SARIF 2.1.0 log. Each reference is a result, and a finding's notes are its related locations."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from xreftui import __version__
from xreftui.model.reference import Change, Reference

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASELINE = {Change.NEW: "new", Change.REMAINING: "unchanged", Change.FIXED: "absent"}
_ROOT = "SRCROOT"


def write_sarif(references: Iterable[tuple[Reference, str | None]], root: Path | None, out: TextIO) -> None:
    """Each reference comes with its line in the checkout. Results are written as they are made, one a line."""
    run = {
        "tool": {"driver": {"name": "xreftui", "version": __version__}},
        "columnKind": "unicodeCodePoints",
        "originalUriBaseIds": {_ROOT: {"uri": root.as_uri().rstrip("/") + "/"}} if root else {},
        "results": [],
    }
    head, _, tail = json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}).rpartition("[]")
    out.write(head + "[")
    for at, result in enumerate(_results(references)):
        out.write(("," if at else "") + "\n" + json.dumps(result))
    out.write(f"\n]{tail}\n")


def _results(references: Iterable[tuple[Reference, str | None]]) -> Iterator[dict[str, Any]]:
    result: dict[str, Any] = {}
    for reference, source in references:
        location = _location(reference, source)
        if reference.detail.is_note and result.get("kind") == "fail":
            related = result.setdefault("relatedLocations", [])
            note = {"id": len(related), "message": {"text": reference.text}, "properties": _review(reference)}
            related.append(location | note)
            continue
        if result:
            yield result
        result = _result(reference, location)
    if result:
        yield result


def _result(reference: Reference, location: dict[str, Any]) -> dict[str, Any]:
    detail = reference.detail
    return _known(
        ruleId=detail.rule,
        kind="fail" if detail.is_message else "review",
        level=detail.severity if detail.is_message else "none",
        message={"text": reference.text},
        locations=[location] if location else [],
        baselineState=_BASELINE.get(reference.change),
        properties=_review(reference),
    )


def _review(reference: Reference) -> dict[str, Any]:
    status, detail = reference.status.label, reference.detail
    return _known(mark=reference.mark.label, note=reference.note, status=status, trace=detail.trace, depth=detail.depth)


def _location(reference: Reference, source: str | None) -> dict[str, Any]:
    function = _known(name=reference.function, fullyQualifiedName=reference.qualified_function, kind="function")
    logical = [function] if reference.function else None
    if not (path := reference.best_path):
        return _known(logicalLocations=logical)
    is_absolute = path.startswith("/") or path[1:3] in (":\\", ":/")
    uri = quote(path.replace("\\", "/") if not reference.current_path else path, errors="surrogateescape")
    line, quoted = reference.best_line, None if reference.detail.is_message else {"text": reference.text}
    physical = _known(
        artifactLocation=_known(
            uri=f"file:///{uri.lstrip('/')}" if is_absolute else uri,
            uriBaseId=_ROOT if reference.current_path else None,
        ),
        region=_known(startLine=line, startColumn=reference.column, snippet=quoted) if line else None,
        contextRegion={"startLine": line, "snippet": {"text": source}} if source is not None else None,
    )
    return _known(physicalLocation=physical, logicalLocations=logical)


def _known(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
