"""Reads C and C++ from their tokens, many files at a time, with no grammar and no preprocessor."""
