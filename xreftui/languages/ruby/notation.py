"""How the reader notes what only Ruby has.

A use of a constant wants VALUE, of a method FUNCTION, and of a variable DATA. Names have no sigil, and a setter's has
no `=`, so that `attr_accessor :size`, `@size` and `pool.size = 1` have one name. The receiver of a variable with a
sigil is `Special(sigil, Own)`. The other terms of Ruby's own are:

    Special("self", Own)                what `self` is in that scope
    Special("new", class)               what `new` gives
    Special("allocate", class)          the object that `initialize` is called on
    Special("rescued", classes)         the exception that a `rescue` of them takes
    Special("attribute", Own, Field)    the instance variable that an attribute reads
    Special("prepend", module)          among the bases of a class
    Special("superclass", class)        the same. An included module stands there as it is
    Special("includers", module)        among the `annotations` of a module: what its `included` extends a class with
    Special("block", call)              as what a block is `expected`: the call that it is given to

The `annotations` of a class are the modules that it extends, and those of a method are the calls that it passes its
block to.
"""

from xreftui.syntax.tree import Trait

MODULE = Trait.INTERFACE  # of a type
GETTER = Trait.SPARE  # of a method: `a.name` calls it
SETTER = Trait.SPARE << 1  # of a method: `a.name = b` does
ATTRIBUTE = Trait.SPARE << 2  # of a method and a field: `attr_reader` or its kin defines it
MODULE_FUNCTION = Trait.SPARE << 3  # of a method: both the module and its includers have it
LENDS_BLOCK = Trait.SPARE << 4  # of a method: it stores its block, which so may get another `self`
CONSTANT = Trait.SPARE << 5
CLASS_VARIABLE = Trait.SPARE << 6
GLOBAL = Trait.SPARE << 7
BLOCK = Trait.SPARE << 8  # of a function, or of a class whose body is a block and so nests no constants
LOCAL = Trait.SPARE << 9
CLOSURE = Trait.SPARE << 10  # of a method: `define_method` makes it of a block, so it sees the locals around it
EXAMPLE = Trait.SPARE << 11  # of a block: a test framework runs it on an object of the class around it
GROUP = Trait.SPARE << 12  # of a class: `describe` makes it
HIDDEN = Trait.SPARE << 13  # of a method: it is private, which does not keep a class below from overriding it
