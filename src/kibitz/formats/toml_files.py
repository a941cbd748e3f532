"""TOML files that people edit, with errors that name the line."""

import re
import tomllib
from pathlib import Path
from typing import Any

from kibitz.formats.text_files import MOST_DEPTH, parse_json, read_text, require_shallow, too_deep
from kibitz.game.errors import InputError

_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ")
_TEXTS = re.compile(r""""[^"\n]*"|'[^'\n]*'|#.*""")


class TomlFile:
    """A file's entries, and the line of each. A file named .json is read as JSON."""

    def __init__(self, path: Path, kind: str, version: int, text: str | None = None) -> None:
        """If `text` is given it is parsed in place of the file's, so it must keep its lines."""
        text, self.path = read_text(path) if text is None else text, path
        self._lines = text.split("\n")
        self.entries = (parse_json if path.suffix.lower() == ".json" else _parse)(text, path)
        if not isinstance(self.entries, dict):
            raise InputError(f"{path} is not a {kind}. It must hold one object, in braces.")
        key = self.spellings(self.entries).get("version", "version")
        if (given := self.entries.pop(key, version)) not in (version, str(version)):
            raise InputError(
                f"{self.place(key)}: this Kibitz reads a {kind} of version {version}, "
                f"not {given}. Upgrade Kibitz, or fix the number."
            )

    def spellings(self, table: dict[str, Any], under: tuple[str, ...] = ()) -> dict[str, str]:
        """A table's keys, each under its usual spelling: in lower case, with underscores."""
        keys: dict[str, str] = {}
        for key in table:
            first = keys.setdefault(re.sub(r"[-\s]", "_", key.strip().lower()), key)
            if first != key:
                where = self.place(first, key, under=under)
                raise InputError(f"{where}: '{first}' and '{key}' are the same key. Keep one.")
        return keys

    def place(self, *keys: str, under: tuple[str, ...] = ()) -> str:
        """Such as "x.toml, line 3": where these keys are, inside the tables named by `under`."""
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
    for number, line in enumerate(_TEXTS.sub("", text).split("\n"), start=1):
        # The time that tomllib takes over a dotted key grows with the square of its length.
        if any(part.count(".") > MOST_DEPTH for part in line.split(",")):
            raise too_deep(f"{path}, line {number}")
    try:
        try:
            entries = tomllib.loads(text)
        except tomllib.TOMLDecodeError:  # a word processor may have curled the quotes
            entries = tomllib.loads(text.translate(_QUOTES))
    except tomllib.TOMLDecodeError as error:
        found = re.search(r"line (\d+)", str(error))
        number = int(found[1]) if found else text.rstrip().count("\n") + 1
        reason = str(error).partition(" (at ")[0].lower()
        raise InputError(
            f"{path}, line {number}: this is not valid TOML ({reason}). "
            'Write key = 0.5 or key = "any".'
        ) from None
    except RecursionError:
        raise too_deep(str(path)) from None
    except ValueError:
        raise InputError(f"{path}: a number is too long. Shorten it.") from None
    require_shallow(entries, str(path))
    return entries
