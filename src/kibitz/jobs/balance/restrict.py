"""`kibitz.restrict`: how a side does that never takes some actions, or always does."""

import dataclasses
import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.plan import DEFAULTS
from kibitz.jobs.playtest.playtest import begin
from kibitz.jobs.playtest.request import Request, listed
from kibitz.jobs.playtest.runner import GaveUpError
from kibitz.jobs.playtest.tags.restrictions import RESTRICTED, Restriction
from kibitz.jobs.playtest.tags.steps import Step
from kibitz.jobs.playtest.tags.study import JOB
from kibitz.jobs.playtest.tags.sums import EFFECT, Gain, Sums
from kibitz.jobs.playtest.tags.workspace import EVERY_ROOT, UNIT
from kibitz.runs.batches import OnProgress
from kibitz.runs.sources import pack
from kibitz.simulate.run import Venue, opened
from kibitz.simulate.simulator import session_for
from kibitz.simulate.spec import GameSpec
from kibitz.stats import Estimate


@dataclass(frozen=True)
class Restricted:
    """A side's score with and without a restriction, on the same seeds. Sides take turns."""

    game: str
    settings: dict[str, Any]
    run: int
    bot: str
    never: list[str]
    always: list[str]
    games: int
    free: Estimate
    restricted: Estimate
    loss: Estimate
    """The first less the second."""
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz restrict --json` prints."""
        return dataclasses.asdict(self)


def restrict(
    game: GameSource,
    *,
    never: Iterable[str] = (),
    always: Iterable[str] = (),
    bot: str | Bot | type[Bot] = "random",
    games: int = 2000,
    max_actions: int | None = None,
    hang_seconds: float | None = None,
    seed: int = 0,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    name: str | None = None,
    resume: bool = False,
    interpreted: bool = False,
    on_progress: OnProgress | None = None,
) -> Restricted:
    """Measure what a side loses by a restriction. See `docs/balance.md`.

    `never` and `always` are tags or actions' texts, in which `*` stands for anything.
    """
    require_positive(games=games, max_actions=max_actions, hang_seconds=hang_seconds)
    require_confidence(confidence)
    restriction = vars(Restriction(listed(never), listed(always)))
    if not any(restriction.values()):
        raise InputError("Say what the side never or always does, as in --never 'card:Jab'.")
    ticket, code = GameSpec.of(pack(game), settings, interpreted), {"bots": [bot]}
    options = {
        "games": games,
        "max_actions": max_actions,
        "hang_seconds": hang_seconds,
        **restriction,
    }
    request = Request.of(ticket, options, seed, code, deals)
    request = request.completed(DEFAULTS | request.given)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    with opened("restrict", ticket, venue, games) as run:
        brief = vars(request.brief(run.profile.digest, request.first_stage()))
        run.worker.call(f"{__name__}:require_matches", brief=brief, restriction=restriction)
        programme, _ = begin(run, request)
        runner, stage = programme.runner, programme.first
        runner.show = lambda doing, played, _: run.venue.show(
            "Playing", played, runner.asides[-1].counts["roots",] / games
        )
        step = Step(
            request.given["max_actions"], [([RESTRICTED], EVERY_ROOT)], restriction=restriction
        )
        try:
            sums = runner.experiment(stage, JOB, step=vars(step)).counts
        except GaveUpError:
            sums = Sums()
        if not sums["played", "sides"]:
            raise InputError("No game could be finished. `kibitz playtest` can tell why.")
        result = Restricted(
            run.profile.name,
            run.profile.changed,
            run.id,
            stage.names[0],
            **restriction,
            games=games,
            **_estimates(sums, max(programme.sides) + 1, confidence),
            notes=run.notes + _notes(sums),
        )
        run.status = "done"
        run.finish(result.to_json())
    return result


def require_matches(brief: dict[str, Any], restriction: dict[str, Any]) -> None:
    """In a worker: refuse a pattern that fits no action."""
    session = session_for(brief)
    with session.host.watching(session.brief.hang_seconds):
        Restriction(**restriction).require_matches(
            Slots(session.game), [line.deal for line in session.deals]
        )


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
