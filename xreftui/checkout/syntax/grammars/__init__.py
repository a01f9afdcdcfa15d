"""How each language's syntax tree is read: one table entry each, in the terms of rules.py. Imports no tree-sitter."""

from xreftui.checkout.syntax.grammars.csharp import CSHARP
from xreftui.checkout.syntax.grammars.ecmascript import JAVASCRIPT, TSX, TYPESCRIPT
from xreftui.checkout.syntax.grammars.go import GO
from xreftui.checkout.syntax.grammars.java import JAVA
from xreftui.checkout.syntax.grammars.kotlin import KOTLIN
from xreftui.checkout.syntax.grammars.lua import LUA
from xreftui.checkout.syntax.grammars.php import PHP
from xreftui.checkout.syntax.grammars.python import PYTHON
from xreftui.checkout.syntax.grammars.ruby import RUBY
from xreftui.checkout.syntax.grammars.rust import RUST
from xreftui.checkout.syntax.grammars.shell import SHELL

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
