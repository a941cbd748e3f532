"""`kibitz.playtest`: the main job, from options to report."""

import contextlib
import os
from collections.abc import Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from kibitz.arena.hosting import Profile, Ticket, profile_of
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
from kibitz.runs.pool import Worker, core_count, started
from kibitz.runs.resuming import run_to_resume

if TYPE_CHECKING:
    from kibitz.runs.store import Store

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
    require_positive(**limits, workers=workers)
    require_confidence(confidence)
    code = {"bots": bots, "testers": testers, "observers": observers}
    request = Request.of(Ticket.of(pack(game), settings, interpreted), limits, seed, code, deals)
    with started(min(workers or core_count(), games or UNLIMITED)) as pool:
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        profile = profile_of(pool[0], request.ticket)
        with contextlib.closing(Store(db)) as store:
            show = on_progress or (lambda *_: None)
            return _run(request, profile, pool, store, resume, confidence, show)


def _run(
    request: Request,
    profile: Profile,
    pool: list[Worker],
    store: "Store",
    resume: bool,
    confidence: float,
    on_progress: OnProgress,
) -> Playtest:
    given = request.given
    if request.ticket.settings or profile.changed:
        given = given | {"settings": profile.changed}
    old = run_to_resume(store.runs_of(KIND, profile.name) if resume else [], profile.digest, given)
    if old:
        require_code(old, given)
    plan = old.plan if old else {"options": DEFAULTS | given}
    request = request.completed(plan["options"])
    ticket, stages = request.ticket, request.stages()
    if plan["options"]["settings"] != profile.changed:
        profile = profile_of(pool[0], ticket)
    brief_of = partial(request.brief, profile.digest)
    on_progress("Compiling" if profile.flat and not ticket.interpreted else "Loading", 0, None)
    compiled = prepare(pool, brief_of(stages[0]))
    facts = survey(pool[0], ticket, request.given["hang_seconds"])
    rules = {"subject": profile.name, "digest": profile.digest, "numbers": profile.numbers}
    run = old.id if old else store.create_run(kind=KIND, plan=plan, **rules)
    runner = Runner(store, run, plan, pool, brief_of, request.deals, on_progress)
    if resume and not old:
        runner.notes.append("There was no run to resume, so this is a new one.")
    try:
        status = runner.play(stages)
    except KeyboardInterrupt:
        status = "interrupted"
        for worker in pool:
            worker.abandon()
    return conclude(runner, status, ticket, profile, facts, confidence, compiled)
