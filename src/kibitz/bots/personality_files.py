"""Reads and writes personality files, as TOML or as JSON."""

import dataclasses
import json
import math
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

from kibitz.bots.personality import Personality, Strategy, Weights
from kibitz.formats.output_files import OutputFile
from kibitz.formats.toml_files import TomlFile
from kibitz.game.errors import InputError, suggest
from kibitz.game.values import field_types, parse_value

VERSION = 1
SUFFIXES = (".toml", ".json")

_LEAST = {"scale": 1e-9, "margin": 0, "patience": 0}


class _Reader:
    def __init__(self, path: Path) -> None:
        self.file = TomlFile(path, "personality", VERSION)

    def refusal(self, path: tuple[str, ...], problem: str) -> InputError:
        return InputError(f"{self.file.place(path[-1], under=path[:-1])}: {problem}")

    def record(self, owner: type, entries: Any, path: tuple[str, ...]) -> dict[str, Any]:
        """The fields of a personality or a strategy."""
        kinds, values = field_types(owner), dict[str, Any]()
        for name, key in self.file.spellings(self.table(entries, path), path).items():
            value, here = entries[key], (*path, key)
            if name not in kinds:
                table = ".".join([*path, "weights"])
                hint = f"A feature's weight goes under [{table}]." if _is_weight(value) else ""
                close = suggest(name, kinds)
                hint = close if close.startswith("Did") or not hint else hint
                raise self.refusal(here, f"there is no key '{key}' here. {hint}")
            if name in ("weights", "prospects"):
                values[name] = self.weights(value, here)
            elif name == "strategies":
                values[name] = {
                    title: Strategy(**self.record(Strategy, each, (*here, title)))
                    for title, each in self.table(value, here).items()
                }
            elif name == "levels":
                values[name] = self.levels(value, here)
            else:
                values[name] = self.scalar(value, kinds[name], here)
        return values

    def table(self, entries: Any, path: tuple[str, ...]) -> dict[str, Any]:
        if not isinstance(entries, dict):
            raise self.refusal(path, f"this must be a table. Write [{'.'.join(path)}] above it.")
        return entries

    def weights(self, entries: Any, path: tuple[str, ...]) -> Weights:
        for name, value in self.table(entries, path).items():
            if not _is_weight(value):
                problem = f"{name} must be a number or a curve such as [10, 7, 0.3], unquoted."
                raise self.refusal((*path, name), problem)
        return {name: _curve(value) for name, value in entries.items()}

    def levels(self, value: Any, path: tuple[str, ...]) -> tuple[float, ...]:
        if value != [] and not (
            _is_weight(value) and [0, *_curve(value), 1] == sorted([0, *_curve(value), 1])
        ):
            problem = "levels must list a skill from 0 to 1 for each level, rising and unquoted."
            raise self.refusal(path, problem)
        return _curve(value)

    def scalar(self, value: Any, kind: type, path: tuple[str, ...]) -> Any:
        if value is None or isinstance(value, list | dict):
            raise self.refusal(path, f"{path[-1]} must be a single value.")
        try:
            parsed = parse_value(str(value), kind)
        except ValueError as error:
            raise self.refusal(path, f"{path[-1]}: {error}") from None
        least = "more than 0" if path[-1] == "scale" else "0 or more"
        if path[-1] in _LEAST and parsed < _LEAST[path[-1]]:
            raise self.refusal(path, f"{path[-1]} is too low. Make it {least}.")
        return parsed


def _is_weight(value: Any) -> bool:
    numbers = value if isinstance(value, list) else [value]
    return bool(numbers) and all(
        type(number) in (int, float) and abs(number) < 1e100 and math.isfinite(number)
        for number in numbers
    )


def _curve(value: Any) -> tuple[float, ...]:
    return tuple(map(float, value if isinstance(value, list) else [value]))


def read_personality(
    path: Path, features: Collection[str] | None, paced: bool = True
) -> Personality:
    """The personality in a file, for a game that has these features, if they are known.

    A game is `paced` if it has a `progress` for curves to follow.
    """
    reader = _Reader(path)
    if not reader.file.entries:
        raise InputError(f'{path} is empty. Start from a line such as: search = "beam"')
    values = reader.record(Personality, reader.file.entries, ())
    values["name"] = values.get("name") or path.stem
    personality = Personality(**values)
    try:
        personality.searcher()
    except InputError as error:
        raise reader.refusal(("search",), str(error)) from None
    for table, weights in personality.tables():
        for name, curve in weights.items():
            if features is not None and name not in features:
                rare = " If it is only rare, have features() give it as 0 from the start."
                hint = suggest(name, features) + rare if features else "Add features()."
                raise reader.refusal((*table, name), f"the game has no feature '{name}'. {hint}")
            if len(curve) > 1 and not paced:
                problem = f"{name} is a curve, so the game needs progress(self, state)."
                raise reader.refusal((*table, name), problem)
    return personality


def require_room_for(path: Path) -> None:
    """Refuse, before any work is done, a file that a personality must not be written to."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"A personality's file ends in .toml or .json, unlike {path}.")
    if path.exists():
        raise InputError(f"{path} exists. Name another file with --out, or move that one.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or name another --out.")


def write_personality(personality: Personality, path: Path, digits: int = 4) -> None:
    """Write a new file that `read_personality` reads back."""
    require_room_for(path)  # again, since a run takes long
    text = personality_text(personality, path.suffix.lower() == ".json", digits)
    OutputFile(path, "calibrate or evolve").write([text.encode()])


def personality_text(personality: Personality, is_json: bool, digits: int) -> str:
    """A personality as JSON or TOML, with that many digits to each number."""
    data = {"version": VERSION} | _plain(dataclasses.asdict(personality), digits)
    for name in () if personality.strategies else ("strategies", "margin", "patience"):
        del data[name]
    text = json.dumps(data, indent=1, ensure_ascii=False) if is_json else "\n".join(_toml(data, ()))
    return text + "\n"


def _plain(value: Any, digits: int, key: str = "") -> Any:
    if isinstance(value, dict):
        return {
            name: _plain(item, digits, name)
            for name, item in value.items()
            if item not in (None, ())
        }
    if isinstance(value, tuple):
        items = [_plain(item, digits) for item in value]
        return items[0] if len(items) == 1 and key != "levels" else items
    if isinstance(value, float):
        rounded = float(f"{value:.{digits}g}")
        return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
    return value


def _toml(table: dict[str, Any], path: tuple[str, ...]) -> list[str]:
    def bare(key: str) -> str:
        return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else json.dumps(key, ensure_ascii=False)

    inner = {key: value for key, value in table.items() if isinstance(value, dict)}
    lines = [
        f"{bare(key)} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in table.items()
        if key not in inner
    ]
    if path and (lines or not inner):
        lines[:0] = "", f"[{'.'.join(map(bare, path))}]"
    return lines + [line for key, value in inner.items() for line in _toml(value, (*path, key))]
