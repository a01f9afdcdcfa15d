"""What each occurrence of a word means. Only plain data goes in and out.

`Meanings` is all that a rewrite uses of this package, and no other part of a rewrite asks the resolver or reads facts.
"""
