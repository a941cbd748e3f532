"""`kibitz.restrict`: how a side does that never takes some actions, or always does."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Unpack

from kibitz.backends.kernels import Interpreter
from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.contract import WAIT
from kibitz.game.errors import InputError, require_confidence, require_positive, suggest
from kibitz.game.rng import Rng
from kibitz.game.slots import Slots
from kibitz.jobs.playtest.contests import names_of
from kibitz.jobs.playtest.findings import points
from kibitz.jobs.playtest.phases import BASELINE
from kibitz.jobs.playtest.runner import listed, start
from kibitz.jobs.playtest.tags.measures import EFFECT, EVERY_GAME, UNIT, Gain, Sums
from kibitz.jobs.playtest.tags.rounds import Round
from kibitz.jobs.playtest.tags.study import BanGames
from kibitz.simulate.loop import first_state
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import GaveUpError, RunResult, open_run
from kibitz.simulate.spec import GameSpec, load
from kibitz.stats import Estimate

_FORBIDDEN = "restricted"
"""The one tag that a restricted game has, which is banned."""
_SAMPLED_GAMES, _SAMPLED_ACTIONS = 200, 30_000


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
    never, always, spec = listed(never), listed(always), GameSpec.of(game, shared)
    if not (never or always):
        raise InputError("Say what the side never or always does, as in --never 'card:Jab'.")
    with open_run("restrict", spec, shared, games) as run:
        run.worker.call(require_matches, spec, [*never, *always])
        given = {"games": games, "seed": seed, "bots": [bot], "never": never, "always": always}
        runner, phase, sums = start(run, given, shared), BASELINE.number, Sums()
        plan = Round(spec.max_actions, [((_FORBIDDEN,), EVERY_GAME)])
        job = RestrictedGames(
            *runner.job(phase, runner.lineup), plan=plan, never=never, always=always
        )
        with contextlib.suppress(GaveUpError):
            sums = run.play_games(
                phase, job, games, show=lambda it: run.show("Playing", it.games, it.items / games)
            ).totals.counts
        if not sums["played", "sides"]:
            raise InputError("No game could be finished. `kibitz playtest` can tell why.")
        ban = Sums({key[-1]: sums[key] for key in sums if key[:2] == ("ban", EFFECT)})
        if lost := ban["lost"]:
            run.notes.append(
                f"{lost:,} restricted games never ended, so the figures are less sure."
            )
        if failed := sums["failed",]:
            run.notes.append(f"{failed:,} games failed, and are left out. Run `kibitz playtest`.")
        if not ban["uses"]:
            run.notes.append("The restriction changed no game: the bot never chose against it.")
        run.status, scores = "done", _scores(sums, ban, runner.facts.side_count, confidence)
        return run.finish(
            Restricted(*run.header, runner.lineup.who, never, always, games, *scores, run.notes)
        )


def headline(result: Restricted) -> str:
    """The result in one sentence."""
    loss, ways = result.loss, (("never", result.never), ("always", result.always))
    side = ", and ".join(f"{when} takes {' or '.join(names)}" for when, names in ways if names)
    if abs(loss.mean) <= loss.reach:
        return f"A side that {side} does about as well as a free one: it loses {points(loss)}."
    size = replace(loss, mean=abs(loss.mean))
    return f"A side that {side} {'loses' if loss.mean > 0 else 'gains'} {points(size)}."


class RestrictedGames(BanGames, frozen=True, kw_only=True):
    """Games in which the actions that break the restriction have a tag, and no other has."""

    never: list[str]
    always: list[str]

    def retagged(self) -> Interpreter:
        kernels = Interpreter(self.simulator.game)
        rules, never, always = kernels.rules, _matcher(self.never), _matcher(self.always)

        def matches(matcher: re.Pattern[str], state: Any, seat: int, action: Any) -> bool:
            names = ["wait"] if action == WAIT else names_of(rules, state, seat, action)
            return any(map(matcher.fullmatch, names))

        def tags(state: Any, player: int, action: Any) -> list[str]:
            if self.never and matches(never, state, player, action):
                return [_FORBIDDEN]
            if not self.always or matches(always, state, player, action):
                return []
            offered = rules.actions(state, player)
            return [_FORBIDDEN] * any(matches(always, state, player, each) for each in offered)

        rules.tags = tags  # type: ignore[method-assign]
        return kernels


def _matcher(patterns: list[str]) -> re.Pattern[str]:
    """`*` stands for anything, and a tag's group may be left out."""
    each = (".*".join(map(re.escape, pattern.split("*"))) for pattern in patterns)
    return re.compile(f"([^:]*:)?({'|'.join(each)})", re.IGNORECASE | re.DOTALL)


def require_matches(spec: GameSpec, patterns: list[str]) -> None:
    """In a worker: refuse a pattern that neither the catalog nor some random games have."""
    loaded, actions = load(spec), 0
    rules, deals, seen = Slots(loaded.game), loaded.deals, {*loaded.catalog(), "wait"}
    for seed in itertools.count():
        patterns = [each for each in patterns if not any(map(_matcher([each]).fullmatch, seen))]
        if not patterns or seed == _SAMPLED_GAMES:
            break
        with loaded.watching(), contextlib.suppress(Exception):  # a playtest reports such errors
            state = first_state(rules, rng := Rng(seed), deals[seed % len(deals)].deal)
            while actions < _SAMPLED_ACTIONS and rules.outcome(state) is None:
                seats = range(rules.players)
                moves = [(s, a) for s in seats for a in rules.actions(state, s) if a != WAIT]
                seen |= {name for move in moves for name in names_of(rules, state, *move)}
                state, actions = rules.apply(state, *rng.choice(moves), rng), actions + 1
    for text in patterns:
        raise InputError(f"No action has the tag or text '{text}'. {suggest(text, sorted(seen))}")


def _scores(
    sums: Sums, ban: Sums, sides: int, confidence: float
) -> tuple[Estimate, Estimate, Estimate]:
    """A side's score when it is free and when it is restricted, and the difference."""
    seeds = max(round(sums["played", "sides"] / sides), 1)

    def mean_of(total: int, squares: int, slack: float) -> Gain:
        error = math.sqrt(max(squares - total * total / seeds, 0)) / seeds / sides / UNIT
        return Gain(seeds, seeds * sides, total / seeds / sides / UNIT, error, slack)

    def in_bounds(score: Estimate) -> Estimate:
        low, high = max(0, score.mean - score.reach), min(1, score.mean + score.reach)
        return Estimate(score.games, score.mean, low, high)

    free = mean_of(sums["played", "scores"], sums["played", "squares"], 0)
    loss = mean_of(ban["gain"], ban["gain2"], ban["lost"] / seeds / sides)
    restricted = replace(loss, mean=free.mean).estimate(confidence, loss.mean, free.error)
    return in_bounds(free.estimate(confidence)), in_bounds(restricted), loss.estimate(confidence)
