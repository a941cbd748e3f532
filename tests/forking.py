"""Starts the tests' worker processes by forking a server that has already done their imports.

The suite starts about a thousand workers. A fresh one costs 0.25 s, or 2 s with Numba, and a forked
one 0.02 s. It runs the same code, in a new process, with the same pipes, folder and environment.
Workers of the command line, of the manual's examples and of `as_users_run_it` tests start afresh.
"""

import contextlib
import gc
import importlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

# No bundled game, since a game's digest comes from watching it load.
PRELOADED = [
    "importlib.metadata",
    "cloudpickle",
    "kibitz.arena.contest",
    "kibitz.arena.replaying",
    "kibitz.checking.check",
    "kibitz.deals.job",
    "kibitz.deals.verify",
    "kibitz.opponents.mind",
    "kibitz.playtesting.evidence",
    "kibitz.playtesting.job",
    "kibitz.playtesting.survey",
    "kibitz.solitaire.rule_files",
]
LONGEST_MESSAGE = 1 << 17


class Server:
    """The tests' end of one server."""

    def __init__(self, env):
        self.lock = threading.Lock()
        self.line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        # Under this name, its frames in a traceback are not taken for a game's.
        code = f"exec(compile(open({__file__!r}).read(), '<forking>', 'exec'))"
        command = [sys.executable, "-c", code]
        with far_end:
            self.process = subprocess.Popen(command, stdin=far_end, env=env, start_new_session=True)

    def ask(self, request, descriptors=()):
        with self.lock:
            socket.send_fds(self.line, [json.dumps(request).encode()], descriptors)
            return json.loads(self.line.recv(LONGEST_MESSAGE))

    def close(self):
        self.line.close()
        self.process.wait()


class Forked:
    """As much of `subprocess.Popen` as a worker's parent uses."""

    def __init__(self, server, command, stderr, env, cwd):
        (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()
        request = {"command": command[2:], "env": env, "cwd": str(cwd or Path.cwd())}
        self.pid = server.ask(request, [its_input, its_output, stderr.fileno()])
        os.close(its_input)
        os.close(its_output)
        self.stdin, self.stdout = os.fdopen(requests, "wb"), os.fdopen(replies, "rb")
        self.server, self.returncode, self.lock = server, None, threading.Lock()

    def poll(self):
        with self.lock:
            if self.returncode is None:
                self.returncode = self.server.ask({"reap": self.pid})
            return self.returncode

    def wait(self):
        while self.poll() is None:
            time.sleep(0.002)
        return self.returncode

    def kill(self):
        with self.lock:
            if self.returncode is None:
                os.kill(self.pid, signal.SIGKILL)


class ForkingSubprocess:
    """Stands in for the `subprocess` module in `kibitz.runs.pool`."""

    PIPE = subprocess.PIPE

    def __init__(self):
        self.servers, self.lock = {}, threading.Lock()

    def Popen(self, command, *, stderr, env, cwd=None, **_):
        read_at_start = frozenset(
            item for item in env.items() if item[0].startswith(("PYTHON", "NUMBA"))
        )
        with self.lock:
            if read_at_start not in self.servers:
                self.servers[read_at_start] = Server(env)
        return Forked(self.servers[read_at_start], command, stderr, env, cwd)

    def close(self):
        for server in self.servers.values():
            server.close()


def preload():
    gc.disable()
    for name in PRELOADED:
        importlib.import_module(name)
    if os.environ["PYTHONHASHSEED"] == "0":  # the other workers compile nothing
        with contextlib.suppress(ImportError):
            import numba

            importlib.import_module("kibitz.native.engine")
            numba.njit("i8(i8)")(lambda number: number + 1)
    gc.freeze()
    gc.enable()


def serve():
    """Answer until the tests end. It returns only in a child, with that child's request."""
    with socket.socket(fileno=os.dup(0)) as line:
        while True:
            message, descriptors, _, _ = socket.recv_fds(line, LONGEST_MESSAGE, 3)
            if not message:
                os._exit(0)
            request = json.loads(message)
            if "reap" in request:
                ended, status = os.waitpid(request["reap"], os.WNOHANG)
                answer = os.waitstatus_to_exitcode(status) if ended else None
            elif not (answer := os.fork()):
                return request, descriptors
            for descriptor in descriptors:
                os.close(descriptor)
            line.send(json.dumps(answer).encode())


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
    exec(code, {"__name__": "__main__"})


if __name__ == "__main__":
    preload()
    become(*serve())
