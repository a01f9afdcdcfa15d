"""A review as a SARIF 2.1.0 log. Each reference is a result, and a finding's notes are its related locations.

GitHub refuses a whole log if one result has no file or no message, so each has both.
"""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TextIO
from urllib.parse import quote

from xreftui import __version__
from xreftui.model.reference import Change, Reference
from xreftui.model.sarif_names import NO_FILE, OWN_NAME

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_BASELINE = {Change.NEW: "new", Change.REMAINING: "unchanged", Change.FIXED: "absent"}
_ROOT = "SRCROOT"
_NO_TEXT = "(no text)"


def write_sarif(references: Iterable[tuple[Reference, str | None]], root: Path | None, out: TextIO) -> None:
    """Each reference comes with its line in the checkout. Results are written as they are made, one a line."""
    run = {
        "tool": {"driver": {"name": OWN_NAME, "version": __version__}},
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
            note = {"id": len(related), "message": _message(reference), "properties": _review(reference)}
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
        message=_message(reference),
        locations=[location],
        baselineState=_BASELINE.get(reference.change),
        properties=_review(reference),
    )


def _review(reference: Reference) -> dict[str, Any]:
    status, detail = reference.status.label, reference.detail
    return _known(mark=reference.mark.label, note=reference.note, status=status, trace=detail.trace, depth=detail.depth)


def _message(reference: Reference) -> dict[str, str]:
    """A single brace would start a placeholder."""
    escaped = reference.text.replace("{", "{{").replace("}", "}}")
    return {"text": escaped if escaped.strip() else _NO_TEXT}


def _location(reference: Reference, source: str | None) -> dict[str, Any]:
    function = _known(name=reference.function, fullyQualifiedName=reference.qualified_function, kind="function")
    if path := reference.best_path:
        physical = {"artifactLocation": _artifact(path, reference)} | _regions(reference, source)
    else:
        first_line = _known(startLine=1, snippet=_quotation(reference))
        physical = {"artifactLocation": {"uri": NO_FILE}, "region": first_line}
    return _known(physicalLocation=physical, logicalLocations=[function] if reference.function else None)


def _artifact(path: str, reference: Reference) -> dict[str, str]:
    if reference.current_path:
        return {"uri": quote(path, errors="surrogateescape"), "uriBaseId": _ROOT}
    uri = quote(path.replace("\\", "/"), errors="surrogateescape")
    is_absolute = path.startswith("/") or path[1:3] in (":\\", ":/")
    return {"uri": f"file:///{uri.lstrip('/')}" if is_absolute else uri}


def _regions(reference: Reference, source: str | None) -> dict[str, Any]:
    """A region runs from its column to the end of its line, and its context must be larger than that."""
    if not (line := reference.best_line):
        return {}
    region = _known(startLine=line, startColumn=reference.column, snippet=_quotation(reference))
    if source is None:
        return {"region": region}
    if (reference.column or 1) > 1:
        return {"region": region, "contextRegion": {"startLine": line, "snippet": {"text": source}}}
    return {"region": {"snippet": {"text": source}} | region}


def _quotation(reference: Reference) -> dict[str, str] | None:
    """The source text that a reference has. A finding has only words about it, and a bare place has nothing."""
    is_bare_place = reference.detail.borrows_text and not reference.text
    return None if reference.detail.is_message or is_bare_place else {"text": reference.text}


def _known(**fields: object) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
