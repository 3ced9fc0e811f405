"""Levels and policies that the player paints."""
