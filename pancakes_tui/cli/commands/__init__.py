"""One file for each command. It parses, calls the library, and prints."""
