"""Where the mathematics of a file is."""
