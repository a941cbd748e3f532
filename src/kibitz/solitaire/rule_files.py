"""Reads a solitaire's rule file."""

import dataclasses
import re
import tomllib
from pathlib import Path
from typing import Any

from kibitz.rules.errors import InputError, suggest
from kibitz.rules.text import field_types, parse_value, read_text
from kibitz.solitaire.game import Solitaire
from kibitz.solitaire.rules import RuleError, Rules

VERSION = 1

_KEYS = [field.name for field in dataclasses.fields(Rules)]
_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019\u00a0", "\"\"'' ")


def read_rules(path: Path) -> Solitaire:
    """The game in a TOML file. An error names the line."""
    text = read_text(path)
    entries, lines = _parse(text, path), text.split("\n")

    def place(*keys: str) -> str:
        numbers = [
            str(number)
            for key in keys
            for number, line in enumerate(lines, start=1)
            if re.match(rf"""\s*\[*["']?{re.escape(key)}["']?\s*[=\].]""", line)
        ]
        word = "lines" if len(numbers) > 1 else "line"
        return f"{path}, {word} {' and '.join(numbers[:2])}" if numbers else str(path)

    version = entries.pop("version", VERSION)
    if version != VERSION:
        raise InputError(
            f"{place('version')}: this Kibitz reads rule files of version {VERSION}, "
            f"not {version}. Upgrade Kibitz, or mend the number."
        )
    if not entries:
        raise InputError(f"{path} holds no rules. Start from a line such as: piles = 8")
    values: dict[str, Any] = {"name": path.stem}
    spelling = {key.strip().lower().replace("-", "_"): key for key in entries}
    for name, key in spelling.items():
        if name not in _KEYS:
            raise InputError(f"{place(key)}: there is no rule '{key}'. {suggest(name, _KEYS)}")
        try:
            values[name] = parse_value(_as_typed(entries[key]), field_types(Rules)[name])
        except ValueError as error:
            raise InputError(f"{place(key)}: {key}: {error}") from None
    try:
        return Solitaire(**values)
    except RuleError as error:
        keys = [spelling[name] for name in error.keys if name in spelling]
        raise InputError(f"{place(*keys)}: {error}") from None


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


def _as_typed(value: Any) -> str:
    """A TOML value as the text that `--set` would take for it."""
    if isinstance(value, dict):
        raise ValueError("a rule file has no tables. Put each key on a line of its own.")
    return ",".join(map(str, value)) + "," if isinstance(value, list) else str(value)
