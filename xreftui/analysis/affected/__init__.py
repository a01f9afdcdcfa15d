"""What a change affects: the definitions that differ from a revision, and all that reaches them."""
