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
PROTECTED = Trait.SPARE << 8
REFERENCE_TYPE = Trait.SPARE << 9  # a type parameter with the constraint `class`, as one with `struct` is a VALUE_TYPE
COVARIANT = Trait.SPARE << 10
CONTRAVARIANT = Trait.SPARE << 11
REPEATABLE = Trait.SPARE << 12  # a method that may have a second definition: it is partial, or its file has an `#if`
MAY_BE_STATEMENT = Trait.SPARE << 13  # a lambda whose body is an expression whose value may be dropped
ENDS_WITHOUT_VALUE = Trait.SPARE << 14  # a lambda whose body is a block that neither returns a value nor throws
RECORD = Trait.SPARE << 15
FOR_TYPE = Trait.SPARE << 16  # a static member of an extension block, which is reached through the extended type
PUBLIC = Trait.SPARE << 22
FIRST_HEAD = Trait.SPARE << 17  # a method whose body follows another head, which is in the next branch of an `#if`
ALLOWS_SPANS = Trait.SPARE << 18  # a type parameter with `allows ref struct`

ATTRIBUTE = "Attribute"  # the end of a class's name that `[Note]` leaves out
INDEXER = "this[]"
