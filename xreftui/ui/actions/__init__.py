"""What the keys do, a module for each kind of work. The action `x` of the key table is a method `do_x`."""
