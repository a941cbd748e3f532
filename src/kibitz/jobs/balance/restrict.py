"""`kibitz.restrict`: how a side does that never takes some actions, or always does."""

import contextlib
import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.runner import listed, start
from kibitz.jobs.playtest.tags.ban_games import BanGames
from kibitz.jobs.playtest.tags.restrictions import RESTRICTED, Restriction
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.sums import EFFECT, Gain, Sums
from kibitz.jobs.playtest.tags.workspace import EVERY_ROOT, UNIT
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import GaveUpError, RunResult, open_run
from kibitz.simulate.spec import GameSpec, load
from kibitz.stats import Estimate


@dataclass(frozen=True)
class Restricted(RunResult):
    """A side's score with and without a restriction, on the same seeds. Sides take turns."""

    bot: str
    never: list[str]
    always: list[str]
    games: int
    free: Estimate
    restricted: Estimate
    loss: Estimate
    """The first less the second."""
    notes: list[str]


@with_options
def restrict(
    game: GameSource,
    *,
    never: Iterable[str] = (),
    always: Iterable[str] = (),
    bot: str | Bot | type[Bot] = "random",
    games: int = 2000,
    seed: int = 0,
    confidence: float = 0.95,
    **shared: Unpack[Options],
) -> Restricted:
    """Measure what a side loses by a restriction. See `docs/balance.md`.

    `never` and `always` are tags or actions' texts, in which `*` stands for anything.
    """
    require_positive(games=games)
    require_confidence(confidence)
    restriction, spec = Restriction(listed(never), listed(always)), GameSpec.of(game, shared)
    if not (restriction.never or restriction.always):
        raise InputError("Say what the side never or always does, as in --never 'card:Jab'.")
    with open_run("restrict", spec, shared, games) as run:
        run.worker.call(require_matches, spec, restriction)
        given = {"games": games, "seed": seed, "bots": [bot], **vars(restriction)}
        runner = start(run, given, shared)
        step = Step(spec.max_actions, [([RESTRICTED], EVERY_ROOT)], restriction=restriction)
        job, sums = BanGames(*runner.job(0, runner.lineup), step=step), Sums()
        run.prepare(job.prepare)
        with contextlib.suppress(GaveUpError):
            sums = run.play_games(
                0, job, games, show=lambda done: run.show("Playing", done.games, done.items / games)
            ).totals.counts
        if not sums["played", "sides"]:
            raise InputError("No game could be finished. `kibitz playtest` can tell why.")
        run.status, figures = "done", _estimates(sums, max(runner.sides) + 1, confidence)
        bot, never, always = runner.lineup.who, restriction.never, restriction.always
        notes = run.notes + _notes(sums)
        return run.finish(
            Restricted(*run.header, bot, never, always, games, **figures, notes=notes)
        )


def require_matches(spec: GameSpec, restriction: Restriction) -> None:
    """In a worker: refuse a pattern that fits no action."""
    deals = [line.deal for line in load(spec).deals]
    with load(spec).watching():
        restriction.require_matches(Slots(load(spec).game), deals)


def _estimates(sums: Sums, sides: int, confidence: float) -> dict[str, Any]:
    roots = max(round(sums["played", "sides"] / sides), 1)

    def mean_of(total: int, squares: int, slack: float) -> Gain:
        error = math.sqrt(max(squares - total * total / roots, 0)) / roots / sides / UNIT
        return Gain(roots, roots * sides, total / roots / sides / UNIT, error, slack)

    gain, gain2, lost = (sums["ban", EFFECT, RESTRICTED, "", n] for n in ("gain", "gain2", "lost"))
    free = mean_of(sums["played", "scores"], sums["played", "squares"], 0)
    loss = mean_of(gain, gain2, lost / roots / sides)
    restricted = dataclasses.replace(loss, mean=free.mean).estimate(
        confidence, loss.mean, free.error
    )
    return {
        "free": _as_score(free.estimate(confidence)),
        "restricted": _as_score(restricted),
        "loss": loss.estimate(confidence),
    }


def _as_score(score: Estimate) -> Estimate:
    low, high = max(0, score.mean - score.reach), min(1, score.mean + score.reach)
    return Estimate(score.games, score.mean, low, high)


def _notes(sums: Sums) -> list[str]:
    lost, failed = sums["ban", EFFECT, RESTRICTED, "", "lost"], sums["failed",]
    notes = [f"{lost:,} restricted games never ended, which widens the ranges."] * bool(lost)
    notes += [f"{failed:,} games failed, and are left out. Run `kibitz playtest`."] * bool(failed)
    if not sums["ban", EFFECT, RESTRICTED, "", "uses"]:
        notes.append("The restriction changed no game: the bot never chose against it.")
    return notes
