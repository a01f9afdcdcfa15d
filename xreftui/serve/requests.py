"""Each request of the language server protocol as a question to `analysis/`, and its answer in the protocol's terms."""

import os
from collections.abc import Iterator
from functools import cache
from typing import Any

from lsprotocol import types
from pygls.uris import from_fs_path, to_fs_path

from xreftui.analysis.analysis import Analysis
from xreftui.analysis.describing import Defined
from xreftui.analysis.places import question_at
from xreftui.model.errors import XreftuiError
from xreftui.model.languages import language_of
from xreftui.model.question import Hit, Inquiry, Place, Question, Relation
from xreftui.model.reference import POSSIBLE, Kind, Symbol
from xreftui.serve.positions import Positions

_MOST_SYMBOLS = 100  # of a search in the workspace
_MOST_HOVERED = 3
_DEFINING = (Kind.DEFINITION, Kind.DECLARATION, Kind.OVERRIDE)
_KINDS = {
    "function": types.SymbolKind.Function,
    "method": types.SymbolKind.Method,
    "constructor": types.SymbolKind.Constructor,
    "type": types.SymbolKind.Class,
    "extension": types.SymbolKind.Object,
    "interface": types.SymbolKind.Interface,
    "alias": types.SymbolKind.Class,
    "field": types.SymbolKind.Field,
    "enumerator": types.SymbolKind.EnumMember,
    "macro": types.SymbolKind.Constant,
    "namespace": types.SymbolKind.Namespace,
    "module": types.SymbolKind.File,
    "type_parameter": types.SymbolKind.TypeParameter,
}

At = Any  # the parameters of a request that has a document and a position


class Request:
    """One request. `uris` has the editor's own spelling of each open file, and under "" the path of the root."""

    def __init__(self, analysis: Analysis, inquiry: Inquiry, encoding: str, uris: dict[str, str]) -> None:
        self._analysis, self._inquiry, self._uris = analysis, inquiry, uris
        self._positions = cache(lambda path: Positions(analysis.text_of(path), encoding))
        self._outline = cache(lambda path: {defined.symbol: defined for defined in analysis.outline(path, inquiry)})

    # Places

    def definition(self, params: At) -> list[types.Location]:
        hits = self._hits(params, Relation.DEFINITIONS)
        return self._locations([hit for hit in hits if not hit.detail.via])

    def declaration(self, params: At) -> list[types.Location]:
        return self._locations(self._hits(params, Relation.DECLARATIONS)) or self.definition(params)

    def references(self, params: types.ReferenceParams) -> list[types.Location]:
        hits = [hit for hit in self._hits(params, Relation.REFERENCES) if hit.detail.certainty]
        return self._locations([hit for hit in hits if params.context.include_declaration or hit.kind not in _DEFINING])

    def implementation(self, params: At) -> list[types.Location]:
        question = self._question(params, Relation.DEFINITIONS)
        meant = self._analysis.definitions_meant(question, self._inquiry) if question else []
        is_type = any(defined.sort in ("type", "interface") for defined in meant)
        return self._locations(self._hits(params, Relation.DERIVED if is_type else Relation.OVERRIDES))

    def _hits(self, params: At, relation: Relation) -> list[Hit]:
        question = self._question(params, relation)
        return self._answer(question) if question else []

    def _answer(self, question: Question) -> list[Hit]:
        """The certain ones first."""
        hits = [hit for some in self._analysis.answer(question, self._inquiry) for hit in some]
        return sorted(hits, key=lambda hit: hit.detail.certainty == POSSIBLE)

    def _locations(self, hits: list[Hit]) -> list[types.Location]:
        """A location has no room for a doubt, so the user is told of those."""
        if possible := sum(hit.detail.certainty == POSSIBLE for hit in hits):
            because = hits[-1].detail.because or "what the name means"
            self._inquiry.warn(f"the last {possible:,} of {len(hits):,} are only possible: {because} is not known")
        return [types.Location(self._uri(hit.path), self._range(hit)) for hit in hits]

    # Hierarchies

    def prepare_call_hierarchy(self, params: At) -> list[types.CallHierarchyItem] | None:
        return [types.CallHierarchyItem(**item) for item in self._roots(params, Relation.CALLERS)] or None

    def incoming_calls(self, params: Any) -> list[types.CallHierarchyIncomingCall]:
        steps = self._steps(params.item, Relation.CALLERS)
        return [types.CallHierarchyIncomingCall(types.CallHierarchyItem(**item), ranges) for item, ranges in steps]

    def outgoing_calls(self, params: Any) -> list[types.CallHierarchyOutgoingCall]:
        steps = self._steps(params.item, Relation.CALLEES)
        return [types.CallHierarchyOutgoingCall(types.CallHierarchyItem(**item), ranges) for item, ranges in steps]

    def prepare_type_hierarchy(self, params: At) -> list[types.TypeHierarchyItem] | None:
        return [types.TypeHierarchyItem(**item) for item in self._roots(params, Relation.BASES)] or None

    def supertypes(self, params: Any) -> list[types.TypeHierarchyItem]:
        return [types.TypeHierarchyItem(**item) for item, _ in self._steps(params.item, Relation.BASES)]

    def subtypes(self, params: Any) -> list[types.TypeHierarchyItem]:
        return [types.TypeHierarchyItem(**item) for item, _ in self._steps(params.item, Relation.DERIVED)]

    def _roots(self, params: At, relation: Relation) -> Iterator[dict[str, Any]]:
        question = self._question(params, relation)
        for hit in self._analysis.roots(question, self._inquiry) if question else ():
            if hit.leads_to and hit.line:
                yield self._item(hit.leads_to, hit)

    def _steps(self, item: Any, relation: Relation) -> Iterator[tuple[dict[str, Any], list[types.Range]]]:
        """What lies outside the checkout has no place to be an item at."""
        path = self._path(item.uri)
        line, column = self._positions(path).place(item.selection_range.start)
        by_symbol: dict[Symbol, list[Hit]] = {}
        question = Question.about(Symbol(item.name, path, line, column), relation)
        for hit in self._answer(question) if item.kind != types.SymbolKind.File else ():
            if hit.leads_to and hit.leads_to.path:
                by_symbol.setdefault(hit.leads_to, []).append(hit)
        for symbol, hits in by_symbol.items():
            yield self._item(symbol, hits[0]), list(map(self._range, hits))

    def _item(self, symbol: Symbol, surest: Hit) -> dict[str, Any]:
        """Code outside any function stands as its file, at the line of the hit."""
        positions, (kind, lines) = self._positions(symbol.path), self._kind_and_lines(symbol, surest)
        name = positions.name_range(*symbol[2:]) if symbol.is_defined else self._range(surest)
        detail, via = surest.detail, f", via {surest.detail.via}" if surest.detail.via else ""
        doubt = f"possible{via}: {detail.because} is not known · " if detail.certainty == POSSIBLE else ""
        return {
            "name": symbol.name,
            "kind": kind,
            "uri": self._uri(symbol.path),
            "range": positions.lines_range(*lines) if lines else name,
            "selection_range": name,
            "detail": doubt + symbol.path,
        }

    def _kind_and_lines(self, symbol: Symbol, hit: Hit) -> tuple[types.SymbolKind, tuple[int, int] | None]:
        """A caller is the function around the hit, which spares making the outline of its file."""
        if not symbol.is_defined:
            return types.SymbolKind.File, None
        if (function := hit.function) and (hit.path, function.name_line) == (symbol.path, symbol.line):
            return types.SymbolKind.Function, (function.first_line, function.last_line)
        if defined := self._outline(symbol.path).get(symbol):
            return _kind_of(defined), (defined.first_line, defined.last_line)
        return types.SymbolKind.Function, None

    # Symbols

    def document_symbols(self, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
        path = self._path(params.text_document.uri)
        positions, outermost = self._positions(path), list[types.DocumentSymbol]()
        children: dict[Symbol | None, list[types.DocumentSymbol]] = {}
        for symbol, defined in self._outline(path).items():
            whole, name = (
                positions.lines_range(defined.first_line, defined.last_line),
                positions.name_range(*symbol[2:]),
            )
            entry = types.DocumentSymbol(
                defined.name, _kind_of(defined), whole, name, children=children.setdefault(symbol, [])
            )
            children.get(defined.parent, outermost).append(entry)
        return outermost

    def workspace_symbols(self, params: types.WorkspaceSymbolParams) -> list[types.SymbolInformation]:
        return [
            types.SymbolInformation(
                name=defined.name,
                kind=_kind_of(defined),
                location=types.Location(self._uri(path), self._positions(path).name_range(line, column)),
                container_name=defined.parent.name if defined.parent else None,
            )
            for defined in self._analysis.definitions_like(params.query, _MOST_SYMBOLS, self._inquiry)
            for _, path, line, column in [defined.symbol]
        ]

    def hover(self, params: At) -> types.Hover | None:
        question = self._question(params, Relation.DEFINITIONS)
        description = self._analysis.description(question, self._inquiry) if question else None
        if not (question and question.place and description and description.definitions):
            return None
        parts = [f"Only possible: {description.because} is not known."] if description.because else []
        for defined, signature, comment in description.definitions[:_MOST_HOVERED]:
            fence, (_, path, line, _) = "`" * max(3, signature.count("`") + 1), defined.symbol
            parts += (
                f"{fence}{language_of(path).name}\n{signature}\n{fence}",
                _as_text(comment),
                _as_text(f"{path}:{line}"),
            )
        if (more := len(description.definitions) - _MOST_HOVERED) > 0:
            parts.append(f"And {more:,} more.")
        content = types.MarkupContent(types.MarkupKind.Markdown, "\n\n".join(filter(None, parts)))
        return types.Hover(content, self._positions(question.place.path).name_range(*question.place[1:]))

    # Renaming

    def prepare_rename(self, params: At) -> types.PrepareRenamePlaceholder:
        question = self._question(params, Relation.REFERENCES)
        if not (question and question.place and self._analysis.description(question, self._inquiry)):
            raise XreftuiError("there is no name in code here")
        (word,), (path, line, column) = question.names, question.place
        if refusal := self._analysis.rename(question, word, self._inquiry).refusal:
            raise XreftuiError(refusal)
        return types.PrepareRenamePlaceholder(self._positions(path).range(line, column, len(word)), word)

    def rename(self, params: types.RenameParams, *, can_move_files: bool) -> types.WorkspaceEdit:
        if (question := self._question(params, Relation.REFERENCES)) is None:
            raise XreftuiError("there is no name in code here")
        changes, moves, refusal, other_words = self._analysis.rename(question, params.new_name, self._inquiry)
        if refusal or (moves and not can_move_files):
            raise XreftuiError(f"nothing was renamed: {refusal or f'this editor cannot move {moves[0].path}'}")
        edits: dict[str, list[types.TextEdit]] = {}
        for place, text in changes:
            word = other_words.get(place, question.names[0])
            span = self._positions(place.path).range(place.line, place.column, len(word))
            edits.setdefault(self._uri(place.path), []).append(types.TextEdit(span, text))
        if not moves:
            return types.WorkspaceEdit(changes=edits)
        documents = (
            types.TextDocumentEdit(types.OptionalVersionedTextDocumentIdentifier(uri), edits[uri]) for uri in edits
        )
        renames = (types.RenameFile(self._uri(path), self._uri(new_path)) for path, new_path in moves)
        return types.WorkspaceEdit(document_changes=[*documents, *renames])

    # Between the two ways to name a place

    def _question(self, params: At, relation: Relation) -> Question | None:
        path = self._path(params.text_document.uri)
        place = Place(path, *self._positions(path).place(params.position))
        return question_at(self._analysis.text_of(path), place, relation, or_before=True)

    def _path(self, uri: str) -> str:
        if (path := path_of(self._analysis, uri)) is None:
            raise XreftuiError(f"{uri} is outside {self._analysis.index.checkout.root}")
        return path

    def _uri(self, path: str) -> str:
        return self._uris.get(path) or from_fs_path(f"{self._uris['']}/{path}") or path

    def _range(self, hit: Hit) -> types.Range:
        return self._positions(hit.path).name_range(hit.line, hit.column)


def path_of(analysis: Analysis, uri: str) -> str | None:
    """From the root; None for what lies outside it. The file need not be there yet."""
    path = to_fs_path(uri) if uri.startswith("file:") else None
    root, real = (
        os.path.join(analysis.index.checkout.root, ""),
        os.path.realpath(path) if path and "\0" not in path else "",
    )
    return real.removeprefix(root) if real.startswith(root) else None


def _kind_of(defined: Defined) -> types.SymbolKind:
    return _KINDS.get(defined.sort, types.SymbolKind.Variable)


def _as_text(text: str) -> str:
    """A comment may be Markdown, but may bring no link, image or HTML."""
    return text.replace("<", "\\<").replace("[", "\\[")
