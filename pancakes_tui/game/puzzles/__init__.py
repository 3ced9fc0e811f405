"""The rules of each kind of puzzle."""
