"""Go."""

from xreftui.languages.conventions import Conventions

CONVENTIONS = {
    "go": Conventions(exits=r"return|goto|panic(?=\()", called_unasked="main|init|(Test|Benchmark|Example|Fuzz).*")
}
