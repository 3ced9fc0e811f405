"""Learning from experience: one driver, and one module for each update rule."""
