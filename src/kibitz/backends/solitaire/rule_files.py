"""Reads a solitaire's rule file."""

import dataclasses
from pathlib import Path
from typing import Any

from kibitz.backends.solitaire.game import Solitaire
from kibitz.backends.solitaire.rules import RuleError, Rules
from kibitz.formats.toml_files import TomlFile
from kibitz.game.errors import InputError, suggest
from kibitz.game.values import field_types, parse_value

VERSION = 1

_KEYS = [field.name for field in dataclasses.fields(Rules)]


def read_rules(path: Path) -> Solitaire:
    """The game in a TOML file. An error names the line."""
    file = TomlFile(path, "rule file", VERSION)
    entries, place = file.entries, file.place
    if not entries:
        raise InputError(f"{path} holds no rules. Start from a line such as: piles = 8")
    values: dict[str, Any] = {}
    spelling = file.spellings(entries)
    for name, key in spelling.items():
        if name not in _KEYS:
            raise InputError(f"{place(key)}: there is no rule '{key}'. {suggest(name, _KEYS)}")
        try:
            values[name] = parse_value(_as_typed(entries[key]), field_types(Rules)[name])
        except ValueError as error:
            raise InputError(f"{place(key)}: {key}: {error}") from None
    values["name"] = values.get("name") or path.stem
    try:
        return Solitaire(**values)
    except RuleError as error:
        keys = [spelling[name] for name in error.keys if name in spelling]
        raise InputError(f"{place(*keys)}: {error}") from None


def _as_typed(value: Any) -> str:
    """A TOML value as the text that `--set` would take for it."""
    if isinstance(value, dict):
        raise ValueError("a rule file has no tables. Put each key on a line of its own.")
    return ",".join(map(str, value)) + "," if isinstance(value, list) else str(value)
