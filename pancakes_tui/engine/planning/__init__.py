"""The book's dynamic programming, as a student should read it."""
