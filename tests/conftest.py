import os
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

GAMES = Path(__file__).parent / "games"

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure(config):
    # Compiled code is kept between test runs, but apart from the developer's own.
    os.environ["KIBITZ_CACHE"] = str(config.rootpath / ".pytest_cache" / "compiled")
    # LLVM's optimisation costs most tests far more time than it saves them.
    os.environ.setdefault("NUMBA_OPT", "0")


@pytest.fixture(scope="session", autouse=True)
def _workers_are_forked():
    """See forking.py. Elsewhere than on Linux, every worker starts afresh."""
    with pytest.MonkeyPatch.context() as patch:
        stand_in = runpy.run_path(str(GAMES.with_name("forking.py")))["ForkingSubprocess"]()
        if sys.platform == "linux":
            patch.setattr("kibitz.runs.pool.subprocess", stand_in)
        yield
    stand_in.close()


@pytest.fixture
def as_users_run_it(monkeypatch):
    """Workers start afresh, as this process's own children, and compile with full optimisation."""
    monkeypatch.setattr("kibitz.runs.pool.subprocess", subprocess)
    monkeypatch.delenv("NUMBA_OPT")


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
def cli():
    def run(*arguments):
        command = [sys.executable, "-m", "kibitz", *map(str, arguments)]
        settings = {"PYTHONUTF8": "1", "COLUMNS": "100"}
        return subprocess.run(
            command, capture_output=True, encoding="utf-8", timeout=300, env=os.environ | settings
        )

    return run


@pytest.fixture(scope="session")
def results():
    """All of a report that its seed decides."""

    def essence(report):
        data = report if isinstance(report, dict) else report.to_json()
        findings = [{**f, "replay": bool(f["replay"])} for f in data["findings"]]
        return data["games"], data["stages"], findings

    return essence
