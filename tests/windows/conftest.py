"""Windows' own Python, running this working tree's code: natively on Windows, or under Wine."""

import importlib.metadata
import json
import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2] / "src"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
UNDER_WINE = Path(os.environ.get("KIBITZ_WINDOWS_PYTHON", CACHE / "kibitz-ci/windows/python"))
"""What `.ci/install` writes, unless the variable names another that `.ci/install-windows` wrote."""

NOT_BY_DEFAULT = {"NUMBA_OPT", "PYTHONUTF8", "PYTHONIOENCODING", "PYTHONDONTWRITEBYTECODE"}


class Windows:
    def __init__(self, program, **settings):
        usual = {name: value for name, value in os.environ.items() if name not in NOT_BY_DEFAULT}
        self.program, self.settings = str(program), usual | {"COLUMNS": "100"} | settings

    def start(self, *arguments, output=subprocess.PIPE, **settings):
        streams = {"stdin": subprocess.PIPE, "stdout": output, "stderr": output}
        command = [self.program, *map(str, arguments)]
        return subprocess.Popen(command, env=self.settings | settings, encoding="utf-8", **streams)

    def python(self, *arguments, status=0, **settings):
        """What it printed, on both streams if it was to fail."""
        with self.start(*arguments, **settings) as process:
            try:
                output, errors = process.communicate(timeout=600)
            finally:
                process.kill()
        assert process.returncode == status, output + errors
        return output + errors if status == 2 else output

    def kibitz(self, *arguments, **how):
        return self.python("-m", "kibitz", *arguments, **how)

    def json(self, *arguments, **how):
        """What a command gives on two workers."""
        return json.loads(self.kibitz(*arguments, "--workers", 2, "--json", **how))


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    if sys.platform == "win32":
        yield Windows(sys.executable, PYTHONPATH=str(SOURCE))
        return
    if (sys.platform, platform.machine()) != ("linux", "x86_64"):
        pytest.skip("this needs Windows, or Wine on x86-64 Linux")
    if not (UNDER_WINE.is_file() and shutil.which("wine")):
        pytest.skip("`.ci/run` installs Wine and Windows' Python")
    # The bundled games are found through the package's metadata.
    record = tmp_path_factory.mktemp("metadata") / "kibitz-0.dist-info"
    record.mkdir()
    for name in ("METADATA", "entry_points.txt"):
        (record / name).write_text(importlib.metadata.distribution("kibitz").read_text(name))
    path, cache = f"Z:{SOURCE};Z:{record.parent}", f"Z:{SOURCE.parent}/.pytest_cache/windows"
    wine = Windows(UNDER_WINE, PYTHONPATH=path, KIBITZ_CACHE=cache)
    # Wine's services start with its first program, and would hold that program's pipes open.
    code = "import sys; open(sys.argv[1], 'w'); sys.stdin.read()"
    with wine.start("-c", code, record / "up", output=subprocess.DEVNULL) as first:
        while not (record / "up").exists():
            with pytest.raises(subprocess.TimeoutExpired):
                first.wait(0.1)
        yield wine
