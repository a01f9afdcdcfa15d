"""One file's text together with its facts."""
