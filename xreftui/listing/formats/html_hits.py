"""Finds the hits in the markup of an OpenGrok or Kythe CS page. Imports the HTML library, so import it late."""

from urllib.parse import unquote_to_bytes

from selectolax.lexbor import LexborHTMLParser, LexborNode

from xreftui.listing.formats import opengrok_page as page
from xreftui.listing.formats.json_values import positive
from xreftui.listing.formats.kythe import HEADINGS
from xreftui.listing.lines import NO_BREAK_SPACE
from xreftui.listing.shapes import path_of, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import Kind, Row, decode

_OPENGROK_LINK = pattern(rb"(?:.*?/)??(?:xref|more)(/[^?#]*+)")
_KYTHE_LINK = pattern(rb"(?:\w++://[^/]*+)?/?([^?#]*+)")
_SCOPE = pattern(rb"in (.+)\(\)\Z")


def read_page(markup: bytes, sink: Sink, only: str | None) -> bool:
    """Whether the page is from a known producer (or from `only`). Its rows go to the sink."""
    tree = LexborHTMLParser(decode(page.join_surrogates(markup.replace(NO_BREAK_SPACE, b" "))))
    for name, mark, read in (
        ("opengrok", "a.s > span.l, .pagetitle, #whole_header ~ h3.error", _read_opengrok),
        ("kythe", "a > span.lines, span.mref", _read_kythe),
    ):
        if only in (None, name) and tree.css_first(mark):
            sink.format(name)
            read(tree, sink)
            return True
    return False


def _read_opengrok(tree: LexborHTMLParser, sink: Sink) -> None:
    for title in tree.css(".pagetitle"):
        page.note_title(_words(title), sink)
    if (heading := tree.css_first("#results > h3, h3.error")) and page.ERROR.match(_words(heading)):
        page.note_error(_words(tree.css_first("h3 + p") or heading), sink)
    if (body := tree.body) and page.NO_HITS.search(_words(body)):
        sink.no_hits = True
    for link in tree.css("a[href]"):
        target = _OPENGROK_LINK.match(_href(link))
        path = _path(target[1]) if target else None
        if link.attributes.get("class") == "s":
            # Other rows are context. A match that runs past a line's end leaves its `b` open around the next row.
            in_match = bool(link.css_first("b")) or (link.parent is not None and link.parent.tag == "b")
            if in_match and (hit := _hit(link, "span.l", sink)):
                sink.add(Row(path, *hit, *_scope_and_kind(link)))
        elif b"/more/" in _href(link) and link.text().lstrip().startswith("[all"):
            page.note_more_hits(path, sink)
    for cell in tree.css("td.f"):
        name = cell.css_first("a[href]")
        if name and cell.parent and not cell.parent.css_first("a.s") and (file := _OPENGROK_LINK.match(_href(name))):
            page.note_no_line(_path(file[1]), sink)


def _scope_and_kind(link: LexborNode) -> tuple[str | None, Kind]:
    """Both follow the hit's link, before the next line break."""
    function, tag = None, None
    node = link.next
    while node and node.tag != "br" and not (node.tag == "a" and node.attributes.get("class") != "scope"):
        if node.tag == "a" and (scope := _SCOPE.match(_words(node))):
            function = decode(scope[1])
        elif node.tag == "i":
            tag = _words(node)
        node = node.next
    return function, page.kind_of(tag)


def _read_kythe(tree: LexborHTMLParser, sink: Sink) -> None:
    kind = Kind.UNKNOWN
    for node in tree.css("h1, a[href]"):
        if node.tag == "h1":
            kind = HEADINGS.get(_words(node), Kind.UNKNOWN)
        elif (target := _KYTHE_LINK.match(_href(node))) and (hit := _hit(node, "span.lines", sink)):
            sink.add(Row(_path(target[1]) or None, *hit, None, kind))


def _hit(link: LexborNode, number_selector: str, sink: Sink) -> tuple[int, bytes] | None:
    """The line number and text in a hit's link."""
    label = link.css_first(number_selector)
    number = label and positive(label.text())
    if not label or not number:
        return None
    sink.matches(bold.text().encode() for bold in link.css("b"))
    text = link.text().partition(label.text())[2].encode().replace(NO_BREAK_SPACE, b" ").replace(b"\n", b" ")
    return number, text.removeprefix(b" ").rstrip()


def _words(node: LexborNode) -> bytes:
    return " ".join(node.text().split()).encode()


def _href(link: LexborNode) -> bytes:
    return (link.attributes.get("href") or "").encode()


def _path(quoted: bytes) -> str:
    return path_of(unquote_to_bytes(quoted))
