"""Marking and experiments. They give data, and print nothing."""
