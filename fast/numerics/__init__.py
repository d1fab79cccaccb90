"""Solvers, quadrature, sums and special functions, and the blocks and threads that they run on."""
