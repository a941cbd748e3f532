"""`kibitz.balance`: the smallest change of rule numbers that meets a game's goals."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.formats.deals import read_deals
from kibitz.game.errors import InputError, require_confidence, require_positive
from kibitz.jobs.balance.search import Search, Trial
from kibitz.jobs.balance.trials import Playtests
from kibitz.jobs.balance.variables import Ranges, variables_of
from kibitz.jobs.playtest.goals import CLEAN, GoalResult, parse_goals
from kibitz.jobs.playtest.runner import start
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import RunResult, open_run
from kibitz.simulate.spec import GameSpec


@dataclass(frozen=True)
class Edit:
    """One rule number to change."""

    name: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Balance(RunResult):
    """The change that meets the goals or, if none is `met`, the one that came nearest."""

    bot: str
    met: bool
    changes: list[Edit]
    goals: list[GoalResult]
    """With those changes. If they are `met`, this is on fresh seeds."""
    trials: list[Trial]
    games: int
    notes: list[str]


@with_options
def balance(
    game: GameSource,
    vary: Ranges,
    *,
    goals: Iterable[str] = (),
    bots: Iterable[str | Bot | type[Bot]] = (),
    games: int = 4000,
    trials: int = 24,
    cost: str | None = None,
    seed: int = 0,
    confidence: float = 0.95,
    **shared: Unpack[Options],
) -> Balance:
    """Search about `trials` settings, with `games` each. It edits no file. See `docs/balance.md`.

    `vary` gives each rule number's values, as in {"life": "15..30"}. With no `goals`, the goal is
    that no tag, seat or role is out of line.
    """
    require_positive(games=games, trials=trials)
    require_confidence(confidence)
    spec, wanted = GameSpec.of(game, shared), parse_goals(goals) or parse_goals(CLEAN)
    with open_run("balance", spec, shared) as run:
        variables = variables_of(vary, run.info.numbers)
        values = {variable.name: variable.values for variable in variables}
        packed = {name for line in read_deals(spec.deals) for name in line.settings}
        for name in packed & values.keys() - spec.settings.keys():
            raise InputError(
                f"The pack gives each deal its own {name}. To vary it for all deals, give the "
                f"value to start from with --set {name}=VALUE."
            )
        given = {"games": games, "trials": trials, "confidence": confidence, "vary": values}
        given |= {"cost": cost, "goals": [goal.text for goal in wanted], "seed": seed, "bots": bots}
        playtests = Playtests(start(run, given, shared), wanted, [*values])
        search = Search(variables, playtests, trials)
        best, outcome, met = search.run(seed, confidence)
        edits = [
            Edit(each.name, each.values[each.now], each.values[at])
            for each, at in zip(variables, best, strict=True)
            if at != each.now
        ]
        run.status, bot, notes = "done", playtests.base.lineup.who, run.notes + search.notes()
        tried, played = search.history(), playtests.games
        return run.finish(
            Balance(*run.header, bot, met, edits, outcome.goals, tried, played, notes)
        )
