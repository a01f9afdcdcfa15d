"""What is known of a language apart from its grammar and its rules. Imports nothing heavy."""

from typing import NamedTuple


class Conventions(NamedTuple):
    """Each string is a regular expression."""

    exits: str = "return|throw"  # the words that leave a function before its end
    exit_signs: str = ""  # what does so that is no word
    called_unasked: str = "main"  # the names of the functions that the language calls by itself
    ignores_case: bool = False  # so that its words have to be sought in lower case too
