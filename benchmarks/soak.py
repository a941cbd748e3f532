"""Kills parts of a shared run at random, and checks that no game is lost or counted twice.

    python benchmarks/soak.py [KILLS] [SEED]

One computer plays on a Dask cluster and another on its own workers, into one named run in
PostgreSQL. Each finished run is compared with the same seed played in peace, and the next begins.
"""

import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

import kibitz
from kibitz.cli.options import BAD_INPUT, FOUND
from kibitz.runs.store import Store

TESTS = Path(__file__).resolve().parent.parent / "tests" / "runs"
sys.path.append(str(TESTS))
import servers  # noqa: E402

GAME, GAMES, RULES = "game/voyage.py:Voyage", 6000, {"reef": 0.01}
PAUSE = 0.02  # seconds a game, so that the kills fall in the middle of batches


class Studio:
    """All the processes, each of which is started again after it is killed."""

    def __init__(self, stack):
        self.postgres = stack.enter_context(contextlib.closing(servers.Postgres()))
        self.db, self.certificate = self.postgres.new_database(), Path("cluster.pem").resolve()
        self.store = stack.enter_context(contextlib.closing(Store(self.db)))
        os.environ["KIBITZ_CERTIFICATE"] = str(self.certificate)
        self.scheduler, self.workers, self.clients = servers.scheduler(self.certificate), [], {}
        stack.callback(self.close)
        self.workers = [self.worker().wait_for("Working for") for _ in range(2)]
        self.seed, self.refusals = 0, 0

    def worker(self):
        return servers.worker(self.scheduler.address, self.certificate)

    def dask_workers(self):
        parents = [psutil.Process(worker.process.pid) for worker in self.workers]
        return [child for parent in parents for child in parent.children()]

    def start_client(self, which):
        venue = ["--cluster", self.scheduler.address] if which == "cluster" else ["--workers", 1]
        run = ["--games", GAMES, "--seed", self.seed, "--name", f"soak-{self.seed}"]
        rules = [f"--set={name}={value}" for name, value in (RULES | {"pause": PAUSE}).items()]
        command = ["playtest", GAME, *run, *rules, *venue, "--db", self.db, "--json"]
        with Path(f"{which}.json").open("w") as out:
            self.clients[which] = subprocess.Popen(
                [*servers.KIBITZ, *map(str, command)], stdout=out
            )

    def stored(self):
        return sum(run.stored for run in self.store.list_runs() if run.name == f"soak-{self.seed}")

    def kill_game_process(self, chance):
        parents = [psutil.Process(self.clients["local"].pid), *self.dask_workers()]
        return kill_one([child for parent in parents for child in parent.children()], chance)

    def kill_dask_worker(self, chance):
        return kill_one(self.dask_workers(), chance)

    def kill_worker_computer(self, chance):
        self.workers.pop(chance.randrange(2)).close()
        self.workers.append(self.worker())
        return True

    def kill_client(self, chance):
        which = chance.choice(["cluster", "local"])
        self.clients[which].kill()
        self.clients[which].wait()
        self.start_client(which)
        return True

    def kill_scheduler(self, chance):
        self.scheduler.close()
        self.scheduler = servers.scheduler(self.certificate, port=self.scheduler.port)
        return True

    def kill_database(self, chance):
        self.postgres.crash()
        self.postgres.start()
        return True

    def revive(self):
        """Do as a user would for a client that met a dead server as it started. True if done."""
        for which, client in self.clients.items():
            assert client.poll() in (None, FOUND, BAD_INPUT), client.returncode
            if client.returncode == BAD_INPUT:
                self.refusals += 1
                self.start_client(which)
        return all(client.poll() == FOUND for client in self.clients.values())

    def check(self):
        servers.wait_until(self.revive, seconds=600)
        calm = kibitz.playtest(GAME, games=GAMES, seed=self.seed, settings=RULES, workers=1)
        wanted = essence(json.loads(json.dumps(calm.to_json())))
        for which in self.clients:
            assert essence(json.loads(Path(f"{which}.json").read_text())) == wanted, which
        run = self.store.find_run(f"soak-{self.seed}").id
        games = [number for batch in self.store.batches_of(run, 0) for number in batch.items]
        assert sorted(games) == [*range(GAMES)]
        print(f"Run {run}: each of {GAMES:,} games once, and the same report.", flush=True)

    def close(self):
        for client in self.clients.values():
            client.kill()
        for service in (*self.workers, self.scheduler):
            service.close()


def kill_one(processes, chance):
    if processes:
        chance.choice(processes).kill()
    return bool(processes)


def essence(report):
    return report["stages"], [finding | {"replay": None} for finding in report["findings"]]


def soak(studio, count, chance):
    kills = Counter()
    ways = [name for name in vars(Studio) if name.startswith("kill_")]
    while kills.total() < count:
        studio.seed += 1
        studio.start_client("cluster")
        studio.start_client("local")
        while kills.total() < count:
            before = studio.stored()
            servers.wait_until(lambda: studio.revive() or studio.stored() > before)  # noqa: B023
            time.sleep(chance.uniform(0, 3))
            if studio.revive() or studio.stored() > 0.97 * GAMES:
                break
            way = chance.choice(ways)
            with contextlib.suppress(psutil.NoSuchProcess):
                kills[way] += getattr(studio, way)(chance)
        studio.check()
    print(f"{kills.total()} kills:", ", ".join(f"{n} {way[5:]}" for way, n in kills.items()))
    print(f"{studio.refusals} clients stopped with an error, and were started again.")


def main(count=100, seed=0):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["TMPDIR"] = folder  # for what killed processes leave behind
        shutil.copytree(TESTS / "voyage", "game")
        with contextlib.ExitStack() as stack:
            soak(Studio(stack), count, random.Random(seed))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the servers end too
    main(*map(int, sys.argv[1:]))
