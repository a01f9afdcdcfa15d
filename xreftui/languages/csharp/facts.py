"""What the reader of C# notes beyond the common facts, for its rules to read."""

from xreftui.syntax.tree import Trait

VALUE_TYPE = Trait.SPARE  # a struct or an enum
ENUM = Trait.SPARE << 1
DELEGATE = Trait.SPARE << 2  # its signature is the nameless function in its body
TUPLE = Trait.SPARE << 3  # a nameless type whose fields are the named elements of a tuple
BY_REFERENCE = Trait.SPARE << 4  # a parameter with `ref` or `out`
POSITIONAL = Trait.SPARE << 5  # a primary constructor, or one of its parameters
HIDDEN = Trait.SPARE << 6  # a member that only the code of its own class may name
IMPLICIT = Trait.SPARE << 7  # a conversion operator that needs no cast

INDEXER = "this[]"
