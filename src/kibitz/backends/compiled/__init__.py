"""Compiles flat games and kernels. The only importer of Numba."""
