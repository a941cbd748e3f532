"""`kibitz.calibrate`: levels of difficulty that are evenly spaced in strength."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Unpack

import numpy as np

from kibitz.backends.loading import GameSource
from kibitz.bots.personality_files import require_new_file, write_personality
from kibitz.game.data import replace
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.jobs.training.ratings import Standings
from kibitz.jobs.training.tournament import SelfPlay
from kibitz.simulate.bot_loading import BotSource
from kibitz.simulate.lineup import Entrant
from kibitz.simulate.options import File, Options, with_options
from kibitz.simulate.run import RunResult, open_run
from kibitz.simulate.spec import GameSpec

_GRID = [step / 6 for step in range(7)]


@dataclass(frozen=True)
class Level:
    """One level, with its score against the one below in games that had no part in choosing it."""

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
    out: File | None = None,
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
    if out is not None:
        require_new_file(Path(out))
    options = {"levels": levels, "games": games, "seed": seed, "opening": opening}
    with open_run("calibrate", GameSpec.of(game, shared), shared) as run:
        matches = SelfPlay(run, bot, options, shared)
        skills = _even_skills(matches, levels, games)
        # Each pair has its own two entrants, so that a bot's score is against one other only.
        bots = [Entrant(matches.start, s) for pair in itertools.pairwise(skills) for s in pair]
        pairs = [(2 * step, 2 * step + 1) for step in range(levels - 1)]
        final = matches.play("Confirming the levels", 1.0, bots, pairs, games)
        found = [Level(1, skills[0], None, None, None)]
        for level, (_, upper) in enumerate(pairs, start=2):
            found.append(Level(level, skills[level - 1], *final.score(upper, confidence)))
        clear = all(final.is_above(upper, lower, confidence) for lower, upper in pairs)
        if not clear:
            run.notes.append("For clearer steps, try more --games, fewer --levels or a better bot.")
        if out is not None:
            write_personality(replace(matches.start, levels=tuple(skills)), Path(out))
        file, notes = None if out is None else str(out), run.notes + final.notes
        return run.finish(Ladder(*run.header, file, matches.games, found, clear, notes))


def _even_skills(matches: SelfPlay, levels: int, games: int) -> list[float]:
    """Rate a grid of skills, and then the levels that it suggests, each against its neighbours."""
    skills, standings = list(_GRID), Standings(len(_GRID) + levels - 2)

    def rate(title: str, progress: float, ladder: Sequence[int]) -> list[float]:
        bots = [Entrant(matches.start, skill) for skill in skills]
        matches.play(title, progress, bots, [*itertools.pairwise(ladder)], games, standings)
        return _spaced(skills, [elo.mean for elo in standings.elos(0.95)], levels)

    skills += rate("Rating a range of skills", 0.4, range(len(_GRID)))[1:-1]
    return rate("Spacing the levels", 0.7, [0, *range(len(_GRID), len(skills)), len(_GRID) - 1])


def _spaced(skills: Sequence[float], elos: Sequence[float], levels: int) -> list[float]:
    """The skills at even steps of a rising curve through these ratings."""
    order = np.argsort(skills)
    along, heights = np.array(skills)[order], np.array(elos)[order]
    rising = np.maximum.accumulate(heights) + np.minimum.accumulate(heights[::-1])[::-1] + along
    steps = np.linspace(rising[0], rising[-1], levels)
    return [round(skill, 3) for skill in np.interp(steps, rising, along).tolist()]
