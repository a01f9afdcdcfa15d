"""What a file may do with a word. The index keeps a made-up word for each, to find the few files that do so."""

from enum import StrEnum


class Role(StrEnum):
    """What a file does with a word. Each value is how the index tells that role from the word itself."""

    ANY = ""
    DEFINED = "_defined_"  # outside any function, or as a function or type
    TYPE = "_typed_"  # it defines a type, an alias or an extension of that name
    UNSPELLED = "_unspelled_"  # it uses the name where its text lacks it
    ANY_CASE = "_anycase_"  # in a language that ignores case, it has a name that is this word in lower case
    DEFINED_IN_ANY_CASE = "_definedanycase_"
    CALLED = "_called_"  # it calls a member of that name
    STORED = "_stored_"  # it stores what may be a function in such a member
    LISTED = "_listed_"  # it fills a table of that type by position
    ARGUMENT = "_argument_"  # it gives the word to a macro that may declare something
    INCLUDED = "_included_"  # it includes a file of that name which is no header
    PASTED = "_pasted_"  # one of its macros makes the word a part of a name
