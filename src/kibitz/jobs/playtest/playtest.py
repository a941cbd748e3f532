"""`kibitz.playtest`: the main job, from options to report."""

import math
import os
import time
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from kibitz.backends.loading import GameSource
from kibitz.bots.bot import Bot
from kibitz.game.errors import require_confidence, require_positive
from kibitz.jobs.playtest.clock import Clock
from kibitz.jobs.playtest.findings import conclude
from kibitz.jobs.playtest.goals import parse_goals
from kibitz.jobs.playtest.phases import EXPERIMENTS_A_GAME, Programme
from kibitz.jobs.playtest.plan import DEFAULTS, UNLIMITED
from kibitz.jobs.playtest.report import Playtest, Status
from kibitz.jobs.playtest.request import Request
from kibitz.jobs.playtest.resuming import require_code
from kibitz.jobs.playtest.runner import GAMES_JOB, GaveUpError, Runner
from kibitz.jobs.playtest.survey import survey
from kibitz.jobs.playtest.tags.costs import require_column
from kibitz.runs.batches import OnProgress
from kibitz.runs.sources import pack
from kibitz.simulate.observers import Observer
from kibitz.simulate.run import Run, Venue, opened
from kibitz.simulate.spec import GameSpec, info_of
from kibitz.simulate.testers import Tester

KIND = "playtest"
_CONTENTS = "contents of the bots, testers and observers"


def playtest(
    game: GameSource,
    *,
    games: int | None = None,
    minutes: float | None = None,
    bots: Iterable[str | Bot | type[Bot]] = (),
    testers: Iterable[str | Tester | type[Tester]] = (),
    observers: Iterable[str | Observer | type[Observer]] = (),
    seed: int | None = None,
    settings: Mapping[str, Any] | None = None,
    deals: str | os.PathLike[str] | None = None,
    ticks: int | None = None,
    frontier: int | None = None,
    max_actions: int | None = None,
    hang_seconds: float | None = None,
    goals: Iterable[str] = (),
    balance: bool | None = None,
    cost: str | None = None,
    seconds_an_action: float | None = None,
    confidence: float = 0.95,
    workers: int | None = None,
    db: str | os.PathLike[str] | None = None,
    cluster: str | None = None,
    name: str | None = None,
    resume: bool = False,
    interpreted: bool = False,
    on_progress: OnProgress | None = None,
) -> Playtest:
    """Have bots play the game, and report what is broken or unfair. See `docs/playtest.md`.

    With no budget it plays a mix of bots for about half a minute. After Ctrl-C it returns what is
    done, with `status` "interrupted". An option that is None takes its default or, with `resume`,
    the value that the run was started with.
    """
    given = {"games": games, "minutes": minutes, "ticks": ticks, "frontier": frontier}
    given |= {"max_actions": max_actions, "hang_seconds": hang_seconds}
    given |= {"seconds_an_action": seconds_an_action}
    require_positive(**given)
    require_confidence(confidence)
    aims = {
        "goals": [goal.text for goal in parse_goals(goals)] or None,
        "balance": balance,
        "cost": cost,
    }
    code = {"bots": bots, "testers": testers, "observers": observers}
    ticket = GameSpec.of(pack(game), settings, interpreted)
    request = Request.of(ticket, given | aims, seed, code, deals)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    return conduct(request, venue, confidence)[0]


def conduct(request: Request, venue: Venue, confidence: float) -> tuple[Playtest, Runner]:
    """Make, resume or join the run of a request."""
    began = time.monotonic()
    with opened(KIND, request.ticket, venue, request.given.get("games", UNLIMITED)) as run:
        request = _completed(run, request)
        programme, compiled = begin(run, request)
        first = programme.first
        clock = programme.runner.clock = Clock(first.seconds or math.inf, began)
        clock.ready = clock.passed

        def show(doing: str, games: int, seconds: float) -> None:
            by_time = clock.passed / clock.budget
            most = first.games * (1 + EXPERIMENTS_A_GAME * programme.weighs_tags)
            run.venue.show(doing, games, min(1, max(by_time, games / most)))

        programme.runner.show = show
        status: Status = "done"
        try:
            programme.play()
        except KeyboardInterrupt:
            status = "interrupted"
        except GaveUpError:
            status = "gave up"
        report = conclude(programme, status, request.ticket, confidence, compiled)
    return report, programme.runner


def begin(run: Run, request: Request) -> tuple[Programme, bool]:
    """Load all that a completed request names, and store the run. Says whether it is compiled."""
    runner = Runner(run, partial(request.brief, run.profile.digest), request.deals)
    first, options = request.first_stage(), request.given
    prepared = runner.prepare(GAMES_JOB, first)
    facts = survey(run.worker, request.ticket, options["hang_seconds"], request.deals_file)
    require_column(facts.tables, options["cost"])
    run.begin(options | {_CONTENTS: prepared["contents"]})
    return Programme(runner, first, run.profile, facts, options), prepared["compiled"]


def _completed(run: Run, request: Request) -> Request:
    """The request with what it leaves out taken from the run that it resumes, or the defaults."""
    given = request.given
    if request.ticket.settings or run.profile.changed:
        given = given | {"settings": run.profile.changed}
    if old := run.venue.resume and run.earlier(given):
        require_code(old, given)
    request = request.completed(old.plan["options"] if old else DEFAULTS | given)
    if request.given["settings"] != run.profile.changed:
        run.profile = info_of(run.worker, request.ticket)
    return request
