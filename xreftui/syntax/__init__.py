"""The facts of one file: its scopes, definitions and uses. They depend on no other file and on no question."""
