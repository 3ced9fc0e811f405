"""Episodes that the player plays."""
