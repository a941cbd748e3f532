"""Games that live in another process, or in a loop of their own."""

from kibitz.backends.interface import Backend


class EngineBackend(Backend):
    """Rules in Godot, .NET or Node.js."""

    shows_states = False
