"""`kibitz.balance`: the smallest change of rule numbers that meets a game's goals."""

import dataclasses
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.jobs.balance.search import Search, Trial
from kibitz.jobs.balance.trials import Playtests
from kibitz.jobs.balance.variables import Ranges, variables_of
from kibitz.jobs.playtest.goals import CLEAN, GoalResult, parse_goals
from kibitz.jobs.playtest.plan import DEFAULTS
from kibitz.jobs.playtest.playtest import begin
from kibitz.jobs.playtest.request import Request
from kibitz.runs.batches import OnProgress
from kibitz.runs.sources import pack
from kibitz.simulate.run import Venue, opened
from kibitz.simulate.spec import GameSpec


@dataclass(frozen=True)
class Edit:
    """One rule number to change."""

    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Balance:
    """The change that meets the goals or, if none is `met`, the one that came nearest."""

    game: str
    settings: dict[str, Any]
    run: int
    bot: str
    met: bool
    changes: list[Edit]
    goals: list[GoalResult]
    """With those changes. If they are `met`, this is on fresh seeds."""
    trials: list[Trial]
    games: int
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        """What `kibitz balance --json` prints."""
        return dataclasses.asdict(self)


def balance(
    game: GameSource,
    vary: Ranges,
    *,
    goals: Iterable[str] = (),
    bots: Iterable[str | Bot | type[Bot]] = (),
    games: int = 4000,
    trials: int = 24,
    cost: str | None = None,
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
) -> Balance:
    """Search about `trials` settings, with `games` each. It edits no file. See `docs/balance.md`.

    `vary` gives each rule number's values, as in {"life": "15..30"}. With no `goals`, the goal is
    that no tag, seat or role is out of line.
    """
    limits = {"max_actions": max_actions, "hang_seconds": hang_seconds}
    require_positive(games=games, trials=trials, **limits)
    require_confidence(confidence)
    wanted = parse_goals(goals) or parse_goals(CLEAN)
    ticket = GameSpec.of(pack(game), settings, interpreted)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    with opened("balance", ticket, venue) as run:
        variables = variables_of(vary, run.profile.numbers)
        options: dict[str, Any] = {"games": games, "trials": trials, "confidence": confidence}
        options |= {"cost": cost, "goals": [goal.text for goal in wanted]}
        options["vary"] = {variable.name: variable.values for variable in variables}
        request = Request.of(ticket, options | limits, seed, {"bots": bots}, deals)
        request = request.completed(DEFAULTS | request.given)
        for variable in variables:
            packed = any(variable.name in line.settings for line in request.deals)
            if packed and variable.name not in ticket.settings:
                raise InputError(
                    f"The pack gives each deal its own {variable.name}. To vary it for all deals, "
                    f"give the value to start from with --set {variable.name}=VALUE."
                )
        base, _ = begin(run, request)
        search = Search(
            variables, Playtests(base, request, wanted, [d.name for d in variables]), trials
        )
        best, outcome, met = search.run(seed, confidence)
        result = Balance(
            run.profile.name,
            run.profile.changed,
            run.id,
            base.first.who,
            met,
            [
                Edit(d.name, d.values[d.now], d.values[at])
                for d, at in zip(variables, best, strict=True)
                if at != d.now
            ],
            outcome.goals,
            search.history(),
            search.trials.games,
            run.notes + search.notes(),
        )
        run.status = "done"
        run.finish(result.to_json())
    return result
