"""The forms of --print and of export."""

# Each form's file ending. Kept apart from the writers so that --help need not import them.
FORMS = {"json": "jsonl", "functions": "tsv", "quickfix": "qf", "csv": "csv", "markdown": "md"}
FORMS |= {
    "tree": "txt",
    "dot": "dot",
    "mermaid": "mmd",
    "sarif": "sarif",
    "brief": "txt",
    "source": "txt",
    "tests": "txt",
}
FORMS_WITHOUT_CERTAINTY = ("functions", "quickfix", "sarif", "source")  # they have no room to mark a row as possible
