"""What the names of C and C++ mean. `rules.py` hands these parts to the resolver."""
