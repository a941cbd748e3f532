r"""Paths in a game file, as people paste them, and the programs that they name.

`"C:\Users"` is no valid TOML, and `"C:\tools\new"` is valid but holds a tab and a new line.
"""

import os
import plistlib
import re
import shlex
import shutil
from pathlib import Path

from kibitz.game.errors import InputError

_QUOTES = "\"'\u201c\u201d\u202a\u202c "
"""What Explorer and its Properties dialog put around a path that is copied."""
_APPLICATIONS = Path("/Applications")
_WINDOWS_PATH = re.compile(r"[A-Za-z]:[\\/]|\\\\")
_WINDOWS_VARIABLE = re.compile(r"%(\w+(?:\(x86\))?)%")
_QUOTED_PATH = re.compile(r'[\u202a"]+([A-Za-z]:|\\)\\[^"]*"?')
_SPACED_PROGRAM = re.compile(
    r"""(?i)([a-z]:[\\/]|\\\\|/|~)((?!\s[-/"']|\s[a-z]:)[^"])*?\.(exe|cmd|bat|app(/\S*)?)(?=\s|$)"""
)
_PATH_START = r"(?:\u202a?[A-Za-z]:|\.{1,2}|~|%\w+%|\\)\\"
_TOKEN = re.compile(
    rf"""\#.* | '''[\s\S]*?''' | \"\"\"[\s\S]*?\"\"\" | '[^'\n]*'
    | ""(?P<quoted>[^\s",\]\#][^"\n]*)"(?P<rest>[^"\n]*)"
    | "(?P<whole>{_PATH_START}[^"\n]*)"(?=[ \t]*(?:[,\]\#]|$))
    | "(?P<plain>(?:[^"\\\n]|\\.)*)"
    """,
    re.VERBOSE | re.MULTILINE,
)
_ESCAPE = re.compile(
    r"""\\(?:(?P<kept>["\\]|u[0-9a-fA-F]{4}|U00[0-9a-fA-F]{6})|(?P<control>[btnfr]))?"""
)
_LIKE_A_PATH = re.compile(
    rf"""(?:^|[\s="']){_PATH_START} | ^[\w.][\w.*\\/-]+$ | ^[\w.*\\/ -]+\.\w{{1,5}}(?:$|\ -)""",
    re.VERBOSE,
)


def with_paths_escaped(text: str) -> str:
    """The TOML text, with each pasted path written as TOML wants it. Its lines stay in place."""
    return _TOKEN.sub(_rewritten, text)


def _rewritten(token: re.Match[str]) -> str:
    if token["quoted"]:  # Explorer's "Copy as path" brings quotes of its own
        path = f'"{token["quoted"]}"{token["rest"]}'
        return '"{}"'.format(path.replace("\\", "\\\\").replace('"', '\\"'))
    inside = token["whole"] or token["plain"]
    if not (inside and _is_pasted(inside)):
        return token[0]
    return '"{}"'.format(re.sub(r'\\(?!")', r"\\\\", inside))


def _is_pasted(inside: str) -> bool:
    kinds = {escape.lastgroup for escape in _ESCAPE.finditer(inside)}
    return None in kinds or ("control" in kinds and bool(_LIKE_A_PATH.search(inside)))


def split_command(line: str) -> list[str]:
    """The words of a command. A program's whole path may hold spaces, and ends at its suffix."""
    found = _SPACED_PROGRAM.match(line)
    program, rest = ([found[0]], line[found.end() :]) if found else ([], line)
    lexer = shlex.shlex(rest, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters = True, "", ""
    return [*program, *lexer]


def unquoted(word: str) -> str:
    """The word, without the marks that Windows puts around it if it is a copied path."""
    return word.strip(_QUOTES) if _QUOTED_PATH.fullmatch(word) else word


def find_program(name: str, folder: Path) -> Path | None:
    """The program on the PATH, or at this path from the folder."""
    name = _WINDOWS_VARIABLE.sub(lambda at: os.environ.get(at[1], at[0]), name.strip(_QUOTES))
    if not re.search(r"[\\/]|\.app$", name):
        found = shutil.which(name) or _runnable(folder / name)
        found = found or _runnable(_APPLICATIONS / f"{name}.app")
        return Path(found).absolute() if found else None
    # A shell's way to write a space is what a path dragged into a Mac's terminal has.
    spellings = (name, name.replace("\\ ", " "), name.replace("\\", "/"))
    paths = (folder / os.path.expanduser(each) for each in spellings)  # noqa: PTH111
    return next(filter(None, map(_runnable, paths)), None)


def no_program(name: str, key: str) -> InputError:
    """The error for a program that was not found."""
    if _WINDOWS_PATH.match(name.strip(_QUOTES)) and os.name != "nt":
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
