"""OpenSpiel's games, as `openspiel:NAME`. See `docs/python-games.md`."""

from typing import Any

from kibitz.backends.interface import Backend


class OpenSpielBackend(Backend):
    """A state is OpenSpiel's own, so a learned bot reads the tensor that OpenSpiel makes of it."""

    def observe(self, state: Any, seat: int) -> Any:
        kind = state.live.get_game().get_type()
        if kind.provides_observation_tensor:
            cells = state.live.observation_tensor(seat)
        elif kind.provides_information_state_tensor:
            cells = state.live.information_state_tensor(seat)
        else:
            return None
        ones = {str(index) for index, cell in enumerate(cells) if cell == 1}
        return {"ones": ones, "others": {i: c for i, c in enumerate(cells) if c and c != 1}}


def find_game(argument: str) -> Any:
    """The game, if the argument is `openspiel:NAME`."""
    if not argument.startswith("openspiel:"):
        return None
    from kibitz.backends.openspiel.game import openspiel_game

    return openspiel_game(argument.removeprefix("openspiel:"))
