"""Starts the tests' Python processes by forking a server that has already done their imports.

The suite starts over a thousand. A fresh one costs from 0.25 s, or 2 s with Numba, and a forked one
0.02 s. It runs the same code in a new process, with its own pipes, folder and environment. Tests
that take the fixture `as_users_run_it` start theirs afresh, and so do all tests off Linux.
"""

import atexit
import contextlib
import functools
import gc
import importlib
import json
import os
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

SERVERS = "KIBITZ_TEST_SERVERS"
"""The variable that names the folder of the servers' sockets, one for each hash seed."""

# No bundled game, since a game's digest comes from watching it load.
FOR_WORKERS = [
    "kibitz.jobs.check.check",
    "kibitz.backends.solitaire.game",
    "importlib.metadata",
]
FOR_ALL = [
    *FOR_WORKERS,
    "kibitz.cli.main",
    "kibitz.cli.summary",
    "kibitz.jobs.puzzles.pack",
    "kibitz.jobs.play.think",
    "kibitz.simulate.root_games",
    "kibitz.jobs.playtest.playtest",
    "kibitz.runs.store",
    "sqlalchemy.dialects.sqlite",
]
LONGEST_MESSAGE = 1 << 17


@contextlib.contextmanager
def serving():
    """Keep the servers for this process and all that it starts."""
    # Under this name, the file's frames in a traceback are not taken for a game's.
    code = f"exec(compile(open({__file__!r}).read(), '<forking>', 'exec'))"
    with contextlib.ExitStack() as stack:
        folder = os.environ[SERVERS] = stack.enter_context(tempfile.TemporaryDirectory())
        stack.callback(os.environ.pop, SERVERS)
        for seed in "01":
            settings = {"PYTHONHASHSEED": seed, "PYTHONUTF8": "1", "OPENBLAS_NUM_THREADS": "1"}
            with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
                listener.bind(f"{folder}/{seed}")
                listener.listen()
                server = subprocess.Popen(
                    [sys.executable, "-c", code, str(listener.fileno())],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.DEVNULL,
                    env=os.environ | settings,
                    pass_fds=[listener.fileno()],
                    start_new_session=True,
                )
            stack.enter_context(server)
        yield


class Forked:
    """As much of `subprocess.Popen([python, "-c", ...])` as a worker's parent uses."""

    def __init__(self, command, *, stdout, stderr, env, cwd=None, **_):
        self.address = f"{os.environ[SERVERS]}/{env.get('PYTHONHASHSEED', 0)}"
        self.returncode, self.lock = None, threading.Lock()
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        self.stdin, self.stdout = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        request = {"command": command[2:], "env": env, "cwd": str(cwd or Path.cwd())}
        output = its_output if stdout == subprocess.PIPE else stdout.fileno()
        printed, its_errors = os.pipe()
        self.stderr = os.fdopen(printed, "rb")
        errors = its_errors if stderr == subprocess.PIPE else stderr.fileno()
        self.pid = self.ask(request, [its_input, output, errors])
        for descriptor in (its_input, its_output, its_errors):
            os.close(descriptor)

    def ask(self, request, descriptors=()):
        with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as line:
            line.connect(self.address)
            socket.send_fds(line, [json.dumps(request).encode()], descriptors)
            return json.loads(line.recv(LONGEST_MESSAGE))

    def poll(self):
        with self.lock:
            if self.returncode is None:
                self.returncode = self.ask({"reap": self.pid})
            return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired("a forked process", timeout)
            time.sleep(min(0.05, 0.001 + (time.monotonic() - began) / 20))
        return self.returncode

    def kill(self):
        with self.lock:
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)


class ForkingSubprocess:
    """Stands in for the `subprocess` module in `kibitz.runs.worker_process`."""

    Popen, PIPE = Forked, subprocess.PIPE


def run(command, *, env, timeout):
    """Like `subprocess.run`, with no input and with the output captured as text."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        process = Forked(command, stdout=stdout, stderr=stderr, env=env)
        process.stdin.close()
        process.stdout.close()
        process.stderr.close()
        try:
            process.wait(timeout)
        finally:
            process.kill()
        texts = [(file.seek(0), file.read().decode())[1] for file in (stdout, stderr)]
    return subprocess.CompletedProcess(command, process.returncode, *texts)


@functools.cache
def preload():
    gc.disable()
    usual = os.environ["PYTHONHASHSEED"] == "0"  # the others only follow scripts, interpreted
    for name in FOR_ALL if usual else FOR_WORKERS:
        importlib.import_module(name)
    if usual and importlib.util.find_spec("numba"):
        engine = importlib.import_module("kibitz.backends.compiled.kernels")
        engine.numba.njit("i8(i8)")(lambda number: number + 1)  # Numba loads the rest of itself
    importlib.import_module("kibitz.runs.worker_process").subprocess = ForkingSubprocess
    gc.freeze()
    gc.enable()


def serve(listener):
    """Answer until the tests end. It returns only in a child, with that child's request."""
    while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
        preload()  # not before, since many runs of pytest fork nothing
        with (
            listener.accept()[0] as line,
            contextlib.suppress(ConnectionError, json.JSONDecodeError),
        ):
            message, descriptors, _, _ = socket.recv_fds(line, LONGEST_MESSAGE, 3)
            request = json.loads(message)
            if "reap" in request:
                ended, status = os.waitpid(request["reap"], os.WNOHANG)
                answer = os.waitstatus_to_exitcode(status) if ended else None
            elif not (answer := os.fork()):
                listener.close()
                return request, descriptors
            for descriptor in descriptors:
                os.close(descriptor)
            line.send(json.dumps(answer).encode())
    os._exit(0)


def become(request, descriptors):
    os.setsid()
    for standard, descriptor in enumerate(descriptors):
        os.dup2(descriptor, standard)
        os.close(descriptor)
    os.chdir(request["cwd"])
    os.environ.clear()
    os.environ.update(request["env"])
    if chance := sys.modules.get("numpy.random"):  # Python's own is seeded afresh by a fork
        chance.seed()
    code, *arguments = request["command"]
    sys.argv[:] = "-c", *arguments
    global status
    try:
        exec(code, {"__name__": "__main__"})
        status = 0
    except SystemExit as error:
        status = error.code or 0
        raise


def leave():
    """The last step of an exit, which spares taking apart all that the server loaded."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status if isinstance(status, int) else 1)


if __name__ == "__main__":
    status = 1
    atexit.register(leave)
    become(*serve(socket.socket(fileno=int(sys.argv[1]))))
