"""Compiles flat games and kernels. The only importer of Numba."""

from kibitz.backends.interface import Backend


class CompiledBackend(Backend):
    """Flat rules. Importing this does not import Numba."""

    compiles = True
