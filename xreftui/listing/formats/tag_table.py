"""The `LINE FILE TEXT` columns that end a row of both `global -x` and `ctags -x`."""

from xreftui.listing.shapes import NUMBER, could_be_path, has_extension, is_simple_path, path_of
from xreftui.model.reference import Kind, Row

PLACE = rb" ++(%s) ++(\S.*)" % NUMBER
_FILE_WIDTH = 16  # the file is padded to this, and one space follows
_PATH_WORDS = 6


def row_at(number: bytes, rest: bytes, kind: Kind = Kind.UNKNOWN) -> Row | None:
    """The row whose file starts `rest`. Spaces in a name are not quoted, so it runs to the word with an extension."""
    words = rest.split(b" ", _PATH_WORDS)[:_PATH_WORDS]
    names = (b" ".join(words[:count]) for count in range(1, len(words) + 1))
    name = next((name for name in names if has_extension(name) and could_be_path(name)), None)
    if name is None or (b" " in name and not all(is_simple_path(word) for word in name.split(b" "))):
        name = words[0]
        if not is_simple_path(name) or not (b"/" in name or rest.startswith(name.ljust(_FILE_WIDTH + 1))):
            return None
    padded = name.ljust(_FILE_WIDTH) + b" "
    text = rest[len(padded) :] if rest.startswith(padded) else rest[len(name) + 1 :]
    return Row(path_of(name), int(number), text, None, kind)
