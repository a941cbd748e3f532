"""`kibitz.calibrate`: levels of difficulty that are evenly spaced in strength."""

import dataclasses
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from kibitz.backends.loading import GameSource
from kibitz.bots.personality_files import write_personality
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.jobs.training.ratings import Standings
from kibitz.jobs.training.self_play import SelfPlay, open_self_play
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.lineup import Entrant
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import RunResult
from kibitz.simulate.spec import GameSpec

_GRID = [step / 6 for step in range(7)]


@dataclass(frozen=True)
class Level:
    """One rung, with its score against the one below on seeds that did not choose it."""

    level: int
    skill: float
    score: float | None
    low: float | None
    high: float | None


@dataclass(frozen=True)
class Ladder(RunResult):
    """The levels that were found."""

    file: str | None
    games: int
    levels: list[Level]
    clear: bool
    """Each level is surely stronger than the one below."""
    notes: list[str]


@with_options
def calibrate(
    game: GameSource,
    bot: BotSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    levels: int = 5,
    games: int = 200,
    opening: int | None = None,
    confidence: float = 0.95,
    seed: int = 0,
    **shared: Unpack[Options],
) -> Ladder:
    """Find skills for a bot's levels, by matches of `games` each. The top level is the bot itself.

    It writes the personality, with its levels, to `out`. See `docs/tuning.md`.
    """
    require_positive(games=games, opening=opening or None)
    require_confidence(confidence)
    if not 2 <= levels <= 20:
        raise InputError(f"levels must be from 2 to 20, not {levels}.")
    options = {"levels": levels, "games": games, "seed": seed, "opening": opening}
    spec = GameSpec.of(game, shared)
    with open_self_play("calibrate", spec, bot, out, options, shared) as matches:
        skills = _even_skills(matches, levels, games)
        # Each pair has its own two entrants, so that a bot's score is against one other only.
        bots = [
            Entrant(matches.start.personality, s)
            for pair in itertools.pairwise(skills)
            for s in pair
        ]
        pairs = [(2 * step, 2 * step + 1) for step in range(levels - 1)]
        final = matches.play("Confirming the levels", bots, pairs, games, (0.7, 1.0))
        rungs = [Level(1, skills[0], None, None, None)] + [
            Level(step + 2, skills[step + 1], **vars(final.score(upper, confidence)))
            for step, (_, upper) in enumerate(pairs)
        ]
        clear = all(final.is_above(upper, lower, confidence) for lower, upper in pairs)
        if not clear:
            matches.run.notes.append(
                "Some level is not surely above the one below. Try more --games, fewer --levels, "
                "or a stronger bot."
            )
        if out is not None:
            write_personality(
                dataclasses.replace(matches.start.personality, levels=tuple(skills)), Path(out)
            )
        run, file = matches.run, None if out is None else os.fspath(out)
        ladder = Ladder(
            *run.header,
            file,
            matches.games,
            rungs,
            clear,
            matches.run.notes + final.notes,
        )
        return run.finish(ladder)


def _even_skills(matches: SelfPlay, levels: int, games: int) -> list[float]:
    """Rate a grid of skills, and then the levels that it suggests, each against its neighbours."""
    skills, standings = list(_GRID), Standings(len(_GRID) + levels - 2, 1)

    def rate(doing: str, ladder: Sequence[int], shares: tuple[float, float]) -> list[float]:
        bots = [Entrant(matches.start.personality, skill) for skill in skills]
        matches.play(doing, bots, [*itertools.pairwise(ladder)], games, shares, standings=standings)
        return _spaced(skills, standings.elos(0.95)[0][: len(skills)], levels)

    skills += rate("Rating a range of skills", range(len(_GRID)), (0.0, 0.4))[1:-1]
    ladder = [0, *range(len(_GRID), len(skills)), len(_GRID) - 1]
    return rate("Spacing the levels", ladder, (0.4, 0.7))


def _spaced(skills: Sequence[float], elos: Sequence[float], levels: int) -> list[float]:
    """The skills at even steps of a rising curve through these ratings."""
    order = np.argsort(skills)
    along, heights = np.array(skills)[order], np.array(elos)[order]
    rising = np.maximum.accumulate(heights) + np.minimum.accumulate(heights[::-1])[::-1] + along
    return [
        round(float(s), 3)
        for s in np.interp(np.linspace(rising[0], rising[-1], levels), rising, along)
    ]
