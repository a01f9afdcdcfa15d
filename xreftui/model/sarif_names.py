"""The names that xreftui writes in a SARIF log, and knows again when it reads one."""

OWN_NAME = "xreftui"  # of the tool
NO_FILE = "xreftui-unknown-file"  # the URI of a row that names only its function
