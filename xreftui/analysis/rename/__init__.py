"""What renaming a symbol would change, and why it must not be done. `renaming.Renaming` is the way in."""
