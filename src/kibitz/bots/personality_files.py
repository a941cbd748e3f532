"""Reads and writes personality files, as TOML or as JSON."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

import tomli_w

from kibitz.bots.personality import Curve, Personality, Strategy
from kibitz.formats.bot_files import SUFFIX, bot_output, read_bot
from kibitz.formats.output_files import OutputFile, first_free
from kibitz.formats.toml_files import TomlFile
from kibitz.game.data import from_data, replace, to_data
from kibitz.game.errors import InputError, suggest
from kibitz.game.values import field_types, parse_value

VERSION = 1
SUFFIXES = (".toml", ".json")

Keys = tuple[str, ...]
"""The path to a value in the file."""


def read_personality(
    path: Path, features: Collection[str] | None, has_progress: bool = True
) -> Personality:
    """The personality in a file, checked against the game's features if those are known."""
    file = TomlFile(path, "personality", VERSION)
    if not file.entries:
        raise InputError(f'{path} is empty. Start from a line such as: search = "beam"')
    fields = _fields(file, Personality, file.entries, ())
    if fields.get("model"):
        fields["model"] = str(path.parent / fields["model"])
        fields.setdefault("search", "learned")
    personality = from_data(fields | {"name": fields.get("name") or path.stem}, Personality)
    try:
        personality.searcher()
    except InputError as error:
        raise _mistake(file, ("search",), str(error)) from None
    for table, weights in personality.tables():
        for name, curve in weights.items():
            if features is not None and name not in features:
                rare = " If it is only rare, have features() give it as 0 from the start."
                hint = suggest(name, features) + rare if features else "Add features()."
                raise _mistake(file, (*table, name), f"the game has no feature '{name}'. {hint}")
            if len(curve) > 1 and not has_progress:
                problem = f"{name} is a curve, so the game needs progress(self, state)."
                raise _mistake(file, (*table, name), problem)
    return personality


def _fields(file: TomlFile, model: type, entries: Any, keys: Keys) -> dict[str, Any]:
    """The data for a personality or a strategy, from a table as a person may have typed it."""
    kinds, fields = field_types(model), dict[str, Any]()
    for name, key in file.spellings(_table(file, entries, keys), keys).items():
        value, here = entries[key], (*keys, key)
        if name not in kinds:
            hint = suggest(name, kinds)
            if _curve(value) and not hint.startswith("Did you mean"):
                hint = f"A feature's weight goes under [{'.'.join([*keys, 'weights'])}]."
            raise _mistake(file, here, f"there is no key '{key}' here. {hint}")
        if name in ("weights", "prospects", "strategies"):
            fields[name] = {
                title: _fields(file, Strategy, each, (*here, title))
                if name == "strategies"
                else _weight(file, each, (*here, title))
                for title, each in _table(file, value, here).items()
            }
            continue
        try:
            fields[name] = _levels(value) if name == "levels" else _single(name, value, kinds[name])
        except ValueError as error:
            raise _mistake(file, here, f"{key} {error}") from None
    return fields


def _mistake(file: TomlFile, keys: Keys, problem: str) -> InputError:
    return InputError(f"{file.place(keys[-1], under=keys[:-1])}: {problem}")


def _table(file: TomlFile, value: Any, keys: Keys) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise _mistake(file, keys, f"this must be a table. Write [{'.'.join(keys)}] above it.")
    return value


def _curve(value: Any) -> Curve:
    """A number or a list of numbers as a curve. Anything else gives an empty one."""
    points = tuple(value) if isinstance(value, list) else (value,)
    return points if all(type(p) in (int, float) and abs(p) < 1e100 for p in points) else ()


def _weight(file: TomlFile, value: Any, keys: Keys) -> Curve:
    if not _curve(value):
        problem = f"{keys[-1]} must be a number or a curve such as [10, 7, 0.3], unquoted."
        raise _mistake(file, keys, problem)
    return _curve(value)


def _levels(value: Any) -> Curve:
    steps = [0, *_curve(value), 1]
    if not (_curve(value) or value == []) or steps != sorted(steps):
        raise ValueError("must list a skill from 0 to 1 for each level, rising and unquoted.")
    return _curve(value)


def _single(name: str, value: Any, kind: type) -> Any:
    if value is None or isinstance(value, list | dict):
        raise ValueError("must be a single value.")
    try:
        parsed = parse_value(str(value), kind)
    except ValueError as error:
        raise ValueError(f"cannot be read: {error}") from None
    if (name == "scale" and parsed < 1e-9) or (name in ("margin", "patience") and parsed < 0):
        raise ValueError(f"is too low. Make it {'above 0' if name == 'scale' else '0 or more'}.")
    return parsed


def require_new_file(path: Path) -> None:
    """Refuse, before any work is done, a file that a personality must not be written to."""
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"A personality's file ends in .toml or .json, unlike {path}.")
    if path.exists():
        raise InputError(f"{path} exists. Name another file with --out, or move that one.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}. Make it, or name another --out.")


def write_personality(personality: Personality, path: Path) -> None:
    """Write a new file that `read_personality` reads back."""
    require_new_file(path)  # again, since a run takes long
    if personality.model:  # a copy, since learning again would spoil the levels
        model = first_free(path.with_suffix(SUFFIX))
        bot_output(model).write([read_bot(Path(personality.model)).encoded()])
        personality = replace(personality, model=model.name)
    text = personality_text(personality, path.suffix.lower() == ".json", digits=4)
    OutputFile(path, "calibrate or evolve").write([text.encode()])


def personality_text(personality: Personality, is_json: bool, digits: int) -> str:
    """A personality as JSON or TOML, with that many digits to each number."""
    data = {"version": VERSION} | _tidy(to_data(personality), digits)
    for name in () if personality.strategies else ("strategies", "margin", "patience"):
        del data[name]
    for name in ("rivalry", "scale") if personality.model else ("model",):
        del data[name]
    return json.dumps(data, indent=1, ensure_ascii=False) + "\n" if is_json else tomli_w.dumps(data)


def _tidy(value: Any, digits: int, key: str = "") -> Any:
    """Data as a person would type it: no empty fields, short numbers, and flat curves as one."""
    if isinstance(value, dict):
        return {k: _tidy(item, digits, k) for k, item in value.items() if item not in (None, ())}
    if isinstance(value, tuple):
        items = [_tidy(item, digits) for item in value]
        return items[0] if len(items) == 1 and key != "levels" else items
    if isinstance(value, float):
        rounded = float(f"{value:.{digits}g}")
        return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
    return value
