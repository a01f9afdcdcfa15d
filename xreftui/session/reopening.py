"""Reopening a review from its marks file: its searches again, and every other row that is marked.

The file may come from anyone. Its commands and servers are only offered, and its listings must lie in the checkout.
"""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import msgspec

from xreftui.anchor.quotes import SourceLines
from xreftui.checkout.paths.root import Checkout, default_root, prefix_of
from xreftui.checkout.paths.words import plain_text
from xreftui.listing.batch import Batch
from xreftui.listing.sources import FileSource
from xreftui.model.errors import XreftuiError
from xreftui.model.question import Place, Question, Relation
from xreftui.model.reference import Detail, Row
from xreftui.review.entry import Identity
from xreftui.review.location import marks_folder
from xreftui.review.marks_file import MarksFile
from xreftui.runtime.files import current_directory
from xreftui.runtime.programs import repositories_around
from xreftui.session.answers import UnreferencedFeed
from xreftui.session.feeds import Feed, FeedRun, ListingFeed
from xreftui.session.indexing import FunctionsFeed
from xreftui.session.searches import Walk, affected_feed, question_feed
from xreftui.session.workspace import Workspace

if TYPE_CHECKING:
    from xreftui.review.review import Review


class _Search(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One source of a review's rows. Paths start at the top of the checkout."""

    root: str | None = None  # that top, unless the marks file lies in it
    folder: str = ""  # the root that it had, or for a record of nothing else, the folder that it was run in
    symbol: str | None = None
    relation: Relation = Relation.REFERENCES
    at: Place | None = None
    depth: Annotated[int, msgspec.Meta(ge=0)] | None = None
    to: str | None = None
    without: tuple[str, ...] = ()
    via: tuple[str, ...] = ()
    avoid: tuple[str, ...] = ()
    affected: str | None = None  # a revision
    unreferenced: str | None = None
    excepted: tuple[str, ...] = msgspec.field(default=(), name="except")
    functions: str | None = None
    listing: str | None = None
    command: str | None = None
    remote: str | None = None  # the server that was asked; it is only shown, never contacted

    @property
    def walk(self) -> Walk:
        return Walk(self.depth, self.to, self.without, self.via, self.avoid)


class Reopened(NamedTuple):
    feeds: list[Feed]
    checkout: Checkout | None
    commands: tuple[str, ...]  # to be run only on the user's word


def reopen(workspace: Workspace, path: Path, root: Path | None, find_root: bool, own: bool = False) -> Reopened:
    """`own` says that the user is marking in this file already."""
    marks, marked = MarksFile(path), MarkedFeed(path.name)
    marks.refresh()
    if marks.fault and not marks.places:
        raise XreftuiError(marks.fault)
    searches = [search for fields in marks.searches.values() if (search := _understood(fields, marked))]
    here = current_directory()
    around = (*repositories_around(path.resolve().parent), *(repositories_around(here) if here else ()))
    recorded = [Path(search.root) for search in searches if search.root and os.path.isdir(search.root)]
    recorded = [top for top in recorded if not any(other in top.parents for other in recorded)]
    # Someone else's file may name their own copy of the checkout, so the user's comes first.
    own = own or path.resolve().is_relative_to(marks_folder().resolve())
    roots = [*(top for top in recorded if own or (here and here.is_relative_to(top))), *around, *recorded]
    if not searches and not any(place.from_top for place in marks.places):  # as in version 1: only its paths can tell
        roots[:0] = filter(None, [default_root([place.path for place in marks.places if place.path][:20], path.parent)])
    if searches and all(search.remote and not search.root for search in searches):
        find_root = False  # a checkout is then looked for as for a listing
    root = root or (next(iter(roots), here) if find_root else None)
    searches = [_in_todays_folder(_from_root(search, root), root, marked) for search in searches] if root else searches
    checkout = Checkout(root, [search.folder for search in searches]) if root else None
    feeds: list[Feed] = []
    questions: dict[tuple[Relation, Place | None, Walk, str], list[str]] = {}
    for search in searches:
        if search.listing:
            file = Path(root or "", search.listing)
            if os.path.isfile(file) and (own or (checkout and checkout.absolute(search.listing))):
                feeds.append(ListingFeed(FileSource(file)))
            else:
                marked.warnings.append(f"its listing {search.listing} is not in the checkout; name it to open it too")
        elif search.remote and not workspace.remote:
            said = f"only its marked rows are shown; it was asked of {search.remote}, which needs your --remote"
            marked.warnings += {said}.difference(marked.warnings)
        elif checkout and search.unreferenced is not None:
            feeds.append(UnreferencedFeed(workspace.analysis_of(checkout), search.unreferenced, search.excepted))
        elif checkout and search.affected is not None:
            feeds.append(affected_feed(workspace, checkout, search.affected, search.walk))
        elif checkout and search.functions is not None:
            feeds.append(FunctionsFeed(workspace.analysis_of(checkout), search.functions))
        elif search.symbol and not any(_covers(other, search) for other in searches):
            questions.setdefault((search.relation, search.at, search.walk, search.folder), []).append(search.symbol)
    for (relation, place, walk, folder), names in questions.items() if checkout or workspace.remote else ():
        question = Question(tuple(dict.fromkeys(names)), relation, place)
        feeds.append(question_feed(workspace, checkout or Checkout(Path("/")), question, walk, folder))
    commands = {
        search.command
        if (start := Path(root or "", search.folder)) == here
        else f"cd {shlex.quote(str(start))} && {search.command}": 0
        for search in searches
        if search.command
    }
    return Reopened([*feeds, marked], checkout, tuple(commands))


def _understood(fields: dict[str, Any], marked: "MarkedFeed") -> _Search | None:
    try:
        return msgspec.convert(fields, _Search)
    except (msgspec.ValidationError, UnicodeError) as error:
        marked.warnings.append(f"a search that it records cannot be repeated: {error}")
        return None


def _from_root(search: _Search, root: Path) -> _Search:
    """Outside a repository, a search may have been made in a subfolder before the folder around it was a root."""
    if not search.root or not (prefix := prefix_of(Path(search.root), root)) or repositories_around(root):
        return search

    def rebased(path: str | None) -> str | None:
        return None if path is None else os.path.join(prefix, path).removesuffix("/")

    return msgspec.structs.replace(
        search,
        folder=prefix + search.folder,
        at=search.at and search.at._replace(path=prefix + search.at.path),
        unreferenced=rebased(search.unreferenced),
        functions=rebased(search.functions),
        listing=rebased(search.listing),
    )


def _in_todays_folder(search: _Search, root: Path, marked: "MarkedFeed") -> _Search:
    """A folder that has gone may have been renamed, so the one around it is searched: its rows must not seem done."""
    folder = search.folder
    while folder and not os.path.isdir(root / folder):
        folder = folder[: folder.rfind("/", 0, -1) + 1]
    if folder != search.folder and (search.symbol or search.listing or search.command):
        marked.warnings.append(f"{search.folder} is no longer there, so {folder or 'the whole checkout'} is searched")
    return msgspec.structs.replace(search, folder=folder)


def _covers(wide: _Search, narrow: _Search) -> bool:
    same = (wide.symbol, wide.relation, wide.at, wide.walk) == (narrow.symbol, narrow.relation, narrow.at, narrow.walk)
    return same and wide.folder != narrow.folder and narrow.folder.startswith(wide.folder)


class MarkedFeed(Feed):
    """The marked rows that no other feed gives. They are placed like any listing's, so some may be gone."""

    streams = False

    def __init__(self, name: str) -> None:
        self.name = name
        self.warnings: list[str] = []

    def why_empty(self, run: FeedRun) -> str:
        return f"{self.name}: nothing is marked"

    def run(self, run: FeedRun) -> None:
        run.warnings += self.warnings

    def finish(self, run: FeedRun, checkout: Checkout | None, review: "Review") -> None:
        (listing,), store = run.listings, run.store
        binder = review.binder(listing)
        by_path: dict[str | None, list[Identity]] = {}
        for entry in binder.absent(every=True) if not listing.count else ():
            place = entry.identity.place
            today = binder.moves.local_today(place) if binder.moves else None
            by_path.setdefault(place.path if today is None else today, []).append(entry.identity)
        for path, identities in sorted(by_path.items(), key=lambda item: item[0] or ""):
            source = SourceLines(plain_text((checkout and path and checkout.read(path)) or b""), stripped=False)
            pins: dict[tuple[int, bytes], list[Identity]] = {}
            for identity in identities:
                pins.setdefault(_quotation(identity, source), []).append(identity)
            rows = [_row(path, line, text, pins[line, text][0]) for line, text in sorted(pins)]
            refs = store.append(listing, Batch.from_rows(rows))
            binder.pinned[store.file_of(refs.start)] = {
                ref: pins[row[1:3]] for ref, row in zip(refs, rows, strict=True)
            }
            listing.symbols = tuple(sorted({*listing.symbols, *(word for each in identities for word in each.symbols)}))


def _row(path: str | None, line: int, text: bytes, identity: Identity) -> Row:
    if not identity.finding:
        return Row(path, line, text, identity.function)
    rule, severity, source, _ = identity.finding
    quoted = source.encode("utf-8", "replace")
    detail = Detail(is_message=True, rule=rule or None, severity=severity or None, source=quoted or None)
    return Row(path, line, text, identity.function, detail=detail)


def _quotation(identity: Identity, source: SourceLines) -> tuple[int, bytes]:
    """The likeliest line that has the marked text, as the source spells it; else the line as it was marked."""
    text = identity.spaced.encode("utf-8", "replace")
    if identity.finding:
        return identity.line or 1, text
    if not (twins := source.twins(text)):
        return identity.line or identity.file_order, text
    nearest = min(twins, key=lambda twin: abs(twin - identity.line))
    line = twins[identity.file_order - 1] if len(twins) == identity.file_alike else nearest
    return line, source.text(line)
