"""Policies, Q-tables and tables of V, as people hand them in."""
