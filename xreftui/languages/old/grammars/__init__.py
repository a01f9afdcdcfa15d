"""How each language's syntax tree is read: one table entry each, in the terms of rules.py. Imports no tree-sitter."""

from xreftui.languages.old.grammars.csharp import CSHARP
from xreftui.languages.old.grammars.ecmascript import JAVASCRIPT, TSX, TYPESCRIPT
from xreftui.languages.old.grammars.go import GO
from xreftui.languages.old.grammars.java import JAVA
from xreftui.languages.old.grammars.kotlin import KOTLIN
from xreftui.languages.old.grammars.lua import LUA
from xreftui.languages.old.grammars.php import PHP
from xreftui.languages.old.grammars.python import PYTHON
from xreftui.languages.old.grammars.ruby import RUBY
from xreftui.languages.old.grammars.rust import RUST
from xreftui.languages.old.grammars.shell import SHELL

GRAMMARS = {
    "python": PYTHON,
    "java": JAVA,
    "rust": RUST,
    "go": GO,
    "javascript": JAVASCRIPT,
    "typescript": TYPESCRIPT,
    "tsx": TSX,
    "csharp": CSHARP,
    "kotlin": KOTLIN,
    "ruby": RUBY,
    "php": PHP,
    "lua": LUA,
    "shell": SHELL,
}
