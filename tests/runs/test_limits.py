"""Rules are stopped for the memory and time that they take, and not for what holds them up."""

import contextlib
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import kibitz
from kibitz.runs import stopwatch
from kibitz.runs.memory import MEGABYTE, MemoryLimit
from kibitz.runs.workers import WorkerLostError, started
from kibitz.simulate.spec import GameSpec, describe_game

PYTHON_GAME = """
import kibitz

class Once(kibitz.Game):
    players, hidden = 1, False

    def setup(self, rng):
        return 0

    def actions(self, state, player):
        return ["go"]

    def apply(self, state, player, action, rng):
        work()
        return 1

    def outcome(self, state):
        return [1.0] if state else None
"""

LOOP_GAME = """
import kibitz

class Once(kibitz.LoopGame):
    players, hidden = 1, False

    def play(self, ask):
        ask(0, ["go"])
        work()
        return [1.0]
"""

ENGINE = """
import json, sys

hello = {"protocol": "kibitz", "version": 1, "name": "Once", "players": 1, "hidden": False}
print(json.dumps(hello | {"methods": ["setup"]}), flush=True)
over = set()

def value_of(call):
    if call["call"] == "look":
        return {"outcome": [1]} if call["state"] in over else {"actions": [["go"]]}
    if call["call"] == "apply":
        work()
        over.add(call["state"])
    return call.get("rng")

for line in sys.stdin:
    replies = [{"value": value_of(call)} for call in json.loads(line)["calls"]]
    print(json.dumps({"replies": replies}), flush=True)
"""

# One C call that holds the interpreter's lock, and takes about as long as `seconds`.
LONG_CALL = """
def long_call(seconds):
    end = time.process_time() + seconds
    any(map(end.__lt__, iter(time.process_time, None)))
"""


def written(kind, *statements):
    """The GAME argument for a game of one action, which runs these statements from line 3 on."""
    body = "".join(f"    {statement}\n" for statement in statements)
    text = f"import os, subprocess, sys, time\ndef work():\n{body}{LONG_CALL}{kind}"
    Path("once.py").write_text(text)
    command = json.dumps([sys.executable, "-S", "once.py"])
    Path("once.toml").write_text(f"command = {command}\n")
    return "once.toml" if kind is ENGINE else "once.py"


def errors_of(game, **options):
    report = kibitz.playtest(game, games=1, bots=["random"], workers=1, balance=False, **options)
    assert report.games == 1 and not [note for note in report.notes if "second try" in note]
    return [finding for finding in report.findings if finding.severity == "error"]


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setenv("KIBITZ_MEMORY", "300")


def test_slow_growth_is_an_error_with_a_place(small_limit, game, line_of):
    found = kibitz.check(game("faulty:Hoards")).findings[0]
    assert "more than 300 MB of memory in apply()" in found.message
    assert "KIBITZ_MEMORY" in found.message and found.where == line_of("hoard")


def test_one_allocation_is_placed_and_replayed_and_the_limit_can_be_raised(
    small_limit, monkeypatch
):
    game = written(PYTHON_GAME, "board = b'#' * 320_000_000; long_call(0.2)")
    (found,) = errors_of(game)
    assert "300 MB of memory" in found.message and "once.py:" in found.where
    assert 'once.py", line 3' in found.traceback
    assert "300 MB of memory" in kibitz.replay(found.replay, game=game).error.message
    monkeypatch.setenv("KIBITZ_MEMORY", "900")
    assert kibitz.replay(found.replay, game=game).error is None


def test_an_engines_child_counts_towards_its_memory(monkeypatch):
    code = "import time; cards = b'#' * 310_000_000; time.sleep(20)"
    game = written(ENGINE, f"subprocess.run([sys.executable, '-c', {code!r}])")
    monkeypatch.setenv("KIBITZ_MEMORY", "300")
    found = kibitz.check(game, hang_seconds=30).findings[0]
    assert "The engine used more than 300 MB of memory in apply()" in found.message


def test_what_a_search_declares_is_not_held_against_the_rules(small_limit):
    declares = "from kibitz.runs import memory; memory.MEMORY_LIMIT.reserve(os, 4 * 10**8)"
    grows = "tree = b'#' * 310_000_000; long_call(0.2)"
    assert errors_of(written(PYTHON_GAME, *FIRST_TIME_ONLY, declares, grows)) == []


def test_a_reservation_ends_with_its_owner_and_a_cap_replaces_the_default(monkeypatch):
    monkeypatch.delenv("KIBITZ_MEMORY", raising=False)
    limit, owner = MemoryLimit(), threading.Event()
    limit.reserve(owner, 100 * MEGABYTE)
    limit.reserve(owner, 700 * MEGABYTE)
    assert limit.megabytes == 2200
    del owner
    assert limit.megabytes == 1500 and not limit.is_near()
    limit.cap(1)
    assert (limit.megabytes, limit.engine_megabytes, limit.is_near()) == (1, 1500, True)
    monkeypatch.setenv("KIBITZ_MEMORY", "2500")
    assert limit.megabytes == 2500


@pytest.mark.parametrize("text", ["4GB", "-1", "1,500"])
def test_a_bad_limit_is_refused(monkeypatch, text):
    monkeypatch.setenv("KIBITZ_MEMORY", text)
    with pytest.raises(kibitz.InputError, match="Set it to a number of megabytes"):
        kibitz.check("pig")


FIRST_TIME_ONLY = "if os.path.exists('pid'): return", "open('pid', 'w').write(str(os.getpid()))"


@contextlib.contextmanager
def held_up(hold):
    """Calls `hold` with the process in which the rules are at work, in a thread."""

    def wait_and_hold():
        while not (Path("pid").exists() and Path("pid").read_text()):
            time.sleep(0.005)
        hold(psutil.Process(int(Path("pid").read_text())))
        held.append(True)

    held, thread = [], threading.Thread(target=wait_and_hold, daemon=True)
    thread.start()
    yield
    thread.join(60)
    assert held


KINDS = {"python": PYTHON_GAME, "loop": LOOP_GAME, "engine": ENGINE}


@pytest.mark.parametrize("kind", ["python", "engine"])
def test_a_suspended_process_is_not_hanging(kind):
    def suspend(process):
        process.suspend()
        time.sleep(3.5)
        Path("continued").touch()
        process.resume()

    waits = "while not os.path.exists('continued'): time.sleep(0.01)"
    with held_up(suspend):
        report = kibitz.check(written(KINDS[kind], *FIRST_TIME_ONLY, waits), hang_seconds=1)
    assert report.findings == []


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="it puts processes on one core")
@pytest.mark.parametrize(
    ("kind", "work"),
    [
        ("python", "long_call(0.25)"),
        ("loop", "[long_call(0.001) for _ in range(250)]"),
        ("engine", "long_call(0.25)"),
    ],
)
def test_a_process_that_waits_for_a_core_is_not_hanging(kind, work):
    # The rules share their core with a program that gets several times as much of it.
    rival = "rival = subprocess.Popen([sys.executable, '-S', 'rival.py'])"
    one_core = "os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])"
    Path("rival.py").write_text(
        "import os, time\nend = time.time() + 2\nif not os.fork():\n"
        "    while time.time() < end: pass"
    )
    statements = *FIRST_TIME_ONLY, one_core, rival, "rival.wait()", "os.nice(12)", work
    assert kibitz.check(written(KINDS[kind], *statements), hang_seconds=0.7).findings == []


@pytest.mark.parametrize(
    ("kind", "work"),
    [
        ("python", "while True: time.sleep(0.01)"),
        ("python", "long_call(60)"),
        ("engine", "time.sleep(600)"),
    ],
)
def test_work_or_a_wait_without_end_is_a_hang(kind, work):
    (found,) = kibitz.check(written(KINDS[kind], work), hang_seconds=0.2).findings
    assert found.kind == "hang"


@pytest.mark.parametrize(("free_cores", "rate"), [(1.0, 1.0), (0.0, 0.05)])
def test_without_a_list_of_threads_a_sleep_counts_while_a_core_is_free(
    monkeypatch, free_cores, rate
):
    monkeypatch.setattr(stopwatch, "_LISTS_THREADS", False)
    now = [0.0]
    monkeypatch.setattr(stopwatch, "time", SimpleNamespace(monotonic=lambda: now[0]))
    monkeypatch.setattr(psutil, "cpu_times", lambda: SimpleNamespace(idle=now[0] * free_cores))
    command = [sys.executable, "-S", "-c", "print(flush=True); input()"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as sleeper:
        sleeper.stdout.readline()
        watch = stopwatch.ProcessWatch(sleeper.pid)
        for now[0] in [tick / 5 for tick in range(1, 101)]:
            seconds = watch.read()
        now[0] += 3600  # the computer was suspended
        assert seconds == pytest.approx(20 * rate, abs=0.1) and watch.read() < seconds + 1
        sleeper.communicate(b"\n")


def test_a_command_without_workers_is_stopped_too(small_limit, cli):
    game = written(PYTHON_GAME, "[(b'#' * 4_000_000, time.sleep(0.005)) for _ in range(150)]")
    done = cli("think", game, "--bot", "random")
    assert done.returncode == 2 and "once.py:3: The rules used more than 300 MB" in done.stderr


def test_a_call_with_a_timeout_is_ended_and_its_worker_goes_on():
    Path("slow.py").write_text("import time\ntime.sleep(60)")
    with started(1) as (worker,):
        with pytest.raises(WorkerLostError) as caught:
            worker.call(describe_game, GameSpec("slow.py"), timeout=1)
        assert caught.value.hung and worker.call(describe_game, GameSpec("pig")).name == "Pig"
