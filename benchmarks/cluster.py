"""A Dask cluster against local workers, what a batch costs, and 500 workers.

It starts a scheduler, workers and PostgreSQL on loopback. Name parts to run only those.
"""

import asyncio
import contextlib
import json
import logging
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import psutil
from measuring import compare, rate, stored_playtest

import kibitz
from kibitz.runs import batches
from kibitz.runs.cluster import tasks
from kibitz.runs.cluster.scheduler import Scheduler
from kibitz.runs.phases import StoredPhase
from kibitz.runs.store import Store
from kibitz.simulate.run import open_run
from kibitz.simulate.spec import GameSpec

sys.path.append(str(Path(__file__).resolve().parent.parent / "tests" / "runs"))
import servers

GAMES = {"pig": 110_000, "connect4": 40_000_000}
COMPUTERS, CORES, GAME_SECONDS = 25, 20, 0.005
ROWS = 20_000
WARM_UP, WATCHED = 20, 40


@contextlib.contextmanager
def working(scheduler, processes):
    worker = servers.worker(scheduler.address, os.environ["KIBITZ_CERTIFICATE"], processes)
    with contextlib.closing(worker):
        yield worker.wait_for("Working for")


def speed(scheduler, postgres, game):
    count = GAMES[game]
    with working(scheduler, 2):
        there, here = (
            partial(stored_playtest, game, workers=2, cluster=address)
            for address in (scheduler.address, None)
        )
        there(2)  # compiles
        starts = (f"{1 / rate(1, partial(each, 2)):.1f}" for each in (there, here))
        print(f"Two games of {game} take {' s there and '.join(starts)} s here", flush=True)
        title = f"A cluster's two workers against two local ones, {game}, whole stored playtests"
        ours, theirs = (partial(rate, count, partial(each, count)) for each in (there, here))
        compare(title, "games", ours, theirs)


def processor_seconds(scheduler, postgres):
    """What each part has used so far."""
    used = {"client": time.process_time()}
    for part, pid in (("scheduler", scheduler.process.pid), ("PostgreSQL", postgres.pid)):
        parent = psutil.Process(pid)
        used[part] = sum(sum(each.cpu_times()[:4]) for each in (parent, *parent.children()))
    return used


def show_costs(title, before, after, count):
    parts = (f"{part} {1000 * (after[part] - before[part]) / count:.3g}" for part in before)
    print(f"Milliseconds of processor time {title}\n    {', '.join(parts)}", flush=True)


def costs(scheduler, postgres):
    """Each batch is one game of Duel here, with all the figures of a full one."""
    db, marks = postgres.new_database(), {}

    def mark(doing, games, share):
        if len(marks) < 2 and games >= (50, 450)[len(marks)]:
            marks[games] = processor_seconds(scheduler, postgres)

    with (
        working(scheduler, 1),
        mock.patch.object(batches.Dispatcher, "_batch_seconds", lambda self: 0),
    ):
        kibitz.playtest(
            "duel", games=500, balance=False, cluster=scheduler.address, db=db, on_progress=mark
        )
    show_costs("a batch", *marks.values(), max(marks) - min(marks))
    with contextlib.closing(Store(db)) as store:
        run = store.find_run("last").id
        *_, name, data = next(store.results_of(run, None))
        rows = [(number, name, json.dumps(data)) for number in range(ROWS)]
        before = processor_seconds(scheduler, postgres)
        phase = StoredPhase(store, run, 1, ROWS, shared=False)
        phase.exchange([batches.Batch(0, ROWS, {}, rows)], 0, 1)
        show_costs(
            "to store an observer's row", before, processor_seconds(scheduler, postgres), ROWS
        )


def is_measuring(items, data):
    return not Path("measured").exists()


def crowd(scheduler, postgres):
    """The client, scheduler and database are real. Workers sleep, and answer with a real batch."""
    report = kibitz.playtest("duel", games=500, workers=1, balance=False)
    with contextlib.closing(Store(None)) as store:
        Path("batch.json").write_text(json.dumps([*store.batches_of(report.run, 0)][-2].data))
    command = [sys.executable, __file__, "pretend", scheduler.address]
    joined = scheduler.log.count("joined")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as pretenders:
        try:
            scheduler.wait_for("joined", times=joined + COMPUTERS)
            options = {"db": postgres.new_database(), "cluster": scheduler.address, "name": "crowd"}
            with open_run("crowd", GameSpec("pig"), options) as run:
                run.begin({})
                before, began = processor_seconds(scheduler, postgres), time.monotonic()
                run._fill(0, batches.Job(), 1 << 40, is_measuring, show=lambda: None)
                after, seconds = processor_seconds(scheduler, postgres), time.monotonic() - began
            title = f"a second, with {COMPUTERS * CORES} sleeping workers on {COMPUTERS} computers"
            show_costs(title, before, after, seconds)
            print(f"    {pretenders.stdout.readline().strip()}", flush=True)
        finally:
            pretenders.kill()


async def pretend(address):
    import dask
    from distributed import Worker

    logging.disable()
    # They share one process here, which their self-monitoring would fill.
    quiet = {"worker.profile.enabled": False, "admin.tick.interval": "2s"}
    dask.config.set({f"distributed.{name}": value for name, value in quiet.items()})
    scheduler, data, busy = Scheduler(address), json.loads(Path("batch.json").read_text()), []

    def sleep(build, run, call):
        arguments = json.loads(call)["arguments"]
        if len(arguments) == 1:  # the check that a worker loads the same rules
            return json.dumps({})
        _, start, stop, *_ = arguments
        seconds = (stop - start) * GAME_SECONDS
        busy.append(None)
        time.sleep(seconds)
        busy.pop()
        return json.dumps(
            {"result": {"start": start, "stop": stop, "data": data, "seconds": seconds}}
        )

    tasks.perform = sleep
    options = {"host": "tls://127.0.0.1", "dashboard_address": "127.0.0.1:0", "nthreads": CORES}
    for _ in range(COMPUTERS):
        await Worker(scheduler.address, security=scheduler.security, memory_limit=0, **options)
    while not busy:
        await asyncio.sleep(0.01)
    await asyncio.sleep(WARM_UP)
    samples, end = [], time.monotonic() + WATCHED
    while time.monotonic() < end:
        samples.append(len(busy))
        await asyncio.sleep(0.1)
    print(
        f"They are busy {statistics.fmean(samples) / (COMPUTERS * CORES):.1%} of the time",
        flush=True,
    )
    Path("measured").touch()
    await asyncio.sleep(3600)


PARTS = {game: partial(speed, game=game) for game in GAMES} | {"costs": costs, "crowd": crowd}


def main(*parts):
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.chdir(stack.enter_context(tempfile.TemporaryDirectory())))
        certificate = str(Path("cluster.pem").resolve())
        stack.enter_context(mock.patch.dict(os.environ, KIBITZ_CERTIFICATE=certificate))
        postgres = stack.enter_context(contextlib.closing(servers.Postgres()))
        scheduler = stack.enter_context(contextlib.closing(servers.scheduler(certificate)))
        for part in parts or PARTS:
            PARTS[part](scheduler, postgres)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers end too
    asyncio.run(pretend(sys.argv[2])) if sys.argv[1:2] == ["pretend"] else main(*sys.argv[1:])
