"""`kibitz.playtest`: the main job, from options to report."""

import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from kibitz.arena.hosting import Ticket, profile_of
from kibitz.arena.stored import StoredRun, Venue, opened
from kibitz.bots.bot import Bot
from kibitz.loading.games import GameSource
from kibitz.loading.parcels import pack
from kibitz.playtesting.concluding import conclude
from kibitz.playtesting.observers import Observer
from kibitz.playtesting.plan import DEFAULTS, UNLIMITED
from kibitz.playtesting.report import Playtest
from kibitz.playtesting.request import Request
from kibitz.playtesting.resuming import require_code
from kibitz.playtesting.running import Runner, prepare
from kibitz.playtesting.survey import survey
from kibitz.playtesting.testers import Tester
from kibitz.rules.errors import require_confidence, require_positive
from kibitz.runs.batches import OnProgress

KIND = "playtest"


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
    limits = {"games": games, "minutes": minutes, "ticks": ticks, "frontier": frontier}
    limits |= {"max_actions": max_actions, "hang_seconds": hang_seconds}
    require_positive(**limits)
    require_confidence(confidence)
    code = {"bots": bots, "testers": testers, "observers": observers}
    request = Request.of(Ticket.of(pack(game), settings, interpreted), limits, seed, code, deals)
    venue = Venue(workers, db, resume, on_progress, cluster, name)
    with opened(KIND, request.ticket, venue, games or UNLIMITED) as run:
        return _run(run, request, confidence)


def _run(run: StoredRun, request: Request, confidence: float) -> Playtest:
    given = request.given
    if request.ticket.settings or run.profile.changed:
        given = given | {"settings": run.profile.changed}
    if old := run.venue.resume and run.earlier(given):
        require_code(old, given)
    options = old.plan["options"] if old else DEFAULTS | given
    request = request.completed(options)
    ticket, stages = request.ticket, request.stages()
    if options["settings"] != run.profile.changed:
        run.profile = profile_of(run.worker, ticket)
    brief_of = partial(request.brief, run.profile.digest)
    compiled = prepare(run, brief_of(stages[0]))
    facts = survey(run.worker, ticket, request.given["hang_seconds"])
    run.begin(options)
    runner = Runner(run, brief_of, request.deals)
    try:
        status = runner.play(stages)
    except KeyboardInterrupt:
        status = "interrupted"
    return conclude(runner, status, ticket, run.profile, facts, confidence, compiled)
