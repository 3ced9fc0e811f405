"""The shipped levels, installed as `pancakes_tui.levels`."""
