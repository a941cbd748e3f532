"""Builds and starts the engine that a file names, and takes its hello."""

import contextlib
import secrets
import socket
import sqlite3
from collections.abc import Iterator, Mapping

from kibitz.backends.engine.channel import Channel, Hello, ProtocolError, parse
from kibitz.backends.engine.errors import excerpt
from kibitz.backends.engine.game_files import EngineFile
from kibitz.backends.engine.program_paths import find_program, no_program
from kibitz.backends.engine.programs import Program
from kibitz.game.errors import InputError
from kibitz.runs.stopwatch import ProcessWatch

_START_SECONDS, _BUILD_SECONDS = 30.0, 600.0
_POLL_SECONDS = 0.05


def build_and_launch(file: EngineFile) -> tuple[Channel, Hello]:
    """The engine's first process. If it fails on an old build, whose output may be gone, build."""
    fresh = _build(file)
    try:
        return launch(file)
    except InputError:
        if fresh or not _build(file):
            raise
    return launch(file)


def launch(file: EngineFile) -> tuple[Channel, Hello]:
    """A new process of the engine."""
    with contextlib.ExitStack() as cleanup:
        token = secrets.token_hex(16) if file.transport == "tcp" else None
        program, channel = _over_tcp(file, token) if token else _over_stdio(file)
        cleanup.callback(channel.close)
        banner = b""
        with channel.within(_START_SECONDS):
            while (line := channel.read()) and b'"protocol"' not in line:
                banner = (banner + line)[-2000:]
        if not line:
            raise _silent(file, program, channel.late, banner.decode(errors="replace"))
        data = parse(line)
        hello = Hello.of(data)
        if token and data.get("token") != token:
            raise ProtocolError("said hello without the token in KIBITZ_TOKEN")
        cleanup.pop_all()
    return channel, hello


def _over_stdio(file: EngineFile) -> tuple[Program, Channel]:
    program = _start(file, "command", {"KIBITZ_CONNECT": ""}, talks=True)
    reader, writer = program.process.stdout, program.process.stdin
    assert reader and writer
    return program, Channel(reader, writer, program.end, program, file.folder)


def _over_tcp(file: EngineFile, token: str) -> tuple[Program, Channel]:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(_POLL_SECONDS)
        address = "{}:{}".format(*listener.getsockname())
        program = _start(file, "command", {"KIBITZ_CONNECT": address, "KIBITZ_TOKEN": token})
        watch = ProcessWatch(program.process.pid)
        while program.process.poll() is None and watch.read() < _START_SECONDS:
            with contextlib.suppress(TimeoutError):
                return program, Channel.over(listener.accept()[0], program, file.folder)
    raise _silent(file, program, program.process.poll() is None)


def _start(file: EngineFile, key: str, settings: Mapping[str, str], talks: bool = False) -> Program:
    name, *arguments = getattr(file, key)
    if not (found := find_program(name, file.folder)):
        raise no_program(name, key)
    try:
        return Program([str(found), *arguments], file.folder, settings, talks)
    except OSError as error:
        raise InputError(f"Cannot run {found}: {error.strerror}.") from None


def _silent(file: EngineFile, program: Program, late: bool, banner: str = "") -> InputError:
    code, output = program.last_words(0 if late else 1)
    problem = f"ended with exit code {code} before it said hello."
    if late or code is None:
        problem = f'did not say hello. Does it speak over transport = "{file.transport}"?'
    if file.build:
        with _builds(file) as builds:
            builds.execute("DELETE FROM builds WHERE name = ?", [file.path.name])
    return InputError(f"The engine {problem}\n{excerpt(banner + output)}".strip())


def _build(file: EngineFile) -> bool:
    """Run the file's `build` if its files have changed since it last ran, and say whether."""
    if not file.build:
        return False
    with _builds(file) as builds:
        row = file.path.name, file.digest
        if builds.execute("SELECT 1 FROM builds WHERE name = ? AND digest = ?", row).fetchone():
            return False
        code, output = _start(file, "build", {}).last_words(_BUILD_SECONDS)
        if code != 0:
            problem = "took too long" if code is None else f"failed with exit code {code}"
            raise InputError(f"The build {problem}.\n{excerpt(output)}".strip())
        builds.execute("REPLACE INTO builds VALUES (?, ?)", row)
    return True


@contextlib.contextmanager
def _builds(file: EngineFile) -> Iterator[sqlite3.Connection]:
    """The record of builds. It is a database for the sake of its lock, which workers wait on."""
    path = file.folder / ".kibitz" / "builds.db"
    try:
        path.parent.mkdir(exist_ok=True)
        with contextlib.closing(sqlite3.connect(path, timeout=_BUILD_SECONDS)) as builds, builds:
            builds.execute("BEGIN IMMEDIATE")
            builds.execute("CREATE TABLE IF NOT EXISTS builds (name TEXT PRIMARY KEY, digest TEXT)")
            yield builds
    except (OSError, sqlite3.Error) as error:
        raise InputError(f"Cannot note the build in {path} ({error}).") from None
