"""Compiling, reporting and cancelling."""
