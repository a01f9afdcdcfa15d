"""What the spelling of a name, or of an import's path, says in Go."""

import re
from functools import cache

_STANDARD_ROOTS = """C archive bufio bytes cmp compress container context crypto database debug embed encoding errors
    expvar flag fmt go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices
    sort strconv strings structs sync syscall testing text time unicode unique unsafe weak"""
_STANDARD = frozenset(_STANDARD_ROOTS.split())


def is_exported(name: str) -> bool:
    return name[:1].isupper()


def is_standard(path: str) -> bool:
    return path.partition("/")[0] in _STANDARD


@cache
def assumed_name(path: str) -> str:
    """The name that a package has by custom: `yaml` for `a.org/go-yaml.v3`, `store` for `a.org/store/v2`."""
    last = re.sub(r"/v\d+$", "", path).rpartition("/")[2].removeprefix("go-")
    return re.split(r"\W", last)[0]
