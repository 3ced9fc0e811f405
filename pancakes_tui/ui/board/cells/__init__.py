"""The cells of a map: what each shows, and how it is painted."""
