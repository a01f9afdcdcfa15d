"""The facts of a whole checkout, on disk. `index.Index` is the way in."""
