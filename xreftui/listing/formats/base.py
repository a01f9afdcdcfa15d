"""What a format must provide."""

from xreftui.listing.lines import Line, Window
from xreftui.listing.sink import Sink


class Format:
    """Reads the lines of one producer.

    Looking ahead in the window may raise Undecided, and the call is then repeated when another line has arrived.
    So `opens` changes nothing, and `read` changes nothing until it has done its looking.
    """

    in_document = False  # true while every line belongs to this format, whatever it looks like
    in_logs = False  # true if its lines may follow a log's timestamps
    named_on_opening = True  # false for a format that tells the sink its name once it knows it

    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        self.name = name
        self.sink = sink
        self.forced = forced  # the user named this format

    def opens(self, line: Line, window: Window) -> bool:
        """Whether `line` is evidence enough that this format starts here."""
        raise NotImplementedError

    def read(self, line: Line, window: Window) -> bool:
        """Give the line's rows to the sink. False means that the line is not of this format."""
        raise NotImplementedError

    def absorb(self, lines: bytes, first: int) -> int:
        """Take many whole lines at once, just as `read` would, and say how many bytes. `first` numbers the first."""
        return 0

    def close(self) -> None:
        """The input has ended, or another listing begins."""
