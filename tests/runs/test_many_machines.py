"""One seed gives one result on a real Dask cluster, whatever breaks on the way."""

import contextlib
import gc
import json
import os
import re
import shutil
import socket
import ssl
import subprocess
import threading
from pathlib import Path

import psutil
import pytest
import servers
from servers import KIBITZ, PASSWORD, kill_family, wait_until

import kibitz
from kibitz.runs.cluster.certificates import make_certificate
from kibitz.runs.cluster.serving import schedule
from kibitz.runs.managing import list_runs

VOYAGE, GAMES = "game/voyage.py:Voyage", 400


def slowly(seconds):
    """A playtest that keeps one worker for this long."""
    return ["playtest", VOYAGE, "--games", GAMES, "--set", f"pause={seconds / GAMES}", "--json"]


@pytest.fixture(autouse=True)
def _voyage(certificate, monkeypatch):
    monkeypatch.setenv("KIBITZ_CERTIFICATE", str(certificate))
    shutil.copytree(Path(__file__).parent / "voyage", "game")


@pytest.fixture(scope="module")
def cluster(certificate):
    with contextlib.closing(servers.scheduler(certificate)) as scheduler:
        worker = servers.worker(scheduler.address, certificate, env={"ON_THE_CLUSTER": "1"})
        with contextlib.closing(worker):
            scheduler.worker = worker.wait_for("Working for")
            yield scheduler


@pytest.fixture(scope="module")
def at_home(results, tmp_path_factory):
    """What `slowly` gives with no cluster and no mishap."""
    game, db = Path(__file__).parent / "voyage" / "voyage.py", tmp_path_factory.mktemp("home")
    return results(as_printed(kibitz.playtest(f"{game}:Voyage", games=GAMES, db=db, workers=1)))


def as_printed(report):
    return json.loads(json.dumps(report.to_json()))


@contextlib.contextmanager
def running(*arguments, inside=()):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*inside, *KIBITZ, *map(str, arguments)], **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                kill_family(process.pid)


def report_of(process):
    out, errors = process.communicate(timeout=200)
    assert all(line.startswith("[0:") for line in errors.splitlines())  # only progress
    assert PASSWORD not in out + errors
    return json.loads(out)


def await_more(db):
    """Wait until another batch is stored, and check that the run is not over by then."""

    def stored():
        with contextlib.suppress(kibitz.InputError):
            return sum(run.stored for run in list_runs(db=db))
        return 0

    before = stored()
    assert wait_until(lambda: (now := stored()) > before and now, pause=0.2) < GAMES


def test_files_travel_and_an_edit_never_runs_stale(cluster, results):
    options = {"games": 60, "settings": {"reef": 0.05}, "workers": 1}
    game = str(Path(VOYAGE).absolute())
    before = kibitz.playtest(game, cluster=cluster.address, **options)
    Path("game/charts/gusts.txt").write_text("0 0 9 9")
    there, here = (kibitz.playtest(game, cluster=c, **options) for c in (cluster.address, None))
    assert results(there) == results(here) and there.stages != before.stages
    assert there.findings[0].where.startswith(f"game{os.sep}voyage.py:")


@pytest.mark.parametrize("command", ["balance", "evolve", "learn", "pack", "winnability"])
def test_other_commands_give_what_they_do_at_home(cluster, game, command):
    Path("deals.jsonl").write_text("".join(f'{{"deal": {{"from": {n}}}}}\n' for n in range(6)))

    def run(address):
        where = {"cluster": address, "workers": 1, "db": f"{bool(address)}.db"}
        if command == "pack":
            made = kibitz.pack(game("solo:Jumps"), deals="deals.jsonl", out="pack.jsonl", **where)
            return made, Path("pack.jsonl").read_text()
        if command == "learn":
            made = kibitz.learn(VOYAGE, games=20, out="x.bot", **where)
            return made.tests, Path("x.bot").read_bytes()
        if command == "winnability":
            return kibitz.winnability(game("solo:Jumps"), width=0.3, nodes=1000, **where)
        if command == "balance":
            return kibitz.balance(
                VOYAGE, {"goal": "8..9"}, bots=["random"], games=20, trials=2, **where
            )
        sizes = {"generations": 1, "population": 4, "games": 2, "final_games": 2}
        return kibitz.evolve(VOYAGE, "greedy", **sizes, **where)

    assert run(cluster.address) == run(None)


def test_the_limit_on_memory_travels(cluster, game, monkeypatch):
    monkeypatch.setenv("KIBITZ_MEMORY", "300")
    source = Path(game("faulty:Race").removesuffix(":Race")).read_text()
    Path("game/hoard.py").write_text(source.replace('[-3:] == ["leap", "walk", "leap"]', ""))
    options = {"games": 1, "bots": ["random"], "balance": False, "workers": 1}
    (found,) = kibitz.playtest("game/hoard.py:Hoards", cluster=cluster.address, **options).findings
    assert "300 MB of memory" in found.message and found.where.startswith(f"game{os.sep}hoard.py")


def test_a_bot_from_another_folder_travels_with_what_it_imports(cluster):
    Path("bots").mkdir()
    Path("bots/liking.py").write_text("BEST = 'row'")
    bot = "class Rower(kibitz.Bot):\n    def choose(self, *seen):\n        return liking.BEST"
    Path("bots/rower.py").write_text(f"import kibitz, liking\n{bot}")
    bots = [f"{Path.cwd()}/bots/rower.py:Rower", "random"]
    there, here = (
        kibitz.playtest(VOYAGE, games=20, bots=bots, cluster=address, workers=1, balance=False)
        for address in (cluster.address, None)
    )
    assert there.stages == here.stages and list(there.stages[0].bots) == bots


def test_killing_the_worker_the_database_and_the_client(cluster, postgres, results, at_home):
    db = postgres.new_database()
    command = [*slowly(5), "--cluster", cluster.address, "--db", db]
    with running(*command):
        await_more(db)
        kill_family(psutil.Process(cluster.worker.process.pid).children()[0].pid)
        cluster.worker.wait_for("Starting it again")
        await_more(db)
        postgres.crash()
        postgres.start()
        await_more(db)
    report = as_printed(kibitz.playtest(VOYAGE, db=db, cluster=cluster.address, resume=True))
    assert PASSWORD not in str(report)
    assert results(report) == at_home and len(list_runs(db=db)) == 1


def test_a_full_disk_is_named_and_the_run_resumes(cluster, host, results, at_home):
    computer = host(network=False)
    Path("disk").mkdir()
    computer.run("mount", "-t", "tmpfs", "-o", "size=180k", "small", Path("disk").absolute())
    command = [*slowly(2), "--cluster", cluster.address, "--db", Path("disk/runs.db").absolute()]
    with running(*command, inside=computer.inside) as client:
        errors = client.communicate(timeout=200)[1]
    assert client.returncode == 2 and re.search(
        "^Error: .*disk is full.*--resume.\n$", errors, re.M
    )
    computer.run("mount", "-o", "remount,size=20m", Path("disk").absolute())
    with running(*command, "--resume", inside=computer.inside) as client:
        report = report_of(client)
    assert results(report) == at_home and (report["run"], report["notes"]) == (1, [])


def test_a_game_that_keeps_killing_workers_is_a_finding(cluster):
    report = kibitz.playtest("game/voyage.py:Mutiny", games=6, cluster=cluster.address)
    (finding,) = report.findings
    assert (report.games, finding.kind, finding.count) == (6, "crash", 1)
    assert "kept dying on this game" in finding.message


OTHER_MODULES = """
import sys
sys.modules["kibitz.runs.cluster.tasks"] = None
"""


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("kibitz-0.0.1.dist-info/METADATA", "Name: kibitz\nVersion: 0.0.1\n", "Kibitz 0.0.1"),
        ("sitecustomize.py", OTHER_MODULES, "another Kibitz"),
    ],
    ids=["version", "modules"],
)
def test_a_worker_with_another_kibitz_is_named_and_refused(
    cluster, certificate, file, text, reason
):
    Path("old", file).parent.mkdir(parents=True)
    Path("old", file).write_text(text)
    path = os.pathsep.join(filter(None, [f"{Path.cwd()}/old", os.environ.get("PYTHONPATH")]))
    old = servers.worker(cluster.address, certificate, env={"PYTHONPATH": path})
    with contextlib.closing(old):
        old.wait_for("Working for")
        name = f"{socket.gethostname()}-{psutil.Process(old.process.pid).children()[0].pid}"
        match = kibitz.match(VOYAGE, ["random", "greedy"], games=20, cluster=cluster.address)
    assert match.games == 20 and re.search(f"{name} .* refused: it has {reason}", match.notes[0])


def test_only_holders_of_the_certificate_get_in(cluster, certificate, monkeypatch):
    context = ssl.create_default_context(cafile=certificate)
    context.check_hostname = False
    with context.wrap_socket(socket.create_connection(("127.0.0.1", cluster.port))) as link:  # noqa: SIM117
        with contextlib.suppress(ssl.SSLError, ConnectionError):
            assert not link.recv(1)
    make_certificate(Path("other.pem"))
    for file, words in [("other.pem", "refused the connection"), ("none.pem", "Copy it from")]:
        monkeypatch.setenv("KIBITZ_CERTIFICATE", file)
        with pytest.raises(kibitz.InputError, match=words):
            kibitz.playtest("pig", cluster=cluster.address)
    for service in (cluster, cluster.worker):
        family = [parent := psutil.Process(service.process.pid), *parent.children()]
        assert {link.laddr.ip for each in family for link in each.net_connections()} == {
            "127.0.0.1"
        }
    assert os.name == "nt" or certificate.stat().st_mode & 0o077 == 0


def test_a_scheduler_that_is_not_there_gets_an_error(cluster, monkeypatch):
    monkeypatch.setattr("kibitz.runs.cluster.scheduler._REACH_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for address, words in [
            (f"127.0.0.1:{servers.free_port()}", "Cannot reach a scheduler"),
            (f"127.0.0.1:{silent.getsockname()[1]}", "does not answer as a scheduler"),
            ("127.0.0.1:port", "HOST or HOST:PORT"),
        ]:
            with pytest.raises(kibitz.InputError, match=words):
                kibitz.playtest("pig", cluster=address)
    with pytest.raises(kibitz.InputError, match="already in use"):
        schedule(print, port=cluster.port)


def test_a_scheduler_that_dies_as_the_client_joins_gets_only_an_error(monkeypatch, recwarn):
    def answer_once():
        with server, server.accept()[0] as link:
            link.send(b"?")

    monkeypatch.setattr("kibitz.runs.cluster.pool._JOINING_SECONDS", 0.3)
    server = socket.create_server(("127.0.0.1", 0))
    threading.Thread(target=answer_once, daemon=True).start()
    with pytest.raises(kibitz.InputError, match="it does not answer"):
        kibitz.playtest("pig", cluster=f"tcp://127.0.0.1:{server.getsockname()[1]}")
    gc.collect()
    assert not [each.message for each in recwarn if each.category is RuntimeWarning]


def test_computers_share_a_named_run(postgres, results, at_home):
    db = postgres.new_database()
    shutil.copytree("game", "copy")
    shared = ["--name", "night", "--db", db, "--workers", "1"]
    with running(*slowly(4), *shared) as first:
        await_more(db)
        options = {"games": GAMES, "name": "night", "db": db, "workers": 1}
        second = kibitz.playtest("copy/voyage.py:Voyage", settings={"pause": 4 / GAMES}, **options)
        assert results(report_of(first)) == results(as_printed(second)) == at_home
    assert [run.name for run in list_runs(db=db)] == ["night"]
    with pytest.raises(kibitz.InputError, match="started with settings"):
        kibitz.playtest(VOYAGE, settings={"goal": 5}, **options)
    Path("game/ports.csv").write_text("Oban,12")
    with pytest.raises(kibitz.InputError, match="rules have changed since run night"):
        kibitz.playtest(VOYAGE, **options)


def test_separate_computers_with_one_cut_off(host, certificate, results, at_home):
    hub, address = host(network=True), "10.77.0.1"
    hub.run("sh", "-ec", f"ip link set lo up; ip address add {address} dev lo")
    with contextlib.ExitStack() as stack:
        impatient = {"DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL": "5s"}
        scheduler = servers.scheduler(certificate, address, inside=hub.inside, env=impatient)
        stack.callback(scheduler.close)
        for n in (1, 2):
            other = host(network=True)
            link = f"ip link add cable{n} type veth peer name cable netns {other.pid}"
            hub.run(
                "sh",
                "-ec",
                f"{link}; ip link set cable{n} up; ip route add 10.77.{n}.2 dev cable{n}",
            )
            up = f"ip link set lo up; ip link set cable up; ip address add 10.77.{n}.2/16 dev cable"
            other.run("sh", "-ec", up)
            other.run("mount", "-t", "tmpfs", "nothing", Path.cwd())
            stack.callback(
                servers.worker(scheduler.address, certificate, inside=other.inside).close
            )
        scheduler.wait_for("joined", times=2)
        with running(
            *slowly(6), "--cluster", f"tcp://{scheduler.address}", inside=hub.inside
        ) as client:
            assert "has no TLS" in client.communicate(timeout=60)[1]
        with running(*slowly(6), "--cluster", scheduler.address, inside=hub.inside) as client:
            await_more(None)
            hub.run("ip", "link", "set", "cable1", "down")
            assert results(report_of(client)) == at_home
        assert re.search(r"10\.77\.1\.2:\d+ left", scheduler.log)
