"""What a source file says: its functions, and what each mention of a name does."""
