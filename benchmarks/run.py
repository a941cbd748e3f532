"""Runs every benchmark, or those named, each in a process of its own. Each file also runs alone."""

import importlib.util
import shutil
import subprocess
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).resolve().parent
sys.path.append(str(FOLDER.parent / "tests" / "runs"))

_SERVERS = ["psycopg", "distributed", "PostgreSQL"]
NEEDS = {
    "compiled": ["numba", "pyspiel"],
    "plain": ["pyspiel"],
    "loops": [],
    "balance": [],
    "cards": [],
    "many_cards": [],
    "false_alarms": [],
    "decks": [],
    "scaling": [],
    "opponents": ["numba", "pyspiel"],
    "solver": ["numba", "POSIX"],
    "deals": ["numba"],
    "levels": ["numba"],
    "dashboard": ["playwright", "Chromium"],
    "engines": [],
    "cluster": _SERVERS,
    "soak": [*_SERVERS, "POSIX"],
}
"""What each cannot run without. `solver` and `engines` themselves skip single peers and engines."""


def is_present(need: str) -> bool:
    match need:
        case "POSIX":
            return sys.platform != "win32"
        case "Chromium":
            return bool(shutil.which("chromium"))
        case "PostgreSQL":
            return bool(importlib.import_module("servers").postgres_programs())
    return importlib.util.find_spec(need) is not None


def run(name: str) -> str:
    """What became of one benchmark."""
    if absent := next((need for need in NEEDS[name] if not is_present(need)), None):
        return f"skipped, since it needs {absent}"
    began = time.perf_counter()
    if status := subprocess.call([sys.executable, FOLDER / f"{name}.py"]):
        return f"FAILED with status {status}"
    return f"done in {time.perf_counter() - began:.0f} s"


def main(*names: str) -> None:
    if unknown := [name for name in names if name not in NEEDS]:
        sys.exit(f"There is no benchmark '{unknown[0]}'. Choose from {', '.join(NEEDS)}.")
    endings = {}
    for name in names or NEEDS:
        print(f"\n== {name}", flush=True)
        endings[name] = run(name)
    print("", *(f"{name}: {ending}" for name, ending in endings.items()), sep="\n")
    sys.exit(any(ending.startswith("FAILED") for ending in endings.values()))


if __name__ == "__main__":
    main(*sys.argv[1:])
