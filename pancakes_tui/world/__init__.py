"""Levels: their data, their files, and their rules compiled to an MDP."""
