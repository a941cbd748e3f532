"""`kibitz.playtest`: the main job, from options to report."""

import contextlib
import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from kibitz.arena.hosting import Ticket, profile_of
from kibitz.bots.bot import Bot
from kibitz.loading.games import GameSource
from kibitz.loading.parcels import Parcel, name_of, pack
from kibitz.playtesting.concluding import conclude
from kibitz.playtesting.observers import Observer
from kibitz.playtesting.plan import DEFAULTS, Brief, Stage, stages_of
from kibitz.playtesting.report import Playtest, Status
from kibitz.playtesting.resuming import run_to_resume
from kibitz.playtesting.running import OnProgress, Runner, prepare
from kibitz.playtesting.survey import survey
from kibitz.playtesting.testers import Tester
from kibitz.rules.deals import read_deals
from kibitz.rules.errors import InputError, require_positive
from kibitz.runs.pool import core_count, started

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
    budgets = {"games": games, "minutes": minutes, "ticks": ticks, "frontier": frontier}
    budgets |= {"max_actions": max_actions, "hang_seconds": hang_seconds}
    require_positive(**budgets, workers=workers)
    if not 0.5 <= confidence < 1:
        raise InputError(f"confidence must be from 0.5 up to 1, such as 0.95, not {confidence}.")
    code = {"bots": _listed(bots), "testers": _listed(testers), "observers": _listed(observers)}
    if code["bots"] and code["testers"]:
        raise InputError("Bots play whole games and testers branch. Give one kind or the other.")
    deal_list = read_deals(Path(deals)) if deals else [None]
    given: dict[str, Any] = {name: value for name, value in budgets.items() if value is not None}
    given |= {name: [name_of(each) for each in things] for name, things in code.items() if things}
    given |= {} if seed is None else {"seed": seed}
    given |= {"deals": hashlib.sha256(json.dumps(deal_list).encode()).hexdigest()} if deals else {}
    ticket = Ticket.of(pack(game), settings, interpreted)

    with started(min(workers or core_count(), games or 1 << 30)) as pool:
        from kibitz.runs.store import Store  # slow to import, so the workers start meanwhile

        profile = profile_of(pool[0], ticket)
        given |= {"settings": profile.changed} if settings or profile.changed else {}
        with contextlib.closing(Store(db)) as store:
            old = (
                run_to_resume(store.runs_of(KIND, profile.name), profile, given) if resume else None
            )
            stored_plan = old.plan if old else {"options": DEFAULTS | given}
            options = stored_plan["options"]
            if options["settings"] != profile.changed:
                ticket = Ticket(ticket.game, options["settings"], interpreted)
                profile = profile_of(pool[0], ticket)
            parcels = {name: [*map(pack, things or options[name])] for name, things in code.items()}
            stages = stages_of(options, parcels["bots"], parcels["testers"])
            brief_of = partial(_brief, ticket, profile.digest, options, parcels["observers"], deals)
            report_progress = on_progress or (lambda *_: None)
            report_progress("Compiling" if profile.flat and not interpreted else "Loading", 0, None)
            compiled = prepare(pool, brief_of(stages[0]))
            facts = survey(pool[0], ticket, options["hang_seconds"])
            columns = {
                "subject": profile.name,
                "digest": profile.digest,
                "numbers": profile.numbers,
            }
            run = old.id if old else store.create_run(kind=KIND, plan=stored_plan, **columns)
            runner = Runner(store, run, stored_plan, pool, brief_of, deal_list, report_progress)
            if resume and not old:
                runner.notes.append("There was no run to resume, so this is a new one.")
            status: Status
            try:
                status = runner.play(stages)
            except KeyboardInterrupt:
                status = "interrupted"
                for worker in pool:
                    worker.abandon()
            return conclude(runner, status, ticket, profile, facts, confidence, compiled)


def _listed(things: Any) -> list[Any]:
    """A bare name would otherwise be taken letter by letter."""
    return (
        list(things) if isinstance(things, Iterable) and not isinstance(things, str) else [things]
    )


def _brief(
    ticket: Ticket,
    digest: str,
    options: dict[str, Any],
    observers: list[Parcel],
    deals: str | os.PathLike[str] | None,
    stage: Stage,
) -> Brief:
    limits = {name: options[name] for name in ("ticks", "frontier", "max_actions", "hang_seconds")}
    return Brief(
        ticket=vars(ticket),
        digest=digest,
        players=stage.players,
        explores=stage.explores,
        first_seed=stage.first_seed(options["seed"]),
        observers=observers,
        deals=os.fspath(deals) if deals else None,
        **limits,
    )
