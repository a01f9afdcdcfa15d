"""Shell scripts, as Bash reads them."""
