"""What the reader of PHP notes beyond the common facts, for its rules to read."""

from xreftui.syntax.tree import Trait

CONSTANT = Trait.SPARE  # constants have names of their own, beside those of variables and properties
MIXIN = Trait.SPARE << 1  # a trait
PROMOTED = Trait.SPARE << 2  # a constructor's parameter that is a property too, and that property
CLOSURE = Trait.SPARE << 3  # a function that is named as a variable
INCLUDES = Trait.SPARE << 4  # a function that includes a file, which then sees its variables
BY_REFERENCE = Trait.SPARE << 5  # a parameter with `&`
