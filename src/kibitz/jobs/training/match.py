"""`kibitz.match`: rates bots against each other."""

import contextlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from kibitz.backends.loading import GameSource
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.rng import seed_for
from kibitz.jobs.training.blocks import Blocks
from kibitz.jobs.training.ratings import Standings
from kibitz.jobs.training.tournament import Tournament
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.learning.cache import with_learned
from kibitz.simulate.lineup import Lineup
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import RunResult, open_run
from kibitz.simulate.spec import GameSpec

GAMES, MOST_GAMES = 200, 10_000

_FIRST_LOOK, _LOOK_GROWTH = 8, 1.5
"""The rounds after which `until_clear` first looks at the standings, and how those grow."""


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
class Match(RunResult):
    """The results of a match, with the bots in the order given."""

    status: str
    """It is "done", or "interrupted" after Ctrl-C."""
    games: int
    confidence: float
    clear: bool
    """Each bot is surely better than the next one down."""
    bots: list[Rating]
    notes: list[str]


@with_options
def match(
    game: GameSource,
    bots: Sequence[BotSource],
    *,
    games: int | None = None,
    until_clear: bool = False,
    opening: int = 0,
    confidence: float = 0.95,
    seed: int = 0,
    **shared: Unpack[Options],
) -> Match:
    """Play `games` in all, rounded up so that every bot has had every side of each seed.

    With `until_clear` it stops as soon as the order is sure. See `docs/tuning.md`.
    """
    require_positive(games=games, opening=opening or None)
    require_confidence(confidence)
    if isinstance(bots, str) or len(bots) < 2:
        raise InputError("A match needs two or more bots, as in: kibitz match pig mcts random")
    spec, lineup = GameSpec.of(game, shared), Lineup.of(bots)
    options = {"bots": lineup.names, "seed": seed, "opening": opening}
    wanted = games or (MOST_GAMES if until_clear else GAMES)
    with open_run("match", spec, shared, wanted) as run:
        lineup = replace(lineup, players=with_learned(run, spec, lineup.players))
        job = Blocks(spec, lineup, seed_for(seed, "match"), opening)
        ready, everyone = run.prepare(job.prepare), range(len(bots))
        tournament, standings = Tournament(run, ready, options, shared), Standings(len(bots))
        groups = [*itertools.combinations(everyone, 2)] if ready.sides == 2 else [(*everyone,)]
        job = replace(job, sides=ready.sides, groups=groups)
        rounds = math.ceil(wanted / job.games_a_round)
        looks = _looks(rounds) if until_clear else [rounds]
        # Each look is a chance to stop on a fluke, so each is held to a share of the risk.
        strict = 1 - (1 - confidence) / len(looks)

        def stops() -> bool:
            return standings.blocks / len(groups) in looks and _is_clear(standings, strict)

        with contextlib.suppress(KeyboardInterrupt):
            tournament.play_rounds("Playing", 1.0, job, rounds, standings, stops)
        ratings = [
            Rating(name, standings.played[bot], *standings.score(bot, strict), *elo)
            for bot, name, elo in zip(everyone, lineup.names, standings.elos(strict), strict=True)
        ]
        figures = standings.games, confidence, _is_clear(standings, strict)
        notes = run.notes + standings.notes
        return run.finish(Match(*run.header, run.status, *figures, ratings, notes))


def _looks(rounds: int) -> list[int]:
    sizes = (round(_FIRST_LOOK * _LOOK_GROWTH**step) for step in itertools.count())
    return [*itertools.takewhile(lambda size: size < rounds, sizes), rounds]


def _is_clear(standings: Standings, confidence: float) -> bool:
    elos = standings.elos(confidence)
    order = sorted(range(len(elos)), key=lambda bot: elos[bot].mean)
    each = 1 - (1 - confidence) / (len(order) - 1)
    return all(standings.is_above(upper, lower, each) for lower, upper in itertools.pairwise(order))
