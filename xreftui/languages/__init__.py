"""One folder for each family of languages, with all that is known of it. `table.py` says what such a folder has."""
