import contextlib
import functools
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from kibitz.runs import worker_process

GAMES = Path(__file__).parent / "games"

forking = SimpleNamespace(**runpy.run_path(str(GAMES.with_name("forking.py"))))

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Compiled code is kept between test runs, but apart from the developer's own.
    os.environ["KIBITZ_CACHE"] = str(config.rootpath / ".pytest_cache" / "compiled")
    # This saves a sixth of the time for compiling. tests/windows compiles as users do.
    os.environ.setdefault("NUMBA_OPT", "1")
    # A shell's background job ignores Ctrl-C, and so would the commands that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if sys.platform == "linux":
        stack = contextlib.ExitStack()
        config.add_cleanup(stack.close)
        if not hasattr(config, "workerinput"):  # pytest-xdist's processes share the servers
            stack.enter_context(forking.serving())
        patch = stack.enter_context(pytest.MonkeyPatch.context())
        patch.setattr(worker_process, "subprocess", forking.ForkingSubprocess)


@pytest.fixture
def as_users_run_it(monkeypatch):
    """Workers and the command line start afresh, as this process's own children."""
    monkeypatch.setattr(worker_process, "subprocess", subprocess)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def game():
    """game("faulty:Crashes") is the GAME argument for that class in tests/games/faulty.py."""
    return lambda name: "{}.py:{}".format(*f"{GAMES}{os.sep}{name}".rsplit(":", 1))


@pytest.fixture(scope="session")
def line_of():
    """The `file:line` of the line in tests/games that ends with the comment `# <marker>`."""

    def find(marker):
        (found,) = [
            f"{file}:{number}"
            for file in GAMES.glob("*.py")
            for number, line in enumerate(file.read_text().splitlines(), start=1)
            if line.endswith(f"# {marker}")
        ]
        return found

    return find


@pytest.fixture(scope="session")
def python():
    """python(code, *arguments) runs `python -c` to its end, and captures its output."""

    def run(code, *arguments):
        command = [sys.executable, "-c", code, *map(str, arguments)]
        how = {"env": os.environ | {"PYTHONUTF8": "1", "COLUMNS": "100"}, "timeout": 300}
        if worker_process.subprocess is subprocess:
            return subprocess.run(command, capture_output=True, encoding="utf-8", **how)
        return forking.run(command, **how)

    return run


@pytest.fixture(scope="session")
def cli(python):
    return functools.partial(python, "import runpy; runpy.run_module('kibitz', alter_sys=True)")


@pytest.fixture(scope="session")
def results():
    """All of a report that its seed decides."""

    def essence(report):
        data = report if isinstance(report, dict) else report.to_json()
        findings = [{**f, "replay": bool(f["replay"])} for f in data["findings"]]
        return data["games"], data["stages"], data["effects"], findings

    return essence
