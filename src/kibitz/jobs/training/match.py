"""`kibitz.match`: rates bots against each other."""

import contextlib
import dataclasses
import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.rng import seed_for
from kibitz.jobs.training import matches
from kibitz.jobs.training.matches import Brief, tables
from kibitz.jobs.training.ratings import Standings
from kibitz.runs.batches import OnProgress
from kibitz.runs.sources import name_of, pack
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.run import Row, Run, Venue, opened
from kibitz.simulate.seats import note_on_blind_moves
from kibitz.simulate.spec import HANG_SECONDS, GameSpec

GAMES, MOST_GAMES = 200, 10_000

_FIRST_LOOK, _LOOK_GROWTH = 8, 1.5


@dataclass(frozen=True)
class Rating:
    """One bot's results."""

    name: str
    games: int
    score: float
    low: float
    high: float
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True)
class Match:
    """The results of a match, with the bots in the order given."""

    game: str
    settings: dict[str, Any]
    run: int
    status: str
    """It is "done", or "interrupted" after Ctrl-C."""
    games: int
    confidence: float
    clear: bool
    """Each bot is surely better than the next one down."""
    bots: list[Rating]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz match --json` prints."""
        return dataclasses.asdict(self)


def match(
    game: GameSource,
    bots: Sequence[BotSource],
    *,
    games: int | None = None,
    until_clear: bool = False,
    opening: int = 0,
    max_actions: int | None = None,
    hang_seconds: float | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    name: str | None = None,
    resume: bool = False,
    interpreted: bool = False,
    on_progress: OnProgress | None = None,
) -> Match:
    """Play `games` in all, rounded up so that every bot has had every side of each seed.

    With `until_clear` it stops as soon as the order is sure. See `docs/tuning.md`.
    """
    require_positive(games=games, opening=opening or None, hang_seconds=hang_seconds)
    require_confidence(confidence)
    if isinstance(bots, str) or len(bots) < 2:
        raise InputError("A match needs two or more bots, as in: kibitz match pig mcts random")
    ticket, names = GameSpec.of(pack(game), settings, interpreted), [*map(name_of, bots)]
    file = os.fspath(deals) if deals else None
    first_seed = seed_for(seed, "match")
    brief = Brief(
        vars(ticket),
        [*map(pack, bots)],
        [],
        first_seed,
        1,
        opening,
        file,
        hang_seconds or HANG_SECONDS,
    )
    require_positive(max_actions=max_actions)
    brief = dataclasses.replace(brief, max_actions=max_actions or brief.max_actions)
    options = {"bots": names, "seed": seed, "opening": opening, "max_actions": max_actions}
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    wanted = games or (MOST_GAMES if until_clear else GAMES)
    with opened("match", ticket, venue, wanted) as run:
        run.begin(
            options | run.prepare(f"{matches.__name__}:prepare", brief=vars(brief))["options"]
        )
        everyone = [*range(len(bots))]
        groups = (
            [*map(list, itertools.combinations(everyone, 2))]
            if run.prepared["sides"] == 2
            else [everyone]
        )
        brief = dataclasses.replace(brief, groups=groups)
        rounds = rounds_for(run, brief, wanted)
        looks = _looks(rounds) if until_clear else [rounds]
        # Each look is a chance to stop on a fluke, so each is held to a share of the risk.
        strict = 1 - (1 - confidence) / len(looks)
        standings = Standings(len(bots), brief.sharing)

        def goes_on() -> bool:
            due = standings.blocks / len(groups) in looks
            return not (due and _is_clear(standings, strict))

        def show() -> None:
            venue.show("Playing", standings.games, standings.blocks / (rounds * len(groups)))

        with contextlib.suppress(KeyboardInterrupt):
            play_blocks(run, brief, rounds * len(groups), standings, show, goes_on=goes_on)
        result = Match(
            run.profile.name,
            run.profile.changed,
            run.id,
            run.status,
            standings.games,
            confidence,
            _is_clear(standings, strict),
            _ratings(names, standings, strict),
            run.notes + notes_on(standings),
        )
        run.finish(result.to_json())
    return result


def rounds_for(run: Run, brief: Brief, games: int) -> int:
    """How many times all of a brief's groups must play, to make at least this many games."""
    size = sum(len(tables(run.prepared["sides"], len(group))) for group in brief.groups)
    return math.ceil(games / size)


def play_blocks(
    run: Run,
    brief: Brief,
    blocks: int,
    standings: Standings,
    show: Callable[[], None],
    stage: int = 0,
    goes_on: Callable[[], bool] = lambda: True,
) -> None:
    """Add a stage's blocks to the standings."""

    def take(row: Row) -> bool:
        standings.add(row)
        return goes_on()

    run.feed(f"{matches.__name__}:work", vars(brief), blocks, take, show, stage)


def notes_on(standings: Standings) -> list[str]:
    """What makes the figures mean less than they seem to."""
    notes = note_on_blind_moves(standings.blind_moves)
    if standings.unfinished:
        notes.append(
            f"{standings.unfinished:,} games got stuck or never ended, and are left out. "
            "`kibitz playtest` shows how. If they are only long, raise --max-actions."
        )
    if len(standings.digests) < standings.blocks / 2:
        notes.append(
            "Most games were repeats of others. --opening 2 varies them with random moves."
        )
    return notes


def _looks(rounds: int) -> list[int]:
    sizes = (round(_FIRST_LOOK * _LOOK_GROWTH**step) for step in itertools.count())
    return [*itertools.takewhile(lambda size: size < rounds, sizes), rounds]


def _is_clear(standings: Standings, confidence: float) -> bool:
    elos = standings.elos(confidence)[0]
    order = sorted(range(len(elos)), key=elos.__getitem__)
    each = 1 - (1 - confidence) / (len(order) - 1)
    return all(standings.is_above(upper, lower, each) for lower, upper in itertools.pairwise(order))


def _ratings(names: list[str], standings: Standings, confidence: float) -> list[Rating]:
    elos, _, reaches = standings.elos(confidence)
    return [
        Rating(
            name,
            standings.played[bot],
            **vars(standings.score(bot, confidence)),
            elo=elo,
            elo_low=elo - reach,
            elo_high=elo + reach,
        )
        for bot, (name, elo, reach) in enumerate(zip(names, elos, reaches, strict=True))
    ]
