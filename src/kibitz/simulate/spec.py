"""A game as it lives in a worker process. The parent never runs a user's rules."""

import contextlib
import functools
import inspect
import itertools
import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Self

from kibitz.backends.engine.patience import PATIENCE
from kibitz.backends.kernels import interpret
from kibitz.backends.loading import USERS_LOADING, changed_numbers, load_game
from kibitz.backends.python.identity import files_read, folder_of, rules_digest, title_of
from kibitz.formats.deals import DealLine, read_deals
from kibitz.game.contract import FromRuleFile, Game, defines
from kibitz.game.copying import deep_copy
from kibitz.game.errors import InputError
from kibitz.game.flat import FlatGame
from kibitz.game.rng import Rng
from kibitz.game.settings import notes_on_tables, rule_numbers
from kibitz.game.snapshots import snapshot
from kibitz.game.tracebacks import explain, is_kibitz, place
from kibitz.runs.files_read import FILES_READ
from kibitz.runs.sources import Source, unpack
from kibitz.runs.watchdog import WATCHDOG, Stuck
from kibitz.runs.workers import Worker, WorkerLostError

HANG_SECONDS = 5.0
"""How long one call of the rules may take, unless the user says otherwise."""

_LOADING_SECONDS, _DEALS_SECONDS = 60.0, 3.0
_HELPERS_SLACK = 12
"""Bots, observers and slices of compiled work get this many times as long as a rule."""


@dataclass(frozen=True)
class GameSpec:
    """All that a worker needs to load a game, as JSON data."""

    game: Source
    settings: dict[str, Any] = field(default_factory=dict)
    interpreted: bool = False

    @classmethod
    def of(cls, game: Source, settings: Mapping[str, Any] | None, interpreted: bool) -> Self:
        """The ticket for settings that may be any Python values."""
        return cls(game, {name: snapshot(v) for name, v in (settings or {}).items()}, interpreted)


@dataclass(frozen=True)
class GameInfo:
    """What the parent knows of a game."""

    name: str
    digest: str
    players: int
    numbers: dict[str, Any]
    changed: dict[str, Any]
    """The rule numbers that are not the defaults."""
    flat: bool
    notes: list[str]
    """On lines of its tables that were skipped."""


@dataclass(frozen=True)
class LoadedGame:
    """A loaded game."""

    game: Game[Any, Any]
    digest: str
    ticket: GameSpec | None = None

    def variant(self, settings: Mapping[str, Any] | None) -> "LoadedGame":
        """The game with the rule numbers that came with a deal. Those of the user's own stay."""
        if not settings or not self.ticket:
            return self
        return host(vars(self.ticket) | {"settings": {**settings, **self.ticket.settings}})

    @functools.cached_property
    def rule_codes(self) -> frozenset[CodeType]:
        """The code of the game's own methods."""
        return frozenset(codes_of(type(self.game)))

    @contextlib.contextmanager
    def watching(
        self, seconds: float, helpers: Iterable[CodeType] = (), hasty: bool = True
    ) -> Iterator[None]:
        """Within the block, a rule that takes longer than this is interrupted."""
        slow = [*helpers]
        if native := sys.modules.get("kibitz.backends.compiled.kernels"):
            slow.append(native.call_kernel.__code__)
        limits = dict.fromkeys(slow, seconds * _HELPERS_SLACK)
        limits |= dict.fromkeys(self.rule_codes, seconds)
        watch = WATCHDOG.watching(limits, hasty) if limits else contextlib.nullcontext()
        with PATIENCE.lasting(seconds, hasty), watch:
            yield
        WATCHDOG.wasted, PATIENCE.wasted = WATCHDOG.wasted + PATIENCE.wasted, 0.0


def place_of_hang() -> str:
    """The file and line at which the watchdog last interrupted a call."""
    code, line = WATCHDOG.last_hang.stack[-1]
    return place(code.co_filename, line)


def codes_of(owner: type) -> list[CodeType]:
    """The code of every method that the user wrote for a class."""
    members = [member for base in owner.__mro__ for member in vars(base).values()]
    functions = [getattr(member, "__func__", member) for member in members]
    functions += [inspect.unwrap(each) for each in functions if hasattr(each, "__wrapped__")]
    codes = [function.__code__ for function in functions if inspect.isfunction(function)]
    return [code for code in codes if not is_kibitz(code.co_filename)]


def host(ticket: dict[str, Any]) -> LoadedGame:
    """The game of a `Ticket`, loaded once."""
    return _host(json.dumps(ticket))


@functools.cache
def _host(ticket_json: str) -> LoadedGame:
    ticket = GameSpec(**json.loads(ticket_json))
    game, digest = _load(json.dumps(ticket.game))
    numbers = rule_numbers(game)
    changes = {name: v for name, v in ticket.settings.items() if numbers.get(name, ...) != v}
    game = load_game(game, changes)
    if ticket.interpreted:
        interpret(game)
    return LoadedGame(game, digest, ticket)


@functools.cache
def _load(parcel_json: str) -> tuple[Game[Any, Any], str]:
    """The game and its digest. Only the first load in a process shows which files it reads."""
    # No .pyc is written, since one can miss an edit made within the same second.
    setting, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    limits = dict.fromkeys(USERS_LOADING, _LOADING_SECONDS)
    try:
        with files_read() as files, WATCHDOG.watching(limits):
            game = load_game(unpack(json.loads(parcel_json)))
    except InputError:
        raise
    except Stuck:
        raise InputError(
            f"{place_of_hang()}: loading the game is stuck here. Put code that is "
            'not part of the rules under `if __name__ == "__main__":`.'
        ) from None
    except Exception as error:
        raise InputError(f"A worker process cannot load the game. {explain(error)}") from error
    finally:
        sys.dont_write_bytecode = setting
    digest = rules_digest(game, files)
    FILES_READ.watch(folder_of(game), digest)
    return game, digest


def require_start(game: Game[Any, Any], with_deals: bool) -> None:
    """Refuse a game that cannot begin in the way asked, naming the method to add."""
    if with_deals and not defines(game, "start"):
        raise InputError(f"--deals needs start(self, deal, rng) in {type(game).__name__}.")
    if not (with_deals or defines(game, "setup") or defines(game, "deal")):
        raise InputError("The game cannot deal. Add deal(self, rng), or use --deals FILE.")


def checked_deals(loaded: LoadedGame, file: str | None) -> list[DealLine]:
    """`read_deals`, unless the game cannot start from them, or refuses one with an `InputError`.

    Any other failure is left for play to find. So are the later deals, if `start` is slow.
    """
    require_start(loaded.game, bool(file))
    lines, deadline = read_deals(file), time.monotonic() + _DEALS_SECONDS
    with loaded.watching(HANG_SECONDS):
        for line in itertools.takewhile(lambda _: file and time.monotonic() < deadline, lines):
            try:
                loaded.variant(line.settings).game.start(deep_copy(line.deal), Rng())
            except InputError as error:
                raise InputError(f"{line.where}: {error}") from None
            except (Exception, SystemExit, Stuck):
                break
    return lines


def describe_game(ticket: dict[str, Any]) -> dict[str, Any]:
    """In a worker: the fields of the game's `Profile`."""
    loaded = host(ticket)
    game, numbers = loaded.game, rule_numbers(loaded.game)
    named = isinstance(ticket["game"], str) or isinstance(game, FromRuleFile)
    changed = changed_numbers(game, _load(json.dumps(ticket["game"]))[0] if named else None)
    rest = changed, isinstance(game, FlatGame), notes_on_tables(game)
    return vars(GameInfo(title_of(game), loaded.digest, game.players, numbers, *rest))


def info_of(worker: Worker, ticket: GameSpec) -> GameInfo:
    """Have a worker load the game."""
    try:
        return GameInfo(**worker.call(f"{__name__}:describe_game", ticket=vars(ticket)))
    except WorkerLostError as loss:
        if loss.memory or loss.hung:
            raise InputError(f"While loading the game: {loss.explanation}") from None
        raise InputError(
            f"The process died, with exit code {loss.exit_code}, while it loaded the game. Look at "
            f"the code that runs when the game's file is imported.\n{loss.stderr[-1000:]}".strip()
        ) from None
