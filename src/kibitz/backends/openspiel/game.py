"""An OpenSpiel game under Kibitz's contract."""

import contextlib
import dataclasses
import functools
import importlib
import importlib.metadata
import keyword
import os
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, ClassVar

from kibitz.backends.openspiel import OpenSpielBackend
from kibitz.game.contract import FromRuleFile, Game
from kibitz.game.errors import InputError, suggest
from kibitz.game.parts import ATOMS
from kibitz.game.rng import Rng

try:
    import pyspiel
except ImportError:
    raise InputError("OpenSpiel is not installed. Run: pip install open-spiel") from None

_Type = pyspiel.GameType


class Node:
    """A state. It never changes, so copies share it."""

    __slots__ = ("chosen", "live")

    def __init__(self, live: Any, chosen: tuple[tuple[int, int], ...] = ()) -> None:
        self.live = live
        """OpenSpiel's own state, which is never at a chance node."""
        self.chosen = chosen
        """The (seat, action)s so far, of seats that choose together."""

    def _identity(self) -> Hashable:
        return tuple(self.live.history()), self.chosen, str(self.live)  # a redeal may keep history

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Node) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def __repr__(self) -> str:
        return f"Node{self._identity()}"


ATOMS.add(Node)


class OpenSpielGame(Game[Node, int], FromRuleFile):
    """Each game gets a dataclass of this, whose fields are its parameters."""

    short_name: ClassVar[str]
    defaults: ClassVar[dict[str, Any]]
    _rules: Any
    _backend = OpenSpielBackend

    def __post_init__(self) -> None:
        # Only those that were changed are passed on, since some defaults follow from others.
        values = {name: getattr(self, _field(name)) for name in self.defaults}
        changed = {name: value for name, value in values.items() if value != self.defaults[name]}
        rules = _load(self.short_name, changed)
        vars(self).update(_rules=rules, players=rules.num_players(), hidden=_has_secrets(rules))

    def title(self) -> str:
        return f"openspiel:{self.short_name}"

    def essence(self) -> str:
        return f"{self.title()} {importlib.metadata.version('open_spiel')}"

    def setup(self, rng: Rng) -> Node:
        return _after_chance(self._rules.new_initial_state(), rng)

    def actions(self, state: Node, player: int) -> Iterable[int]:
        actions: list[int] = state.live.legal_actions(player)
        return actions

    def simultaneous(self, state: Node) -> bool:
        return bool(state.live.is_simultaneous_node())

    def apply(self, state: Node, player: int, action: int, rng: Rng) -> Node:
        live = state.live
        if not live.is_simultaneous_node():
            return _after_chance(live.child(action), rng)
        chosen, seats = dict(state.chosen) | {player: action}, range(self.players)
        if any(seat not in chosen and live.legal_actions(seat) for seat in seats):
            return Node(live, tuple(chosen.items()))
        live = live.clone()
        live.apply_actions([chosen.get(seat, pyspiel.INVALID_ACTION) for seat in seats])
        return _after_chance(live, rng)

    def outcome(self, state: Node) -> Sequence[float] | None:
        if not state.live.is_terminal():
            return None
        low, high = self._rules.min_utility(), self._rules.max_utility()
        return [min(max((each - low) / (high - low), 0.0), 1.0) for each in state.live.returns()]

    def describe(self, state: Node, player: int, action: int) -> str:
        return _texts(state.live, player)[action]

    def show(self, state: Node, player: int) -> str:
        kind = self._rules.get_type()
        if self.hidden and kind.provides_observation_string:
            return str(state.live.observation_string(player))
        if self.hidden and kind.provides_information_state_string:
            return str(state.live.information_state_string(player))
        return str(state.live)


class _Resampling(OpenSpielGame):
    def redeal(self, state: Node, player: int, rng: Rng) -> Node:
        return Node(state.live.resample_from_infostate(player, rng.random))


def openspiel_game(name: str) -> OpenSpielGame:
    """The game that OpenSpiel has registered under this name."""
    if name not in pyspiel.registered_names():
        importlib.import_module("open_spiel.python.games")  # these take a second to register
    kinds = {kind.short_name: kind for kind in pyspiel.registered_games()}
    if name not in kinds:
        hint = "Give parameters with --set." if "(" in name else suggest(name, kinds)
        raise InputError(f"OpenSpiel has no game called '{name}'. {hint}")
    kind = kinds[name]
    if problem := _misfit(kind):
        raise InputError(f"OpenSpiel's {name} {problem}, so Kibitz cannot play it.")
    rules = _load(name, {})
    defaults = kind.parameter_specification | rules.get_parameters()
    defaults = {key: value for key, value in defaults.items() if not isinstance(value, dict)}
    game: OpenSpielGame = dataclasses.make_dataclass(
        name,
        [(_field(key), type(value), value) for key, value in defaults.items()],
        bases=(_Resampling if _resamples(rules) else OpenSpielGame,),
        namespace={"short_name": name, "defaults": defaults},
        frozen=True,
    )()
    return game


@functools.lru_cache(maxsize=1)
def _texts(live: Any, player: int) -> dict[int, str]:
    """Each action's text, with its number if another has the same. A bot asks for all in turn."""
    texts = {action: live.action_to_string(player, action) for action in live.legal_actions(player)}
    uses = Counter(texts.values())
    return {a: f"{text} ({a})" if uses[text] > 1 else text for a, text in texts.items()}


def _misfit(kind: Any) -> str | None:
    if not kind.default_loadable:
        return "needs another game or a file as a parameter"
    if kind.dynamics == _Type.Dynamics.MEAN_FIELD:
        return "is a mean-field game"
    if kind.chance_mode == _Type.ChanceMode.SAMPLED_STOCHASTIC:
        return "rolls its own dice, which no seed can repeat"
    return "cannot list its actions" if getattr(kind, "action_structs_only", False) else None


def _field(parameter: str) -> str:
    """A parameter's name as a dataclass field, which must not hide one of the game's methods."""
    taken = keyword.iskeyword(parameter) or callable(getattr(OpenSpielGame, parameter, None))
    return parameter if parameter.isidentifier() and not taken else f"_{parameter}"


def _load(name: str, parameters: dict[str, Any]) -> Any:
    try:
        with _quiet():
            return pyspiel.load_game(name, parameters)
    except pyspiel.SpielError as error:
        reason = " ".join(str(error).split())
        raise InputError(f"OpenSpiel refuses these parameters for {name}: {reason}") from None


def _after_chance(live: Any, rng: Rng) -> Node:
    while live.is_chance_node():
        outcomes, chances = zip(*live.chance_outcomes(), strict=True)
        live.apply_action(rng.choices(outcomes, chances)[0] if len(outcomes) > 1 else outcomes[0])
    return Node(live)


def _resamples(rules: Any) -> bool:
    """Whether the game has secrets, and can draw them afresh."""
    with _quiet(), contextlib.suppress(pyspiel.SpielError):
        if _has_secrets(rules):
            _after_chance(rules.new_initial_state(), Rng()).live.resample_from_infostate(
                0, Rng().random
            )
            return True
    return False


def _has_secrets(rules: Any) -> bool:
    return bool(rules.get_type().information == _Type.Information.IMPERFECT_INFORMATION)


@contextlib.contextmanager
def _quiet() -> Iterator[None]:
    """OpenSpiel prints each error before it raises it."""
    kept, null = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(null, 2)
    try:
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(null)
