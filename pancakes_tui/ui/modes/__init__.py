"""One screen for each mode. Only Play is loaded before the first frame."""
