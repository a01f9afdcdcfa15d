"""Finds the file that `require` loads. That binds no name, since all constants and methods are shared."""

import posixpath

from xreftui.semantics.entities import File
from xreftui.semantics.program import Program
from xreftui.semantics.resolution import Resolution, one_of, one_symbol, outside

_LOAD_PATH = ("lib", "test", "spec", "")  # the folders that RubyGems, Rake and RSpec put on it


def required_file(program: Program, file: File, spelling: str) -> Resolution:
    name, parts = f"{spelling}.rb", file.path.split("/")[:-1]
    folders = ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]
    roots = [posixpath.join(folder, root) for folder in folders for root in _LOAD_PATH if root or not folder]
    paths = (posixpath.normpath(posixpath.join(root, name)) for root in ([file.folder] if name[0] == "." else roots))
    if required := next(program.files_among((path for path in paths if path in program.paths), "ruby"), None):
        return one_symbol([required.entity(0)])
    elsewhere = [path for path in program.paths_named(posixpath.basename(name)) if path.endswith(f"/{name}")]
    modules = [other.entity(0) for other in program.files_among(elsewhere, "ruby")]
    return one_of(modules, f"whether the load path leads to `{name}`") if modules else outside()
