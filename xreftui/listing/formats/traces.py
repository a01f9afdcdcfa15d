"""Stack traces. Each frame is a row that carries its depth and its trace's message.

Beside the engine's groups: `title` starts a trace and is its message, and `subtitle` is that only if no title awaits
its frames. `first` starts a trace too, and `end` ends one. `held` frames wait for a `verdict`, since Python gives the
message last. `top` is a frame that comes before the trace proper, and `places` are several frames on one line.
"""

from typing import ClassVar

from xreftui.listing.formats import table
from xreftui.listing.formats.signatures import bare_name
from xreftui.listing.formats.table import COLUMN, FILE, LINE, PLACE, Fields, Rule, context, furniture, row
from xreftui.listing.shapes import NUMBER, path_in_uri, pattern
from xreftui.listing.sink import Sink
from xreftui.model.reference import POSSIBLE, Row, decode

_PLACE = PLACE + rb"(?::%s)?" % COLUMN
_NUMBERED = rb"#(?:(?P<first>0)|\d++) ++"
_KERNEL = rb"(?:(?P<doubt>\?) |(?P<top>RIP: \w++:|pc : ))?(?P<name>[A-Za-z_][\w.]*+)"
_OFFSET = rb"\+0x[\da-f]++/0x[\da-f]++"
_PLACES = pattern(rb"([^\s():]++):(%s)" % NUMBER)
_PYTHON_FRAME = rb'File "(?P<path>[^"]++)", line %s(?:,? in (?P<name>.+))?(?P<held>)' % LINE
_TITLE_CHARACTERS = 500

# Names and paths may both hold spaces and brackets, so the start of an absolute path is the surest place to part them.
_ROOTED = rb"(?:/|file://|[A-Za-z]:[\\/]|\\\\)"
_SANITIZER_FRAME = (
    _NUMBERED + rb"(?:0x[\da-f]++ (?:in )?)?(?P<name>.+?) (?P<path>%s):" + LINE + rb"(?::%s)?(?: \(.*\))?" % COLUMN
)
_NODE_PATH = _ROOTED + rb".*|(?=[^:]*[A-Za-z])\S+|[^:]+\.[cm]?[jt]sx?"
_NODE_PLACE = rb":%s:%s" % (LINE, COLUMN)
_NODE_END = rb"(?: \{|,)?"  # the error's properties follow, or the next error of a list


def _from_file_url(fields: Fields) -> Fields:
    """Node names an ES module by its URL, which may have a query."""
    path = fields["path"]
    return {"path": path_in_uri(path.partition(b"?")[0])} if path.startswith(b"file://") else {}


_PYTHON = (
    row(_PYTHON_FRAME, rb" (?![~^ ]++\Z)(?P<text>.+)"),
    row(_PYTHON_FRAME),
    furniture(rb"(?P<end>)(?:Exception Group )?(?:Traceback|Stack) \(most recent call last\):", sure=True),
    furniture(rb"(?P<end>)(?:The above exception was the direct|During handling of the above exception).*"),
    context(rb"(?P<verdict>[\w.<>]*[A-Z]\w*+(?:: .*)?|[\w.]+\.\w++: .*)(?P<end>)"),
    context(rb"[~^ ]++|Previous line repeated.*"),
)
_OTHERS = (
    # gdb and the sanitizers
    row(_NUMBERED + rb"(?:0x[\da-f]++ in )?(?P<name>.+?) \(.*\) at " + _PLACE),
    row(_SANITIZER_FRAME % (_ROOTED + rb"[^:]++")),
    row(_SANITIZER_FRAME % rb"[^\s:]++"),
    furniture(_NUMBERED + rb"(?:0x[\da-f]++ |<signal|\S+ (?:\(|<null>)).*(?P<placeless>)", sure=True),
    furniture(
        rb"(?:==\d++== ?)?(?P<title>(?:ERROR|WARNING): \w+Sanitizer: .*?)(?: on (?:unknown )?address .*)?", sure=True
    ),
    furniture(
        rb"(?P<title>(?:Program|Thread .*) (?:received|terminated with) signal .*|Thread \d++ \(.*\)):?", sure=True
    ),
    furniture(rb"(?P<subtitle>(?:.* by (?:main )?thread|.* created by|(?:Ind|D)irect leak of )\b.*):"),
    furniture(rb"SUMMARY: \w+Sanitizer.*|(?:\(gdb\) .*|0x[\da-f]++ is located .*|(?:READ|WRITE) of size .*|={20,})"),
    furniture(rb"(?:0x[\da-f]++ in |(?:Temporary b|B)reakpoint \d++, )?\S++ \(.*\) at \S+:\d++", rb"\d++\t.*"),
    # Go
    row(rb"(?P<name>[\w./@%*()\[\]-]+)\([^()]*+\)", rb" " + FILE + rb":%s(?: \+0x.*)?" % LINE),
    row(rb"created by (?P<name>\S++).*", rb" " + FILE + rb":%s(?: \+0x.*)?" % LINE),
    furniture(rb"(?P<title>(?:panic|fatal error): .*)"),
    furniture(rb"(?P<subtitle>goroutine \d++ .*\]):", sure=True),
    # Java and Node
    row(rb"at (?:\S*/)?(?P<package>(?:[\w$]++\.)*)[\w$]++\.(?P<name>[\w$<>-]++)\(" + _PLACE + rb"\)(?: ~?\[.*\])?"),
    furniture(rb"at (?:.+? \()?eval at .*:\d++:\d++\)?" + _NODE_END),  # its lines are in no file
    row(rb"at (?P<name>.+?) \((?P<path>%s.*)%s\)%s" % (_ROOTED, _NODE_PLACE, _NODE_END), mend=_from_file_url),
    row(rb"at (?P<name>[^()]+) \((?P<path>.+)%s\)%s" % (_NODE_PLACE, _NODE_END)),
    row(rb"at (?:async )?(?P<path>%s)%s%s" % (_NODE_PATH, _NODE_PLACE, _NODE_END), mend=_from_file_url),
    context(rb"at .*\)(?: ~?\[.*\])?|\.\.\. \d++ (?:more|common frames omitted)|Node\.js v.*|exit status \d++"),
    context(rb"\w++ = .*|No locals\.|No symbol table info.*"),
    furniture(rb"(?:%s|(?:file|node):\S+|<\w++>|\[\w++\]):\d++" % FILE, rb".*", rb" ?\^++", sure=True),
    furniture(
        rb'(?:Exception in thread "[^"]*+" |Uncaught )?(?P<title>(?:Caused by|Suppressed): .*'
        rb"|[\w$.]*(?:Error|Exception|Throwable)(?: \[\w++\])?(?::.*)?)"
    ),
    # Rust
    row(rb"thread '.* panicked at " + _PLACE + b":", rb" ?(?P<title>.+)", rb"note: run with .*(?P<end>)"),
    furniture(rb"thread '.* panicked at \S+:\d++:", rb" ?(?P<title>.+)", sure=True),
    furniture(rb"thread '.* panicked at '(?P<title>.*)', \S++", sure=True),
    furniture(rb"(?P<subtitle>[sS]tack backtrace):", sure=True),
    row(rb"\d++: ++(?:0x[\da-f]++ - )?(?P<name>[\w<].*)", rb" at " + _PLACE, sure=False),
    context(rb"\d++: ++(?:0x[\da-f]++ - )?[\w<][^;]*+|note: Some details are omitted.*"),
    # The kernel, decoded or not
    row(_KERNEL + rb"(?:%s)? \((?P<places>[^\s():]+\.\w++:\d.*)\)(?: \[?\w++\]?)?" % _OFFSET),
    row(_KERNEL + _OFFSET + rb" (?P<places>[^\s():]+\.\w++:\d++)"),
    row(_KERNEL + rb" (?P<places>[^\s():]+\.\w++:\d++) \[inline\]"),
    row(rb"(?P<text>" + _KERNEL + _OFFSET + rb")(?: \[.*\])?(?: \(\w\))?"),
    furniture(rb"(?P<subtitle>Call [Tt]race):", sure=True),
    furniture(
        rb"(?P<title>(?:BUG: |kernel BUG at |WARNING: CPU: |Kernel panic - |Unable to handle kernel |INFO: task "
        rb"|(?:Oops: )?general protection fault|UBSAN: ).*|(?:Allocated|Freed) by task \d++):?",
        sure=True,
    ),
    furniture(rb"</?(?:TASK|IRQ|NMI)>|-++\[ (?:cut here|(?P<end>end ))[^]]*+\]-++"),
)


class Traces(table.Table):
    rules: ClassVar[tuple[Rule, ...]] = (*_PYTHON, *_OTHERS)
    prefix = table.LOG_PREFIX + rb"|[|+] "  # the last as in Python's exception groups
    in_logs = True

    def __init__(self, name: str, sink: Sink, forced: bool) -> None:
        super().__init__(name, sink, forced)
        self._title = ""
        self._awaits = False  # the title has no trace yet
        self._depth = 0
        self._held: list[Row] = []
        self._verdict = ""

    def applies(self, rule: Rule, fields: Fields) -> bool:
        return not ("verdict" in fields and "end" in fields and not self._held)

    def interrupt(self) -> None:
        super().interrupt()
        self._release()

    def take(self, role: str, fields: Fields) -> None:
        title = fields.get("title") or (None if self._awaits else fields.get("subtitle"))
        if title or ("first" in fields and not self._awaits):
            self._begin(title or b"")
        if "placeless" in fields:
            self.sink.cause = "no references: the frames name no lines; build with -g, or symbolize the trace"
        self._verdict = self._verdict or decode(fields.get("verdict", b""))
        if role == "row" and (self._awaits or "top" not in fields):  # an oops repeats its top frame at the end
            self._awaits = "top" in fields
            self._frames(fields)
        if "end" in fields:
            self._begin(b"")

    def _begin(self, title: bytes) -> None:
        self._release()
        self._title, self._awaits, self._depth = decode(title), bool(title), 0

    def _frames(self, fields: Fields) -> None:
        places = [{"path": path, "line": line} for path, line in _PLACES.findall(fields.get("places", b""))] or [{}]
        for place in places:
            frame = table.row_of(fields | place)
            self._depth += 1
            detail = frame.detail._replace(depth=self._depth, certainty=POSSIBLE if "doubt" in fields else None)
            if "package" in fields:
                detail = detail._replace(other_paths=(f"**/{decode(fields['package']).replace('.', '/')}{frame.path}",))
            # The places before the last were inlined into the function that the line names.
            function = bare_name(fields.get("name", b"")) if place is places[-1] else None
            self._held.append(frame._replace(function=function, detail=detail))
        if "held" not in fields:
            self._release()

    def _release(self) -> None:
        message = ": ".join(filter(None, (self._title, self._verdict)))[:_TITLE_CHARACTERS] or "stack trace"
        for frame in self._held:
            self.sink.add(frame._replace(detail=frame.detail._replace(trace=message)))
        self._held, self._verdict = [], ""


class Pytest(Traces):
    """A failure's report quotes whole functions, so everything in it is context unless it is known to be more."""

    rules = (
        row(FILE + rb":%s: in (?P<name>\S++)(?P<held>)" % LINE, rb" (?P<text>.+)"),
        row(FILE + rb":%s: in (?P<name>\S++)(?P<held>)" % LINE),
        furniture(rb"=+ (?:FAILURES|ERRORS) =+", sure=True),
        furniture(rb"_{2,} (?P<title>[^_].*?|_.*[^_ ].*?) _{2,}"),
        furniture(rb"(?:=+ .* =+|\d++ (?:failed|passed|errors?)\b.* in [\d.]++s.*)(?P<end>)(?P<last>)"),
        furniture(rb"(?:FAILED|ERROR)? ?\S+\.py(?:::| - ).*|(?:\S+\.py )?[.FEsxX]++ ++\[ *+\d++%\]"),
        *_PYTHON[:4],
        Rule("context", (FILE + rb":%s:(?: \w++)?(?P<held>)" % LINE,), False),
        Rule("context", (FILE + rb":%s: (?P<title>.*)(?P<end>)" % LINE,), False),
        context(rb"E {2,}(?P<verdict>.*)|.*"),
    )
    prefix = table.LOG_PREFIX

    def applies(self, rule: Rule, fields: Fields) -> bool:
        return True

    def take(self, role: str, fields: Fields) -> None:
        super().take("row" if "line" in fields else role, fields)
