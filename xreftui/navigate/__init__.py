"""Relations of a symbol: by name, or from a language server."""
