"""The one table of languages: what a file's name says about its content."""

import posixpath
import re
from typing import NamedTuple


class Language(NamedTuple):
    name: str  # as language servers know it
    extensions: str
    grammar: str = ""  # its entry in the tables of languages/
    colours: str = ""  # the language whose comments, strings and keywords are most like its own
    tagged: bool = False  # cscope, global or ctags commonly index it
    cscope: bool = False  # cscope reads it, and leaves its comments out of a listing
    clangd: bool = False
    calls: str = ""  # of one with no grammar: the grammars whose functions it can call
    interpreters: str = ""  # a pattern for those that the first line of a script may name


LANGUAGES = (
    Language("c", "c", "c", "c", tagged=True, cscope=True, clangd=True),
    # C++ is read so that nearly all C passes, so it takes the headers that may be either.
    Language("cpp", "h C H cc cpp cxx c++ cppm ixx hh hpp hxx h++ inl ipp tcc tpp", "cpp", "c", True, True, True),
    Language("cpp", "inc def", "", "c", tagged=True, cscope=True, clangd=True),  # fragments that macros give a meaning
    Language("cuda-cpp", "cu cuh", "cpp", "c", tagged=True, clangd=True),
    Language("objective-c", "m", "", "c", tagged=True, clangd=True),
    Language("objective-cpp", "mm", "", "c", clangd=True),
    Language("", "ino", "cpp", "c"),
    Language("", "l y s", "", "c", tagged=True, cscope=True),
    Language("", "td cl", "", "c"),
    Language("python", "py pyi pyw", "python", "python", tagged=True, interpreters="python"),
    Language("java", "java", "java", "java", tagged=True, cscope=True),
    Language("rust", "rs", "rust", "rust", tagged=True),
    Language("go", "go", "go", "go", tagged=True),
    Language("javascript", "js mjs cjs", "javascript", "java", tagged=True, interpreters="node|deno|bun"),
    Language("javascriptreact", "jsx", "javascript", "java"),
    Language("typescript", "ts mts cts", "typescript", "java", tagged=True),
    Language("typescriptreact", "tsx", "tsx", "java"),
    Language("csharp", "cs", "csharp", "java"),
    Language("kotlin", "kt kts", "kotlin", "java"),
    Language("php", "php", "php", "java", tagged=True, cscope=True, interpreters="php"),
    Language("", "scala groovy", "", "java", calls="java kotlin"),
    Language("", "jsp fxml", calls="java kotlin"),
    Language("", "swift", "", "java", calls="c cpp"),
    Language("", "vue svelte astro", calls="javascript typescript tsx"),
    Language("", "pyx ipynb", calls="python"),
    Language("", "razor cshtml xaml axaml aspx ascx", calls="csharp"),
    Language("", "erb haml slim", calls="ruby"),
    Language("ruby", "rb rake gemspec", "ruby", "python", interpreters="ruby"),
    Language("shellscript", "sh bash", "shell", "python", interpreters=r"(ba|da|k|z)?sh\b"),
    Language("lua", "lua", "lua", interpreters="lua"),
    Language("perl", "pl pm", "", "python"),
    Language("", "cmake bzl toml yaml yml mk", "", "python"),
    Language("elixir", "ex exs"),
    Language("haskell", "hs"),
    Language("ocaml", "ml mli"),
)
PROSE = Language("", "md markdown rst txt adoc tex po log patch diff")  # talks about code, and holds none
UNKNOWN = Language("", "")

_BY_EXTENSION = {extension: language for language in (*LANGUAGES, PROSE) for extension in language.extensions.split()}
_PROSE_NAMES = re.compile(r"(readme|changelog|changes|news|todo|tags|cscope|g?r?tags)(\.out)?", re.IGNORECASE)


def language_of(path: str) -> Language:
    _, dot, extension = path.rpartition(".")
    return (dot and (_BY_EXTENSION.get(extension) or _BY_EXTENSION.get(extension.lower()))) or UNKNOWN


def is_code(path: str) -> bool:
    """Whether its name says that it is in one of LANGUAGES."""
    return language_of(path) not in (PROSE, UNKNOWN)


def is_prose(path: str) -> bool:
    """Whether a name in that file is no use of it."""
    return language_of(path) is PROSE or bool(_PROSE_NAMES.fullmatch(posixpath.basename(path)))
