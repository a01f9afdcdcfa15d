"""OpenGrok pages as text: one file's page, the search page, or hits alone.

A hit reads `LINE TEXT[  in NAME()][  TAG]`. Many ways of copying shrink those gaps to one space, which code and
comments can imitate, so a narrow gap counts only where the line or its page bears it out.
"""

from xreftui.listing.formats import opengrok_page as page
from xreftui.listing.formats.base import Format
from xreftui.listing.formats.lost_newlines import has_plain_break, split_rows
from xreftui.listing.formats.numbered import ROW, code_rows, cut_scope, has_scope, is_mostly_scoped, is_search
from xreftui.listing.lines import Line, Window
from xreftui.listing.report import ListingError
from xreftui.listing.shapes import NUMBER, could_be_path, path_of, pattern
from xreftui.model.languages import is_prose, language_of
from xreftui.model.reference import Row, decode

TAGS = frozenset(
    b"alias annotation argument class const constant constructor enum enumConstant enumerator externvar field func "
    b"function header implementation interface label local macro macroparam member method module namespace package "
    b"parameter property prototype struct subroutine trait type typedef union var variable".split()
)
_TAIL_BYTES = 1000  # a scope and a tag fit in this
_TAG = pattern(rb" ([a-zA-Z]++)(?: in [^\s()]++)?\Z")
_IN_KIND = pattern(rb" in [a-z]++:\w")  # `method in class:Pool`
_COMMENT = pattern(rb"\A\s*+(?:\*[\s/]|\*\Z|#\s|--)|//|/\*(?!.*\*/)")
_ALL_COMMENT = pattern(rb"\s*+(?:\*\s|//)")
_FOR = pattern(rb"\bfor\b[^;]*\Z")
_DEFINES = pattern(rb"\s*+(?:(#\s*+define\s)|(?:async def|def|class)\s.*:\Z)")
_UNSCOPED = ("python", "go", "php", "javascript", "typescript", "ruby")  # OpenGrok knows no scopes there, or in prose

_XREF = pattern(rb"(?:Cross Reference|xref): ?(/.*?)(?: \(revision [^)]*+\))?\Z")
_TITLE = pattern(rb"Lines Matching\b|Searched .{0,2000}\(Results\s")
_FOLDER = pattern(rb"(/(?:[^\t]*?/)?)(?: +- .*)?\Z")
_FILE = pattern(rb"(?:H\s*+)?(?:A\s*+)?D\s++(\S.{0,255}?)(?:\s++(\d++(?: .*)?))?\Z")
_MORE = pattern(rb"\[all ?(?:\.\.\.|\xe2\x80\xa6|\x85)\]\Z")
_FOOTER = pattern(rb"served by\b|Last Index Update|Indexes created|Completed in \d")
_MENU_WORDS = (
    rb"(?:\xe2\x80\xa2|[*|\[\]\s_]|Home|History|Annotate|Raw|Download|Search|Line#|Scopes#|Navigate#?|Help|Clear"
    rb"|current directory|only in \S++|Sort by|last modified time|relevance|path|\{?OpenGrok)++"
)
_MENU = pattern(_MENU_WORDS + rb"\Z")

# Pages that lost their newlines.
_ONE_LINE_PAGE = pattern(
    rb"(?P<top>(?:(?:Cross Reference|xref):|Home).{0,2000}? )?"
    rb'(?P<title>Lines Matching(?: ++(?!%s )(?:"[^"]{0,400}+"|\S)++){1,50}+) ++(?P<hits>%s .*)' % (NUMBER, NUMBER)
)
_XREF_IN_TOP = pattern(rb"(?:Cross Reference|xref): ?(/.*?)(?: \(revision .*| %s\Z| *+\Z)" % _MENU_WORDS)
_FOOTER_AFTER_HITS = pattern(rb" (?:served by \{?OpenGrok|Last Index Update:|Indexes created )")
_ONE_LINE_SEARCH = pattern(rb"(?>.{0,2000}?\(Results\s[^)]{1,40}\).{0,400}? /).{0,1024}?\sD\s")
_SLIDER = pattern(rb"[\d\s<>.]++\Z")
_LINK_NUMBERS = pattern(rb"\[\d++\](?:/\S*/\Z|H \[\d|Home\Z)")
_UNSAFE = "this OpenGrok page was dumped by {}; save it as HTML, or use lynx -dump -nolist -width=1000"


class OpenGrok(Format):
    path: str | None = None
    started = False  # whether there has been a hit
    last_line = 0
    gap = 0  # the spaces before a scope on this page; 0 until it shows
    title: bytes | None = None
    folder: bytes | None = None  # set on the search page only

    def opens(self, line: Line, window: Window) -> bool:
        text = line.text
        if _XREF.match(text) or _TITLE.match(text) or page.NO_HITS.match(text) or _LINK_NUMBERS.match(text):
            return True
        if _ONE_LINE_PAGE.match(text):
            return True
        if text.startswith((b"Home", b"Sort by")) and _MENU.match(text):
            return any(_TITLE.match(later.text) or page.ERROR.match(later.text) for later in window.ahead())
        if _FOLDER.match(text):
            return bool(_FILE.match(window.following()))
        if file := _FILE.match(text):
            return (
                bool(file[2])
                and b"\t" in text
                and b"." in file[1]
                and text.startswith((b"H A D", b"H D", b"HD", b"D\t"))
            )
        return bool(code_rows(line, window)) and is_search(line, window, self.sink)

    def read(self, line: Line, window: Window) -> bool:
        text = line.text
        if self.folder is not None and _SLIDER.match(text):
            return True
        if text[:1].isdigit():
            return self._hit(text, window) if self.last_line else self._first_hits(text, window)
        if one_line := _ONE_LINE_PAGE.match(text):
            self._one_line_page(one_line["top"] or b"", one_line["title"], one_line["hits"])
        elif xref := _XREF.match(text):
            self._start(path_of(xref[1]), None)
        elif _TITLE.match(text):
            page.note_title(text[: _TAIL_BYTES * 4], self.sink)
            if _ONE_LINE_SEARCH.match(text):
                raise ListingError("this OpenGrok search page has lost its line breaks; save it as HTML")
            if text.startswith(b"Searched"):
                self._start(None, b"")
                self.gap = 1
            else:
                self.title = text
        elif _MORE.match(text):
            page.note_more_hits(self.path, self.sink)
        elif _FOOTER.match(text):
            self._start(None, None)
        elif page.NO_HITS.match(text):
            self.sink.no_hits = True
        elif page.ERROR.match(text) and not self.started:
            page.note_error(window.following(), self.sink)
        elif _LINK_NUMBERS.match(text):
            raise ListingError(_UNSAFE.format("lynx with link numbers and wrapped lines"))
        else:
            return bool(_MENU.match(text)) or self._search_row(text, window)
        return True

    def _start(self, path: str | None, folder: bytes | None) -> None:
        self.path, self.folder, self.last_line = path, folder, 0

    def _search_row(self, text: bytes, window: Window) -> bool:
        if (folder := _FOLDER.match(text)) and could_be_path(folder[1] + b"a"):
            self._start(None, folder[1])
            return True
        file = _FILE.match(text)
        if not file or not could_be_path(file[1]) or (self.folder is None and b"\t" not in text):
            return False
        self._start(path_of((self.folder or b"") + file[1]), self.folder or b"")
        self.gap = 1
        if not file[2]:
            page.note_no_line(self.path, self.sink)
        return not file[2] or self._hit(file[2], window)

    def _first_hits(self, text: bytes, window: Window) -> bool:
        """Read the first row, which holds all the others too if the page's newlines were lost."""
        rows = split_rows(text) if ROW.match(text) and not self.folder else []
        is_several = len(rows) > 1 and (is_mostly_scoped(rows[:-1]) or has_plain_break(rows))
        if not is_several or ROW.match(window.following()):
            return self._hit(text, window)
        self._hits_on_one_line(text)
        return True

    def _one_line_page(self, top: bytes, title: bytes, hits: bytes) -> None:
        if xref := _XREF_IN_TOP.search(top):
            self._start(path_of(xref[1]), None)
        page.note_title(title, self.sink)
        self._hits_on_one_line(hits)

    def _hits_on_one_line(self, text: bytes) -> None:
        footer = _FOOTER_AFTER_HITS.search(text, max(0, len(text) - _TAIL_BYTES))
        for row in split_rows(text[: footer.start()] if footer else text, self.sink.warn):
            self._hit((b"%d %s" % row).rstrip(), Window(final=True))

    def _hit(self, text: bytes, window: Window) -> bool:
        row = ROW.match(text)
        if not row:
            return False
        if self.folder and self.path is None:
            raise ListingError(_UNSAFE.format("w3m, which puts a file's name among its hits"))
        number = int(row[1])
        code, function, tag = self._split(b" " + (row[2] or b""), window)
        if number < self.last_line and self.path:
            self.sink.warn(f"Line numbers start again after {self.path}, so the file of those hits is unknown.")
            self._start(None, None)
        self.started, self.last_line = True, number
        self.sink.add(
            Row(self.path, number, code[1:].rstrip(), (function and decode(function)) or None, page.kind_of(tag))
        )
        return True

    def _split(self, text: bytes, window: Window) -> tuple[bytes, bytes | None, bytes | None]:
        """The code, the scope's name and the tag."""
        untagged, tag = _cut_tag(text)
        code, function = cut_scope(untagged)
        if function and self._is_scope(code, window):
            return code, function, tag
        if _ALL_COMMENT.match(untagged):  # which defines nothing
            return text, None, None
        if tag and (_is_wide(untagged) or (self.gap != 2 and _ends_definition(untagged, tag, text[len(untagged) :]))):
            return untagged, None, tag
        return text, None, None

    def _is_scope(self, code: bytes, window: Window) -> bool:
        gap = _gap_shown(code)
        if gap != 2 and self.path and (language_of(self.path).name in _UNSCOPED or is_prose(self.path)):
            return False
        if not gap and not self.gap:
            later = (cut_scope(_cut_tag(line.text)[0]) for line in window.ahead())
            gap = next((shown for text, function in later if function and (shown := _gap_shown(text))), 0)
            if not gap:
                return not _COMMENT.search(code[:_TAIL_BYTES]) and not _FOR.search(code[-_TAIL_BYTES:])
            self.gap = gap
        self.gap = gap or self.gap
        return self.gap == 1 or code.endswith(b" ")


def _cut_tag(text: bytes) -> tuple[bytes, bytes | None]:
    """`text` less what may be a tag and one space."""
    tag = _TAG.search(text, max(0, len(text) - _TAIL_BYTES))
    if not tag:
        return text, None
    # Every language adds kinds of its own, but any word that stands apart after a scope is one.
    rest = text[: tag.start()]
    return (rest, tag[1]) if tag[1] in TAGS or (rest.endswith(b"() ") and has_scope(rest[:-1])) else (text, None)


def _gap_shown(code: bytes) -> int:
    """The gap that a scope after `code` proves the page to have; 0 if those words could belong to `code`."""
    if code.endswith(b" "):
        return 2
    closed = code.endswith((b";", b"{", b"}", b",", b"*/")) and not _COMMENT.search(code[:_TAIL_BYTES])
    return int(closed)


def _is_wide(code: bytes) -> bool:
    """Whether `code` ends in exactly the other half of a two-space gap. Aligned code has wider ones."""
    return code.endswith(b" ") and not code.endswith(b"  ")


def _ends_definition(code: bytes, tag: bytes, tail: bytes) -> bool:
    """Whether `tag`, which starts the `tail` after `code`, can hardly be more code."""
    if _IN_KIND.search(tail):
        return True
    if defines := _DEFINES.match(code):
        return not defines[1] or tag == b"macro"
    return _gap_shown(code) == 1 and not code.endswith(b",")
