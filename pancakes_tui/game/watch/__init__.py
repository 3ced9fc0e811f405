"""Algorithms that the player watches."""
