"""The `.toml` file that says how to start an engine."""

import contextlib
import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Self

from kibitz.backends.engine.paths import split_command, unquoted, with_paths_escaped
from kibitz.formats.text_files import read_text
from kibitz.formats.toml_files import TomlFile
from kibitz.game.data import Model
from kibitz.game.errors import InputError, suggest

VERSION = 1

_KEYS = ("command", "transport", "build", "files", "numbers")
_TRANSPORTS = ("stdio", "tcp")
_ENGINE_KEY = re.compile(r"""(?mi)^\s*["']?(command|transport)["']?\s*=""")
_GENERATED = re.compile(r"\..*|node_modules|bin|obj|__pycache__")
_PATH_ADVICE = (
    "Put a Windows path in single quotes, and each argument in quotes of its own, as in "
    r"command = ['C:\Program Files\Godot\Godot.exe', '--headless']."
)


def is_engine_file(path: Path) -> bool:
    """Whether it is a TOML file that is meant to start an engine, and is no solitaire's rules."""
    return path.name.lower().endswith(".toml") and bool(_ENGINE_KEY.search(read_text(path)))


class EngineFile(Model, frozen=True):
    """The validated entries of one file."""

    path: Path
    command: list[str]
    transport: str
    build: list[str]
    numbers: dict[str, Any]
    digest: str
    """It changes when the engine must be built and started again on this computer."""

    @classmethod
    def read(cls, given: Path) -> Self:
        """Read and check the file. It also opens each of `files`, so the rules' digest has them."""
        file, path = _open(given), given.resolve()
        spelt = {key: key for key in _KEYS} | file.spellings(file.entries)

        def refusal(key: str, problem: str) -> InputError:
            return InputError(f"{file.place(spelt[key])}: {problem}")

        for key in spelt:
            if key not in _KEYS:
                raise refusal(key, f"there is no key '{spelt[key]}'. {suggest(key, _KEYS)}")
        command, build, patterns = (_words(file, spelt[k]) for k in ("command", "build", "files"))
        if not command:
            raise refusal("command", 'write command = ["program", "argument"].')
        transport = str(file.entries.get(spelt["transport"], "stdio")).lower()
        if transport not in _TRANSPORTS:
            raise refusal("transport", 'transport is "stdio" or "tcp".')
        if not isinstance(numbers := file.entries.get(spelt["numbers"], {}), dict):
            raise refusal("numbers", "write [numbers], then lines of name = 7.")
        files = {path}
        for pattern in patterns:
            if not (found := set(matches(path.parent, pattern))):
                raise refusal("files", f"no file matches '{pattern}'.")
            files |= found
        if not (patterns or build):
            files.update(each for word in command[1:] if os.path.isfile(each := path.parent / word))  # noqa: PTH113
        digest = hashlib.sha256()
        for each in sorted(files):  # names count, since moving a script calls for a new build
            digest.update(bytes(each) + hashlib.sha256(each.read_bytes()).digest())
        return cls(path, command, transport, build, numbers, digest.hexdigest())


def _open(path: Path) -> TomlFile:
    text = read_text(path)
    try:
        return TomlFile(path, "game file", VERSION, with_paths_escaped(text))
    except InputError as error:
        if "\\" in text and "not valid TOML" in str(error):
            raise InputError(f"{str(error).partition(' Write ')[0]} {_PATH_ADVICE}") from None
        raise


def _words(file: TomlFile, key: str) -> list[str]:
    """A list of texts. One text is split at its spaces, and no shell sees it."""
    words = file.entries.get(key, [])
    with contextlib.suppress(ValueError):  # a quote is not closed
        words = split_command(words) if isinstance(words, str) else words
    if not (isinstance(words, list) and all(isinstance(w, str) and "\0" not in w for w in words)):
        raise InputError(f'{file.place(key)}: write {key} as a list of texts, as in ["a", "b"].')
    return [*map(unquoted, words)]


def matches(folder: Path, pattern: str) -> Iterator[Path]:
    """The files that a pattern names. Wildcards skip hidden files and the output of builds."""
    parts = (folder / pattern.replace("\\", "/")).parts
    fixed = next((n for n, part in enumerate(parts) if "*" in part and part not in folder.parts), 0)
    root = Path(*parts[:fixed] or parts)
    wildcard = "/".join(parts[fixed:]) if fixed else "**/*"
    for path in [root] if root.is_file() else root.glob(re.sub(r"\*\*(?!/)", "**/*", wildcard)):
        if path.is_file() and not any(map(_GENERATED.fullmatch, path.relative_to(root).parts)):
            yield path.resolve()
