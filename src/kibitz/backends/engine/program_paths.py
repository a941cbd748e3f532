"""From a program's name or path, as people paste it, to the file that can be run."""

import os
import plistlib
import re
import shutil
from pathlib import Path

from kibitz.game.errors import InputError

_QUOTES = "\"'\u201c\u201d\u202a\u202c "
"""What Explorer and its Properties dialog put around a path that is copied."""
_APPLICATIONS = Path("/Applications")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_WINDOWS_VARIABLE = re.compile(r"%(\w+(?:\(x86\))?)%")


def find_program(name: str, folder: Path) -> Path | None:
    """The program on the PATH, or at this path from the folder."""
    name = _WINDOWS_VARIABLE.sub(lambda found: os.environ.get(found[1], found[0]), unquoted(name))
    if not re.search(r"[\\/]|\.app$", name):
        found = shutil.which(name) or _runnable(folder / name)
        found = found or _runnable(_APPLICATIONS / f"{name}.app")
        return Path(found).absolute() if found else None
    # A shell's way to write a space is what a path dragged into a Mac's terminal has.
    spellings = (name, name.replace("\\ ", " "), name.replace("\\", "/"))
    paths = (folder / os.path.expanduser(each) for each in spellings)  # noqa: PTH111
    return next(filter(None, map(_runnable, paths)), None)


def unquoted(word: str) -> str:
    """A path without the marks that copying it puts around it."""
    return word.strip(_QUOTES)


def no_program(name: str, key: str) -> InputError:
    """The error for a program that was not found."""
    if _WINDOWS_PATH.match(unquoted(name)) and os.name != "nt":
        advice = f"That is a Windows path. Write the program's path on this computer in '{key}'."
    else:
        path = r"C:\Tools\program.exe" if os.name == "nt" else "/path/to/program"
        advice = (
            "Install it and put it on the PATH, or write its whole path, as in "
            f"{key} = ['{path}', ...]."
        )
    return InputError(f"There is no program '{name}' to run. {advice}")


def _runnable(path: Path) -> Path | None:
    try:
        if path.is_dir():
            # Windows unpacks Godot_v4.exe.zip into a folder that is called Godot_v4.exe too.
            path = _in_bundle(path) if path.suffix.lower() == ".app" else path / path.name
        # Before Python 3.12, `which` adds no suffix to a path. npm has both `npx` and `npx.cmd`.
        suffixes = os.environ.get("PATHEXT", ".EXE").split(";") if os.name == "nt" else []
        names = [*(f"{path}{suffix}" for suffix in suffixes if suffix), str(path)]
        return next((Path(each) for each in map(shutil.which, names) if each), None)
    except (OSError, ValueError):
        return None


def _in_bundle(bundle: Path) -> Path:
    """The program inside a macOS application."""
    programs = bundle / "Contents" / "MacOS"
    try:
        facts = plistlib.loads((bundle / "Contents" / "Info.plist").read_bytes())
        return programs / str(facts["CFBundleExecutable"])
    except Exception:  # each of the plist's two formats fails in its own ways
        return min(programs.iterdir())
