"""What is known of a language apart from its grammar and its rules. Imports nothing heavy."""

from typing import NamedTuple


class Conventions(NamedTuple):
    """Each is a regular expression."""

    exits: str = "return|throw"  # the words that leave a function before its end
    exit_signs: str = ""  # what does so that is no word
    called_unasked: str = "main"  # the names of the functions that the language calls by itself
