"""Whether each step is true, and which line is to blame."""
