"""Real servers on loopback, for the tests here and for benchmarks/soak.py."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

KIBITZ = [sys.executable, "-m", "kibitz"]
PASSWORD = "h@rd:to/guess"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return found


def kill_family(pid):
    """End a process and all that it started, as a power cut would."""
    with contextlib.suppress(psutil.NoSuchProcess):
        parent = psutil.Process(pid)
        for process in (parent, *parent.children(recursive=True)):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def postgres_programs():
    """The folder of PostgreSQL's server programs, or None."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    return Path(found).resolve().parent if found else None


class Postgres:
    """A server of its own, in a temporary folder."""

    def __init__(self):
        self.port, self._names = free_port(), itertools.count()
        self._folder = Path(tempfile.mkdtemp(prefix="kibitz-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
        (self._folder / "password").write_text(PASSWORD)
        if self._user:
            shutil.chown(self._folder, self._user)
        login = ["--username=studio", "--pwfile=password", "--auth=scram-sha-256"]
        self._run("initdb", "--no-sync", "--encoding=UTF8", "--locale=C", *login)
        with (self._folder / "data" / "postgresql.conf").open("a") as settings:
            settings.write(f"port = {self.port}\nlisten_addresses = '127.0.0.1'\n")
            settings.write("unix_socket_directories = ''\n")
        self.start()

    @property
    def pid(self):
        return int((self._folder / "data" / "postmaster.pid").read_text().split()[0])

    def new_database(self):
        """The URL of an empty one."""
        import psycopg

        name = f"runs{next(self._names)}"
        login = {"host": "127.0.0.1", "port": self.port, "user": "studio", "password": PASSWORD}
        with psycopg.connect(**login, dbname="postgres", autocommit=True) as link:
            link.execute(f"create database {name}")
        return f"postgresql://studio:{PASSWORD}@127.0.0.1:{self.port}/{name}"

    def start(self):
        self._run("pg_ctl", "start", "--log=log")

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def close(self):
        self.crash()
        shutil.rmtree(self._folder)

    def _run(self, program, *arguments):
        command = [postgres_programs() / program, *arguments, "--pgdata=data"]
        options = {"cwd": self._folder, "user": self._user, "stdout": subprocess.DEVNULL}
        subprocess.run(command, check=True, **options)


class Service:
    """`kibitz scheduler` or `kibitz worker`, in an empty folder. `inside` begins its command."""

    def __init__(self, *arguments, inside=(), env=None):
        self._folder = Path(tempfile.mkdtemp(prefix="kibitz-service-"))
        settings = {"TMPDIR": str(self._folder), "COLUMNS": "200"} | (env or {})
        with (self._folder / "log").open("w") as log:
            self.process = subprocess.Popen(
                [*inside, *KIBITZ, *map(str, arguments)],
                cwd=self._folder,
                env=os.environ | settings,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return (self._folder / "log").read_text()

    def wait_for(self, words, times=1):
        wait_until(lambda: self.log.count(words) >= times or self.process.poll() is not None)
        assert self.log.count(words) >= times, self.log
        return self

    def close(self):
        if self.process.poll() is None:
            kill_family(self.process.pid)
        self.process.wait()
        shutil.rmtree(self._folder, ignore_errors=True)


def scheduler(certificate, host="127.0.0.1", port=None, **options):
    """A running scheduler, with its `address`."""
    port = port or free_port()
    place = ["--host", host, "--port", port, "--certificate", certificate]
    service = Service("scheduler", *place, **options)
    service.address, service.port = f"{host}:{port}", port
    return service.wait_for("Scheduling at")


def worker(address, certificate, processes=1, **options):
    """A worker that is on its way. It says "Working for" once it has joined."""
    return Service(
        "worker", address, "--workers", processes, "--certificate", certificate, **options
    )


class Host:
    """Linux namespaces of its own: always for files, and if asked for the network."""

    def __init__(self, network):
        kinds = ["--mount", "--net"] if network else ["--mount"]
        holder = ["unshare", *kinds, "sh", "-c", "echo; exec cat"]  # ends with its input
        self._process = subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.works = bool(self._process.stdout.readline())
        self.pid = self._process.pid
        self.inside = ["nsenter", f"--target={self.pid}", *kinds, "--wd=."]

    def run(self, *command):
        subprocess.run([*self.inside, *map(str, command)], check=True)

    def close(self):
        self._process.communicate()
