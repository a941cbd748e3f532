"""`kibitz.playtest`: the main job, from options to report."""

import time
from collections.abc import Iterable
from typing import Any, Unpack

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.errors import require_confidence, require_positive
from kibitz.jobs.playtest import phases
from kibitz.jobs.playtest.evidence import Evidence
from kibitz.jobs.playtest.goals import parse_goals
from kibitz.jobs.playtest.player import find_strongest, learn_player, measure_play, weigh_cards
from kibitz.jobs.playtest.report import Playtest, conclude
from kibitz.jobs.playtest.runner import Runner, start
from kibitz.jobs.playtest.tags.lot_study import LotStudy
from kibitz.jobs.playtest.tags.study import Study
from kibitz.simulate.observers import Observer
from kibitz.simulate.options import Options, with_options
from kibitz.simulate.run import UNLIMITED, GaveUpError, open_run
from kibitz.simulate.spec import GameSpec
from kibitz.simulate.testers import Tester


@with_options
def playtest(
    game: GameSource,
    *,
    games: int | None = None,
    minutes: float | None = None,
    bots: Iterable[str | Bot | type[Bot]] = (),
    testers: Iterable[str | Tester | type[Tester]] = (),
    observers: Iterable[str | Observer | type[Observer]] = (),
    seed: int | None = None,
    ticks: int | None = None,
    frontier: int | None = None,
    goals: Iterable[str] = (),
    balance: bool | None = None,
    cost: str | None = None,
    seconds_an_action: float | None = None,
    confidence: float = 0.95,
    **shared: Unpack[Options],
) -> Playtest:
    """Have bots play the game, and report what is broken or unfair. See `docs/playtest.md`.

    With no budget it plays a mix of bots and trains one, for up to three minutes. After Ctrl-C it
    returns what is done, with `status` "interrupted". An option that is None takes its default or,
    with `resume`, the value that the run was started with.
    """
    given: dict[str, Any] = {"games": games, "minutes": minutes, "ticks": ticks}
    given |= {"frontier": frontier, "seconds_an_action": seconds_an_action}
    require_positive(**given)
    require_confidence(confidence)
    given |= {"goals": [goal.text for goal in parse_goals(goals)] or None, "seed": seed}
    given |= {"balance": balance, "cost": cost}
    given |= {"bots": bots, "testers": testers, "observers": observers}
    return run_playtest(GameSpec.of(game, shared), given, shared, confidence)[0]


def run_playtest(
    spec: GameSpec, given: dict[str, Any], shared: Options, confidence: float, lanes: int = 0
) -> tuple[Playtest, Evidence]:
    """Make, resume or join a playtest's run."""
    began = time.monotonic()
    with open_run("playtest", spec, shared, given.get("games") or UNLIMITED) as run:
        runner = start(run, given, shared, began)
        runner.lanes, runner.clock.held_back = lanes, runner.options.skilled_seconds
        runner.clock.budget -= runner.clock.held_back * bool(runner.options.minutes)
        try:
            evidence, run.status = gather_evidence(runner, confidence), "done"
        except (KeyboardInterrupt, GaveUpError) as stop:
            run.status = "gave up" if isinstance(stop, GaveUpError) else "interrupted"
            runner.stopped = True
            evidence = gather_evidence(runner, confidence)  # it now only reads what is stored
        return conclude(runner, evidence), evidence


def gather_evidence(runner: Runner, confidence: float) -> Evidence:
    """Play each phase in turn. A phase gets its share of the time that is left."""
    baseline = phases.play_baseline(runner)
    explored = phases.explore(runner)
    phases.tell_errors(runner)
    traced = phases.trace_games(runner, baseline)
    phases.find_combos(runner, baseline)
    ways = phases.find_ways_to_cards(runner, baseline)
    study = phases.weigh_tags(runner, baseline, ways)
    search = phases.play_search(runner, baseline)
    ladder = phases.climb_ladder(runner, baseline, search)
    strategies = phases.try_strategies(runner, baseline, ladder, traced, study)
    skilled_study: Study | LotStudy | None = None
    games, player, skilled = baseline.played, None, None
    if not (ways and runner.options.skilled_seconds):  # or else the lots get the time
        skilled_study = phases.weigh_tags_with_skill(runner, baseline, ladder, study)
        games = phases.use_time_left(runner, baseline, study)
    if learned := learn_player(runner, baseline, ways):
        player = find_strongest(runner, learned, games, search)
        lots = weigh_cards(runner, learned, player, games, ways, study) if ways else None
        player, skilled = measure_play(runner, learned, player, search, lots)
        skilled_study = lots or skilled_study
    stages = {stage.phase: stage for stage in (games, explored, search, skilled) if stage}
    effects = phases.judge_tags(study, skilled_study, confidence)
    found = [*stages.values()], effects, traced, ladder, strategies, player
    return Evidence(runner.facts, baseline.feasible, confidence, *found)
