"""From what a function returned to its verdict and the mistake behind it."""
