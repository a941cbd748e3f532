"""TOML files that people edit, with errors that name the line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError
from kibitz.rules.text import parse_json, read_text

_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ")


class TomlFile:
    """A file's entries, and where each stands. A file named .json is read as JSON."""

    def __init__(self, path: Path, kind: str, version: int) -> None:
        text, self.path = read_text(path), path
        self._lines = text.split("\n")
        self.entries = (parse_json if path.suffix.lower() == ".json" else _parse)(text, path)
        if not isinstance(self.entries, dict):
            raise InputError(f"{path} is not a {kind}. It must hold one object, in braces.")
        if str(given := self.entries.pop("version", version)) != str(version):
            raise InputError(
                f"{self.place('version')}: this Kibitz reads a {kind} of version {version}, "
                f"not {given}. Upgrade Kibitz, or mend the number."
            )

    def place(self, *keys: str, under: tuple[str, ...] = ()) -> str:
        """The file and the lines of the first two keys that it has, inside the tables `under`."""
        start = 0
        for table in under:
            start = self._line_of(table, start) or start
        numbers = [str(line + 1) for key in keys if (line := self._line_of(key, start)) is not None]
        word = "lines" if len(numbers) > 1 else "line"
        return f"{self.path}, {word} {' and '.join(numbers[:2])}" if numbers else str(self.path)

    def _line_of(self, key: str, start: int) -> int | None:
        pattern = re.compile(rf"""(^|[\s\[.,{{])["']?{re.escape(key)}["']?\s*[=:\].]""")
        lines = enumerate(self._lines[start:], start)
        return next((n for n, line in lines if pattern.search(line.partition("#")[0])), None)


def _parse(text: str, path: Path) -> dict[str, Any]:
    try:
        try:
            return tomllib.loads(text)
        except tomllib.TOMLDecodeError:  # a word processor may have curled the quotes
            return tomllib.loads(text.translate(_QUOTES))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        line = found[1] if found else text.rstrip().count("\n") + 1
        reason = str(error).partition(" (at ")[0].lower()
        raise InputError(
            f'{path}, line {line}: this is not valid TOML ({reason}). Write key = 7 or key = "any".'
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{path}: the TOML is too deep or too long.") from None
