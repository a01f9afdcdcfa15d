"""What is known of a language apart from its grammar and its rules. Imports nothing heavy."""

from typing import NamedTuple


class Conventions(NamedTuple):
    """Each text is a regular expression, unless it says otherwise."""

    # How names are spelled. These texts are plain.
    language: str = ""  # as people write it
    keywords: str = ""  # reserved everywhere; a word that is one only in some places, as Python's `match` is, is none
    soft_keywords: str = ""  # the other words that may stand in code and be no name. A member may bear either kind
    ignores_case: bool = False  # of keywords, functions and types, so its words are sought in lower case too
    dollar_is_a_letter: bool = False
    has_sigils: bool = False  # the `$` before a variable is no part of its name
    is_ascii: bool = False
    endings: str = ""  # signs that may end a name
    capitals: str = ""  # what the names that begin with one are: `constants` or `exports`
    lone_cr_ends_line: bool = True  # or else it is a space

    # The ways out of a function
    exits: str = "return|throw"  # the words that leave a function before its end
    exit_signs: str = ""  # what does so that is no word

    # What runs although no code names it
    called_unasked: str = "main"  # the names of the functions that the language calls by itself
    called_by_test_runner: str = "(?i:test.*|set_?up.*|tear_?down.*)"  # the same, in a file of tests
    plain_annotations: str = ""  # the decorators and annotations that hand a function to no framework
    kept_by_linker: str = ""  # in the head of a function that is run or kept although nothing names it
    call_in_unread_text: str = ""  # finds a call of `{name}` on a line of a related file that has no grammar
    links_by_name: bool = False  # assembly, linker scripts and other languages may name its functions and globals
    # Finds the look-up of a name that is computed. Its group `start` is the name's fixed start, if it has one. `own`
    # matches where the name is sought in the object that runs the code, and `here` where in the code's own module.
    computed_look_up: str = ""
    computed_import: str = ""  # finds the loading of a module that no import spells

    # What a change reaches
    runs_at_import: bool = False  # a file's code outside functions runs when it is imported
    script_guard: str = ""  # starts a block of such code that runs only when the file is the program
    loaded_for_folder: str = ""  # the names of files that run before any other in or below their folder
    build_scripts: str = ""  # the names of files in this language that say how a project is built or tested
    fixtures: str = ""  # the annotations by which a test runner passes a function's result to parameters of its name
    has_tests_anywhere: bool = False  # and not only in the files whose paths say so

    # What a rename must know
    not_names: str = ""  # on a line of code, the stretches whose words name nothing unless the reader notes them
    labels: bool = False  # an argument may name its parameter
    shorthand: str = ""  # a format for the long form of one word that is both a `{key}` and a `{value}`
    shorthand_tail: str = ""  # plain: what follows that word in the short form
    reflection: str = ""  # where a file has this, a string that is exactly a name may be looked up
    before_plain_string: str = ""  # what may stand before a string that names nothing, as a test's title does
    strings_name_members: bool = False  # any string that is exactly a member's name may stand for the member
    reads_members: str = ""  # the annotations, on a type or on a field, by which a library goes by the fields' names
    test_prefixes: str = "test|Test"  # a test runner finds what has such a name, whatever the rest of it is
    nameless_annotations: str = ""  # they hand a function to a framework, which does not go by its name
    mere_wrapper: str = ""  # matches the text of a decorator that only wraps a function
    read_unasked: str = ""  # the names of the variables, fields and macros that the language or its tools look for
    bound_by_name: str = ""  # on a definition's line, this says that another program goes by its name
    code_in_page: str = ""  # the stretches of a file with no grammar that are code of this language
    tests_document: str = ""  # code or a setting that has the examples in the document `{name}` run as tests
